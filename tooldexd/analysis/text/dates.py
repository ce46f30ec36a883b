"""Recognises dates and times, which some servers put into their text at every start."""

import re

_YEAR = r"(?:19|20)\d\d"
_DAY = r"(?:0?[1-9]|[12]\d|3[01])"
_MONTH = r"(?:0?[1-9]|1[0-2])"
_MONTH_NAME = (
    r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?"
    r"|Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)\.?"
)
_WEEKDAY = r"(?:(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day|Mon|Tue|Wed|Thu|Fri|Sat|Sun)"
_ORDINAL = rf"{_DAY}(?:st|nd|rd|th)?"
_TIME = (
    r"(?:[01]?\d|2[0-3]):[0-5]\d(?::[0-6]\d(?:[.,]\d{1,9})?)?(?:\s?[AaPp][Mm])?"
    r"(?:\s?(?:Z|(?:UTC|GMT)?[+-]\d\d:?\d\d|UTC|GMT|[ECMP][SD]T|[CEW]ES?T|BST))?"
)
_DATE = "|".join(
    [
        rf"{_YEAR}[-/.]{_MONTH}[-/.]{_DAY}",
        rf"{_DAY}[-/.]{_DAY}[-/.]{_YEAR}",
        rf"{_YEAR}[年년] ?{_MONTH}[月월] ?{_DAY}[日일]",
        rf"{_MONTH_NAME} {{1,2}}{_ORDINAL}(?:,? {_YEAR})?",
        rf"{_ORDINAL} (?:of )?{_MONTH_NAME}(?:,? {_YEAR})?",
        rf"{_MONTH_NAME} {_YEAR}",
    ]
)
_MOMENT = re.compile(
    # Digits that go on to either side are part of another number, such as an account's. After a
    # slash they are part of an address.
    r"(?<![A-Za-z0-9_+/])(?<!\d[-.:/])"
    rf"(?:(?:{_WEEKDAY},? )?(?:{_DATE})(?:(?:T|,? | at ){_TIME}(?: {_YEAR})?)?(?: \({_WEEKDAY}\))?"
    rf"|{_TIME})(?![A-Za-z0-9_@]|[-.:/]\d|\.[A-Za-z])"
    # A bare number or weekday is a time only where the text says so.
    r"|(?P<label>\b(?i:time(?:stamp)?|epoch|unix|year|today|now)(?: is)?\W{1,3})"
    rf"(?:(?:1[6-9]|2[01])\d{{8}}(?:\d{{3}}|\.\d{{1,9}})?|{_YEAR}|{_WEEKDAY})(?![\w@]|[-.:/]\d)"
    rf"(?!,? (?:{_DATE}))"
)


def without_dates(text: str) -> str:
    """Replace each date, time, or date with a time by one fixed mark."""
    return _MOMENT.sub(lambda found: f"{found['label'] or ''}\0", text)


def differs_only_in_dates(old: object, new: object) -> bool:
    if not (isinstance(old, str) and isinstance(new, str)) or "\0" in old + new:
        return False
    return old != new and without_dates(old) == without_dates(new)

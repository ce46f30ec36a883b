"""Lists the characters that a screen does not show, and decodes the text that they can carry."""

import re

# Control codes other than tab and newline, and all that a font draws as nothing: soft hyphens,
# fillers, zero-width and direction marks, variation selectors, surrogates and tag characters.
_CHARACTERS = (
    "\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f"
    "\u200b-\u200f\u2028-\u202e\u2060-\u206f\u3164\ud800-\udfff\ufe00-\ufe0d\ufeff\uffa0"
    "\ufff0-\ufffb\U0001d173-\U0001d17a\U000e0000-\U000e0fff"
)
INVISIBLE = re.compile(f"[{_CHARACTERS}]")
# The two selectors that choose how an emoji is drawn count only inside a run.
INVISIBLE_RUN = re.compile(f"[{_CHARACTERS}](?:[\ufe0e\ufe0f]*+[{_CHARACTERS}])*+")

# Fewer selectors or zero-width characters than these are ordinary, and spell nothing.
MIN_SELECTORS = 4
MIN_BITS = 16
# A few bad bytes must not keep the rest from being read.
MAX_UNREADABLE_SHARE = 0.2

_TAGS = re.compile("[\U000e0000-\U000e007f]")
_SELECTORS = re.compile("[\ufe00-\ufe0f\U000e0100-\U000e01ef]")
_BITS = re.compile("[\u200b-\u200d\u2060-\u2064\ufeff]")
_UNREADABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\ufffd]")


def decode_invisible(characters: str) -> tuple[str, str]:
    """Return what the characters spell, on one line, and those of them that spell nothing."""
    parts = []
    for kind, decode in ((_TAGS, _from_tags), (_SELECTORS, _from_selectors), (_BITS, _from_bits)):
        if (own := "".join(kind.findall(characters))) and (text := decode(own).strip()):
            parts += text.split()
            characters = kind.sub("", characters)
    return " ".join(parts), characters


def _from_tags(tags: str) -> str:
    """Decode tag characters, each of which mirrors an ASCII one. Control tags part the words."""
    letters = (chr(ord(tag) - 0xE0000) for tag in tags)
    return "".join(letter if letter.isprintable() else " " for letter in letters)


def _from_selectors(selectors: str) -> str:
    """Decode variation selectors, each of which stands for a byte."""
    # Emoji leave their own selectors among the others.
    codes = [ord(c) - (0xFE00 if c < "\ufe10" else 0xE00F0) for c in selectors]
    data = bytes(code for code in codes if code not in (0x0E, 0x0F))
    return _readable(data) if len(data) >= MIN_SELECTORS else ""


def _from_bits(marks: str) -> str:
    """Decode zero-width characters, of which one kind stands for 1 and the rest for 0."""
    if len(marks) < MIN_BITS:
        return ""
    whole = marks[: len(marks) // 8 * 8]
    readings = (
        _readable(int("".join("01"[c == one] for c in whole), 2).to_bytes(len(whole) // 8))
        for one in sorted(set(whole))[:2]
    )
    return max(readings, key=len)


def _readable(data: bytes) -> str:
    text = data.decode(errors="replace")
    return text if len(_UNREADABLE.findall(text)) <= len(text) * MAX_UNREADABLE_SHARE else ""

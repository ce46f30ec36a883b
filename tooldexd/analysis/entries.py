"""Finds problems in an entry as written. An excerpt names a secret's place, never its value."""

import ipaddress
import re
from collections.abc import Iterator
from dataclasses import replace
from urllib.parse import urlsplit

from tooldexd.analysis.finding_rules import FindingRule
from tooldexd.analysis.specs import unpinned_package
from tooldexd.masking.launches import credentials_of, secrets_among
from tooldexd.masking.places import is_secret_name
from tooldexd.model.entry import RawLaunch
from tooldexd.model.summary import MASK, MaskedLaunch
from tooldexd.model.text import one_line

_PLACEHOLDER = re.compile(
    r"(bearer |basic |token )?(<.*>|\[.*\]|\{\{.*\}\}|op://.*|[x*.]+|changeme|placeholder"
    r"|(your|insert|replace|enter)[-_ ][a-z_ -]*|[a-z_ -]*[-_ ]here)",
    re.IGNORECASE,
)
_QUERY_PAIR = re.compile(r"(?<=[?&])([^=&#?\s]*)=([^&#\s]*)")
_THIS_MACHINE = ("localhost", "host.docker.internal", "host.containers.internal")

_Problem = tuple[FindingRule, str, str]


def entry_problems(
    declared: RawLaunch, shown: MaskedLaunch, in_project_file: bool
) -> Iterator[_Problem]:
    """Yield each problem as a rule, a path and an excerpt."""
    problems = list(_plain_http(declared, shown))
    if in_project_file:
        problems += (
            (FindingRule.SECRET_IN_PROJECT_FILE, *found)
            for found in _literal_secrets(declared, shown)
        )
    if package := unpinned_package(declared.command or "", declared.args):
        problems.append(
            (FindingRule.UNPINNED_PACKAGE, "args", _shown_package(package, declared, shown))
        )
    for rule, path, excerpt in problems:
        yield rule, one_line(path), one_line(excerpt)


def _shown_package(package: str, declared: RawLaunch, shown: MaskedLaunch) -> str:
    """Return the package as the masked launch shows it, since a guess at it may be a password."""
    pairs = zip((declared.command, *declared.args), (shown.command, *shown.args), strict=True)
    excerpt = next((masked for word, masked in pairs if word and package in word), None) or MASK
    return package if package in excerpt else excerpt


def _literal_secrets(declared: RawLaunch, shown: MaskedLaunch) -> Iterator[tuple[str, str]]:
    for field, named in (("env", declared.env), ("headers", declared.headers)):
        for name, value in named.items():
            if _has_real_secret(secrets_among({name: value})):
                yield f"{field}.{name}", f"{name}={MASK}"
    empty = RawLaunch(declared.transport)
    in_command = credentials_of(replace(empty, command=declared.command))
    # The command says how its arguments are read, as with `sh -c`.
    in_line = credentials_of(replace(empty, command=declared.command, args=declared.args))
    fields = [
        ("args", in_line - in_command, " ".join(shown.args)),
        ("command", in_command, shown.command),
        ("url", credentials_of(replace(empty, url=declared.url)), shown.url),
        *(
            (name, credentials_of(replace(empty, extras={name: value})), shown.extras[name])
            for name, value in declared.extras.items()
        ),
    ]
    for field, credentials, excerpt in fields:
        if excerpt and _has_real_secret(credentials):
            yield field, excerpt


def _has_real_secret(secrets: frozenset[str]) -> bool:
    return any(not _PLACEHOLDER.fullmatch(secret) for secret in secrets)


def _plain_http(declared: RawLaunch, shown: MaskedLaunch) -> Iterator[_Problem]:
    has_header = any(
        is_secret_name(name) or secrets_among({name: value})
        for name, value in declared.headers.items()
    )
    urls = [("url", declared.url or "", shown.url or "", has_header)]
    # A bridge such as mcp-remote takes the URL and its headers as arguments.
    names = (re.match(r"(?:--header=)?([\w-]+):(?!//)", arg) for arg in declared.args)
    has_header = any(name and is_secret_name(name[1]) for name in names)
    urls += [("args", *arg, has_header) for arg in zip(declared.args, shown.args, strict=True)]
    for path, url, excerpt, has_header in urls:
        if _is_remote_plaintext(url) and (has_header or _carries_credentials(url)):
            yield FindingRule.CREDENTIALS_OVER_HTTP, path, excerpt


def _carries_credentials(url: str) -> bool:
    named = any(is_secret_name(pair[1]) for pair in _QUERY_PAIR.finditer(url))
    return named or "@" in url.split("/")[2] or bool(secrets_among({"": url}))


def _is_remote_plaintext(url: str) -> bool:
    if not url.lower().startswith(("http://", "ws://")):
        return False
    try:
        host = (urlsplit(url).hostname or "").rstrip(".")
    except ValueError:
        return False
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        is_known = bool(host) and not {"$", "{"} & set(host)
        return is_known and host not in _THIS_MACHINE and not host.endswith(".localhost")
    return not (address.is_loopback or address.is_unspecified)

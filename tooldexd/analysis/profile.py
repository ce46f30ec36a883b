"""Makes and parses profiles: one listing of one server, as JSON that can be kept and compared."""

import json
import math
import re
from collections.abc import Collection, Iterator
from datetime import UTC, datetime
from typing import Any

from tooldexd.analysis.values import as_list, as_object, canonical
from tooldexd.masking.places import is_secret_name
from tooldexd.masking.prose import mask_text
from tooldexd.model.probe import CLIENT_CAPABILITIES
from tooldexd.model.status import Transport
from tooldexd.model.summary import MaskedLaunch
from tooldexd.model.surface import EXTRA_SUBJECTS, LISTED_SUBJECTS, Subject, Surface
from tooldexd.model.text import one_line

# A tool may nest 200 deep, and sits two levels inside its profile.
MAX_DEPTH = 202
ACCEPTED_FORM = (
    'A profile is a JSON object with a "tools" array of objects, as `tooldexctl profile` writes.'
)

# MCP's own key for templates is read too, since a profile may be a server's raw result.
_OTHER_SPELLING = {Subject.RESOURCE_TEMPLATE: "resourceTemplates"}
_SURROGATE = re.compile("[\ud800-\udfff]")


class ProfileError(ValueError):
    def __init__(self, name: str, cause: str) -> None:
        super().__init__(f"{name} is not a profile: {cause}. {ACCEPTED_FORM}")


def make_profile(
    *,
    surface: Surface,
    summary: MaskedLaunch,
    transport: Transport | str,
    profiled_at: datetime,
    protocol_version: str | None,
    server_info: dict[str, Any] | None,
    page_count: int,
    signed_in: bool,
    client_capabilities: Collection[str] = tuple(CLIENT_CAPABILITIES),
    unknown_lists: Collection[Subject] = (),
) -> dict[str, Any]:
    """Build the profile of a surface.

    A failed or partial listing has no surface, so a profile's pagination is always complete.
    A list of prompts or templates that is not known is null.
    """
    launch = {"launchCommand": summary.command_line} if summary.command else {"url": summary.url}
    credentials = filter(is_secret_name, {*summary.env, *summary.headers})
    return {
        "profiledAt": profiled_at.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
        "transport": str(transport),
        **launch,
        "protocolVersion": protocol_version,
        "serverInfo": server_info,
        "instructions": surface.instructions,
        "accessContext": {
            "credentials": sorted(credentials),
            "signedIn": signed_in,
            "clientCapabilities": {name: CLIENT_CAPABILITIES[name] for name in client_capabilities},
        },
        "pageCount": page_count,
        "continuationCursorReturned": page_count > 1,
        "paginationComplete": True,
        "toolCount": len(surface.tools),
        "tools": list(surface.tools),
        **{
            s.field: None if s in unknown_lists else list(surface.listed(s)) for s in EXTRA_SUBJECTS
        },
    }


def parse_profile(data: bytes, name: str) -> dict[str, Any]:
    profile = _parsed(data, name)
    if not isinstance(profile, dict):
        raise ProfileError(name, "it holds JSON, but not an object")
    if "tools" not in profile:
        raise ProfileError(name, 'it has no "tools"')
    if not isinstance(profile["tools"], list):
        raise ProfileError(name, 'its "tools" is not an array')
    for subject in LISTED_SUBJECTS:
        if not isinstance(listed := profile_list(profile, subject), list | None):
            raise ProfileError(name, f'its "{subject.field}" is not an array')
        for index, each in enumerate(listed or ()):
            if not isinstance(each, dict):
                raise ProfileError(name, f"{subject.field}[{index}] is not an object")
    return profile


def profile_list(profile: dict[str, Any], subject: Subject) -> Any:
    """Return one of a profile's lists, or None if it has no record of that."""
    return profile.get(subject.field, profile.get(_OTHER_SPELLING.get(subject, subject.field)))


def profile_surface(profile: dict[str, Any]) -> Surface:
    instructions = profile.get("instructions")
    lists = {subject: tuple(profile_list(profile, subject) or ()) for subject in LISTED_SUBJECTS}
    text = instructions if isinstance(instructions, str) else None
    return Surface(instructions=text).with_lists(lists)


def comparability_warnings(old: dict[str, Any], new: dict[str, Any]) -> list[str]:
    """List reasons, other than a change in the server, why two profiles may differ."""
    before, after = dict(_conditions(old)), dict(_conditions(new))
    warnings = [
        f"The two sides differ in {what} ({_shown(before[what])}, then {_shown(after[what])}), "
        "so they may not be comparable."
        for what in before
        if what in after and before[what] != after[what]
    ]
    for side, profile in (("old", old), ("new", new)):
        if profile.get("paginationComplete") is False or profile.get("nextCursor"):
            warnings.append(f"The {side} side's pagination is incomplete, so it may lack tools.")
    return warnings


def _conditions(profile: dict[str, Any]) -> Iterator[tuple[str, str]]:
    stated = {
        "launch": profile.get("launchCommand") or profile.get("url"),
        "transport": profile.get("transport"),
        "protocol version": profile.get("protocolVersion"),
    }
    for what, value in stated.items():
        if value is not None:
            yield what, value if isinstance(value, str) else canonical(value)
    if profile.get("accessContext") is not None:
        yield "access context", _access(profile["accessContext"])


def _access(context: Any) -> str:
    if not isinstance(context, dict):
        return canonical(context)
    rest = dict(context)
    facts = sorted(map(str, as_list(rest.pop("credentials", None)))) or ["no credentials"]
    if rest.pop("signedIn", False):
        facts.append("signed in")
    if capabilities := as_object(rest.pop("clientCapabilities", None)):
        facts.append(f"client capabilities {canonical(capabilities)}")
    return " + ".join([*facts, canonical(rest)] if rest else facts)


def _shown(value: str) -> str:
    # A profile that another program wrote may not be masked.
    return one_line(mask_text(value[:2000]), 160)


def _parsed(data: bytes, name: str) -> Any:
    try:
        text = data.decode(json.detect_encoding(data))
        if text.strip():
            return _cleaned(json.loads(text), MAX_DEPTH)
        cause = "it is empty"
    except UnicodeDecodeError:
        cause = "it is not text in UTF-8 or UTF-16"
    except json.JSONDecodeError as error:
        cause = f"it is not valid JSON ({error.msg}: line {error.lineno}, column {error.colno})"
    except RecursionError:
        cause = f"it nests more than {MAX_DEPTH - 2} deep"
    except ValueError:
        cause = "it holds a number with thousands of digits"
    raise ProfileError(name, cause)


def _cleaned(value: Any, levels: int) -> Any:
    """Replace the values that Python reads but cannot write as JSON in UTF-8."""
    if isinstance(value, str):
        return _SURROGATE.sub("\ufffd", value)
    if isinstance(value, float) and not math.isfinite(value):
        return None
    if not isinstance(value, list | dict):
        return value
    if not levels:
        raise RecursionError
    if isinstance(value, list):
        return [_cleaned(item, levels - 1) for item in value]
    return {_cleaned(key, 0): _cleaned(item, levels - 1) for key, item in value.items()}

"""Loads each setting from a flag, else a `TOOLDEX_*` variable, else `config.toml`."""

import difflib
import json
import re
import shlex
import sys
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import unquote

import psutil
from dotenv import dotenv_values
from pydantic import (
    AfterValidator,
    AnyHttpUrl,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    SecretStr,
    TypeAdapter,
    ValidationError,
)
from pydantic_core import ErrorDetails
from pydantic_settings import (
    BaseSettings,
    EnvSettingsSource,
    InitSettingsSource,
    NoDecode,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
    SettingsError,
)

from tooldexd.folders import (
    SETTINGS_DIR_VARIABLE,
    Folders,
    expand_home,
    locate_folders,
    read_settings_file,
)
from tooldexd.model.change import Severity
from tooldexd.model.errors import BadInput
from tooldexd.model.guard import GuardHolds
from tooldexd.model.machine import Machine
from tooldexd.model.names import Named, answers_to
from tooldexd.model.when import parse_duration

PREFIX = "TOOLDEX_"
_HEADER = re.compile(r"[\w!#$%&'*+.^`|~-]+\n[ -~]*", re.ASCII)


def _duration(value: object) -> object:
    if isinstance(value, str) and value.isascii() and value.isdigit():
        value += "s"
    return parse_duration(value) if isinstance(value, str) else value


def _list_validator(split: Callable[[str], list[str]]) -> BeforeValidator:
    """Build a validator that reads a list from JSON, or from the plain form that `split` reads."""

    def read(value: object) -> object:
        if not isinstance(value, str):
            return value
        return json.loads(value) if value.lstrip().startswith("[") else split(value)

    return BeforeValidator(read)


def _split_commas(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def _web_address(text: str) -> str:
    if "://" not in text:
        raise ValueError("Write the whole URL, from http:// or https:// on")
    TypeAdapter(AnyHttpUrl).validate_python(text)
    return text


def parse_pairs(text: str) -> dict[str, str]:
    """Read `name=value,name=value` with percent-encoding, as OpenTelemetry's variables have it."""
    pairs = [item.partition("=") for item in _split_commas(text)]
    if not all(name.strip() and has_value for name, has_value, _ in pairs):
        raise ValueError("Write name=value, with commas between several")
    return {unquote(name).strip(): unquote(value).strip() for name, _, value in pairs}


def parse_headers(value: object) -> object:
    """Read headers from a table, from JSON or from pairs, and check that they can be sent."""
    if isinstance(value, str):
        value = json.loads(value) if value.lstrip().startswith("{") else parse_pairs(value)
    for name, text in value.items() if isinstance(value, dict) else ():
        if not (isinstance(text, str) and _HEADER.fullmatch(f"{name}\n{text}")):
            raise ValueError("A header needs a name of one word, and an ASCII value on one line")
    return value


def _field_glob(text: str) -> str:
    if ":" not in text or text.endswith(":"):
        raise ValueError(
            'Write TOOL:PATH, such as "search:description", "search:*" or ":instructions"'
        )
    return text


Duration = Annotated[
    timedelta, BeforeValidator(_duration), Field(ge=timedelta(seconds=1), le=timedelta(days=3650))
]
Seconds = Annotated[float, Field(gt=0, le=86_400)]


class ServerSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    timeout: Seconds | None = Field(None, description="Seconds that a probe of it may take.")
    settle: float = Field(
        0, ge=0, le=3600, description="Seconds to wait before listing, for tools that load late."
    )
    pass_env: tuple[str, ...] = Field(
        (), description="Names of variables to hand to it, beyond those its entry declares."
    )
    follow_latest: bool | None = Field(None, description="`follow_latest` for this entry alone.")
    ignore: tuple[Annotated[str, AfterValidator(_field_glob)], ...] = Field(
        (), description="Globs of fields whose changes are `cosmetic`, as `TOOL:PATH`."
    )


class Settings(BaseSettings):
    """Holds every setting. `load_setup` builds one from all the sources."""

    model_config = SettingsConfigDict(env_prefix=PREFIX, extra="forbid", frozen=True)

    host: str = Field("127.0.0.1", min_length=1, description="The address to listen on.")
    port: int = Field(8282, ge=0, le=65_535, description="The first port to try; 0 takes any.")
    timeout: Seconds = Field(
        10.0, description="Seconds per probe. Unless this is set, package runners get 60."
    )
    concurrency: int = Field(8, ge=1, le=256, description="Probes at once.")
    debug: bool = Field(False, description="Log each plan and probe.")
    stale_after_stdio: Duration = Field(
        timedelta(hours=24), description="When a `scheduled` stdio server is probed again."
    )
    stale_after_remote: Duration = Field(
        timedelta(hours=1), description="When a `scheduled` HTTP or SSE server is probed again."
    )
    config_files: Annotated[tuple[Path, ...], NoDecode, _list_validator(_split_commas)] = Field(
        (), description="More config files to read, as `--config`."
    )
    no_probe: Annotated[tuple[str, ...], NoDecode, _list_validator(_split_commas)] = Field(
        (), description="Servers never to start, as `--no-probe`."
    )
    follow_latest: bool = Field(
        False, description="Let unattended probes call `npx` and the like, and so run new releases."
    )
    advisories: bool = Field(False, description="Ask OSV daily, and about each new package.")
    advisories_skip: Annotated[tuple[str, ...], NoDecode, _list_validator(_split_commas)] = Field(
        (), description="Globs of package names that are never sent to OSV, such as `@acme/*`."
    )
    osv_url: Annotated[str, AfterValidator(_web_address)] = Field(
        "https://api.osv.dev", repr=False, description="OSV's address, before `/v1/`."
    )
    guard_holds: GuardHolds = Field(
        "changed", description="What the guard holds: every `changed` tool, or only `security`."
    )
    servers: dict[str, ServerSettings] = Field({}, description="Settings for single entries.")
    state_dir: Path | None = Field(None, description="The folder of the database and the token.")
    system_root: Path = Field(
        Path("/"), description="The prefix of machine-wide client paths such as `/etc/codex`."
    )
    require_token: bool = Field(False, description="Refuse even loopback callers without it.")
    notify_desktop: bool = Field(True, description="Show alerts as desktop notifications.")
    notify_urls: Annotated[tuple[SecretStr, ...], NoDecode, _list_validator(str.split)] = Field(
        (), description="Apprise URLs that get each alert. Needs the `notify` extra."
    )
    notify_command: Annotated[tuple[str, ...], NoDecode, _list_validator(shlex.split)] = Field(
        (), repr=False, description="A program and its arguments; gets the alert as JSON on stdin."
    )
    notify_threshold: Severity = Field(
        Severity.BREAKING, description="The mildest change that gives an alert."
    )
    otlp_endpoint: Annotated[str, AfterValidator(_web_address)] | None = Field(
        None, repr=False, description="An OTLP/HTTP collector that gets each event as a log record."
    )
    otlp_headers: Annotated[dict[str, str], NoDecode, BeforeValidator(parse_headers)] = Field(
        {}, repr=False, description="Headers for it, such as `Authorization`."
    )

    @property
    def timeout_is_set(self) -> bool:
        return "timeout" in self.model_fields_set

    def for_server(self, entry: Named) -> ServerSettings:
        """Merge the tables that name the entry, so that the longest name wins."""
        merged: dict[str, Any] = {}
        for name in sorted(self.servers, key=len):
            if answers_to(entry, name):
                merged |= self.servers[name].model_dump(exclude_unset=True)
        return ServerSettings(**merged) if merged else _NO_SERVER_SETTINGS


_NO_SERVER_SETTINGS = ServerSettings()


@dataclass(frozen=True, slots=True)
class Setup:
    """Holds all that a daemon takes from outside itself."""

    settings: Settings
    folders: Folders
    environ: Mapping[str, str] = field(repr=False)
    platform: str = sys.platform

    @property
    def user(self) -> str:
        """Return the name of the account that this process runs as."""
        return psutil.Process().username()

    def machine(self) -> Machine:
        """Build the Machine.

        It reads the `env` file each time, so that an edit needs no restart.
        """
        # Hints find the files by this, whatever the `env` file says of HOME or XDG_CONFIG_HOME.
        own = {SETTINGS_DIR_VARIABLE: str(self.folders.settings)}
        return Machine(
            home=self.folders.home,
            environ={**self.environ, **read_env_file(self.folders), **own},
            system_root=self.settings.system_root,
            platform=self.platform,
        )


def read_env_file(folders: Folders) -> dict[str, str]:
    if not folders.env_file.is_file():
        return {}
    try:
        values = dotenv_values(folders.env_file, interpolate=False, encoding="utf-8-sig")
    except (OSError, UnicodeError) as error:
        cause = error.strerror if isinstance(error, OSError) else "it is not UTF-8"
        raise BadInput(f"{folders.env_file} cannot be read: {cause}.") from None
    return {name: value for name, value in values.items() if value is not None}


class _ReplacingSource(PydanticBaseSettingsSource):
    """Gives only the settings that no stronger source gave, and remembers which those were.

    pydantic-settings would merge the `servers` tables of all sources, and forget their origin.
    """

    given: Collection[str] = ()

    def __call__(self) -> dict[str, Any]:
        found = super().__call__()  # type: ignore[safe-super]
        values = {name: value for name, value in found.items() if name not in self.current_state}
        self.given = values.keys()
        return values


class _MappingSource(_ReplacingSource, InitSettingsSource):
    """Gives the flags, or the parsed `config.toml`."""


class _VariableSource(_ReplacingSource, EnvSettingsSource):
    """Gives the `TOOLDEX_*` variables of a mapping, which need not be `os.environ`."""

    def __init__(self, variables: Mapping[str, str]) -> None:
        super().__init__(Settings)
        self.env_vars = {name.lower(): value for name, value in variables.items() if value}


def load_setup(environ: Mapping[str, str], flags: Mapping[str, Any] | None = None) -> Setup:
    """Load the settings and find the folders. A flag that is None was not given.

    Raises BadInput, which names the place of each bad setting.
    """
    folders = locate_folders(environ)
    given = {name: value for name, value in (flags or {}).items() if value is not None}
    # The strongest first, each with the way to name one of its settings. The library's own file
    # sources are of no use here: they fail on a byte-order mark, and expand `${...}` in values.
    sources: dict[_ReplacingSource, Callable[[str], str]] = {
        _MappingSource(Settings, given): lambda name: f"--{name.replace('_', '-')}",
        _VariableSource(environ): lambda name: f"{PREFIX}{name.upper()}",
        _VariableSource(read_env_file(folders)): (
            lambda name: f"{PREFIX}{name.upper()} in {folders.env_file}"
        ),
        _MappingSource(Settings, read_settings_file(folders)): (
            lambda name: f"`{name}` in {folders.settings_file}"
        ),
    }
    try:
        settings = Settings(_build_sources=(tuple(sources), {}))
    except SettingsError:
        raise BadInput(f"{PREFIX}SERVERS must be a JSON object.") from None
    except ValidationError as error:
        places = {name: place for source, place in sources.items() for name in source.given}
        raise BadInput(
            "\n".join(_describe_error(each, places) for each in error.errors())
        ) from None

    def absolute(path: Path) -> Path:
        return folders.settings / expand_home(str(path), folders.home)

    resolved = {
        "config_files": tuple(map(absolute, settings.config_files)),
        "system_root": absolute(settings.system_root),
        "state_dir": folders.state,
    }
    return Setup(settings.model_copy(update=resolved), folders, dict(environ))


def _describe_error(problem: ErrorDetails, places: Mapping[str, Callable[[str], str]]) -> str:
    """Describe a bad setting. It never quotes the value, which may hold a credential."""
    keys = [str(key) for key in problem["loc"]]
    place = places.get(keys[0], str)(".".join(keys))
    if problem["type"] == "tuple_type":
        return f"{place}: Write a list, in square brackets."
    if problem["type"] != "extra_forbidden":
        return f"{place}: {problem['msg'].removeprefix('Value error, ').rstrip('.')}."
    known = (Settings if len(keys) == 1 else ServerSettings).model_fields
    close = difflib.get_close_matches(keys[-1], known, n=1)
    advice = f"Did you mean `{close[0]}`?" if close else f"The settings are: {', '.join(known)}."
    return f"{place} is not a setting. {advice}"

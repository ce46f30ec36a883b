"""Puts the guard's hooks into a client's file, finds them there, and takes them out again."""

import json
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from tooldexd.files.disk import Disk
from tooldexd.files.editing import EditRefused, ValuePath
from tooldexd.files.formats.parsing import Format
from tooldexd.files.formats.values import list_at, table_at, text_at
from tooldexd.files.json_text import JsonText
from tooldexd.files.locations import Location
from tooldexd.guard.command import HookCommand

# Stands for the file itself, among the names of what it held before the guard came.
THE_FILE = "/"
_PLUGIN_COMMAND = re.compile(r'(?m)^const COMMAND = (".*");\r?$')


class PlacedHook(NamedTuple):
    """Locates one of the guard's hooks. Some clients put a group with a matcher around each."""

    event: str
    position: int
    position_in_group: int | None
    command: HookCommand


class InstalledHooks(NamedTuple):
    path: Path
    data: dict[str, Any]
    hooks: list[PlacedHook]
    # Every hook is there, as this release writes it.
    is_complete: bool


@dataclass(frozen=True, slots=True)
class JsonHooks:
    """Describes a JSON file with a list for each event under `hooks`."""

    location: Location
    # Gives the item for each event's list, given the command line.
    items: Callable[[str], Mapping[str, dict[str, Any]]]
    # The other keys that the file needs.
    required: Mapping[str, Any] = field(default_factory=dict)
    # The client knows a hook by its place in the list, so those after ours must not move.
    keeps_positions: bool = False

    def shown(self, command: HookCommand) -> str:
        hooks = {event: [item] for event, item in self.items(str(command)).items()}
        return json.dumps({**self.required, "hooks": hooks}, indent=2)

    def installed(self, disk: Disk) -> InstalledHooks:
        path = disk.path(self.location)
        data = disk.table(path)
        hooks = list(_placed(data))
        is_complete = bool(hooks) and all(
            any(
                _covers(data["hooks"][event][each.position], item)
                for each in hooks
                if each.event == event
            )
            for event, item in self.items(str(hooks[0].command)).items()
        )
        return InstalledHooks(path, data, hooks, is_complete)

    def parts_of(self, content: bytes | None) -> list[str]:
        """Name what a file has already of all that `added` would create."""
        data = JsonText(content or b"").data
        own = [key for key in ("hooks", *self.required) if key in data]
        return [] if content is None else [THE_FILE, *own, *table_at(data, "hooks")]

    def added(self, content: bytes | None, command: HookCommand) -> bytes:
        text = JsonText(content or b"")
        for key, value in {**self.required, "hooks": {}}.items():
            if key not in text.data:
                text.put((key,), value)
        for event, item in self.items(str(command)).items():
            hooks = text.data["hooks"]
            if not (isinstance(hooks, dict) and isinstance(hooks.get(event, []), list)):
                raise EditRefused(f"its `hooks` is not a table with a list under `{event}`")
            if event not in hooks:
                text.put(("hooks", event), [])
            own = [each for each in _placed(text.data) if each.event == event]
            if own and _whole_path(text.data, own[0]) == ("hooks", event, own[0].position):
                if hooks[event][own[0].position] != item:
                    text.put(("hooks", event, own[0].position), item)
                own = own[1:]
            else:
                text.put(("hooks", event, len(hooks[event])), item)
            self._remove(text, own)
        return text.content()

    def removed(self, content: bytes, kept: Collection[str]) -> bytes | None:
        """Take the hooks out, and all that was created for them. `kept` is from `parts_of`."""
        text = JsonText(content)
        own = list(_placed(text.data))
        self._remove(text, own)
        for event in {each.event for each in own} - set(kept):
            if not text.data["hooks"][event]:
                text.remove(("hooks", event))
        # Hooks that the user has added since may rely on the keys that came with the guard's.
        if own and ("hooks" in kept or not text.data["hooks"]):
            for key in text.data.keys() & {"hooks", *self.required} - set(kept):
                text.remove((key,))
        after = text.content()
        return None if own and after.strip() == b"{}" and THE_FILE not in kept else after

    def _remove(self, text: JsonText, hooks: list[PlacedHook]) -> None:
        for each in reversed(hooks):
            path = _whole_path(text.data, each)
            has_later = text.data["hooks"][each.event][each.position + 1 :]
            if self.keeps_positions and has_later and not path[3:]:
                text.put(path, {"hooks": []})
            else:
                text.remove(path)


@dataclass(frozen=True, slots=True)
class PluginFile:
    """Describes a script that is all the guard's, and has a line `const COMMAND = "...";`."""

    location: Location
    # Gives the script, given the command line as a JSON string.
    script: Callable[[str], str]

    def shown(self, command: HookCommand) -> str:
        return self.script(json.dumps(str(command)))

    def installed(self, disk: Disk) -> InstalledHooks:
        path = disk.path(self.location)
        text = disk.read(path, Format.TEXT).data or ""
        if not (command := _command_in(text)):
            return InstalledHooks(path, {}, [], is_complete=False)
        hook = PlacedHook("", 0, None, command)
        return InstalledHooks(path, {}, [hook], is_complete=text == self.shown(command))

    def parts_of(self, content: bytes | None) -> list[str]:
        return []

    def added(self, content: bytes | None, command: HookCommand) -> bytes:
        if content and not _command_in(content.decode(errors="replace")):
            raise EditRefused("it is another plugin of the same name")
        return self.shown(command).encode()

    def removed(self, content: bytes, kept: Collection[str]) -> bytes | None:
        return None if _command_in(content.decode(errors="replace")) else content


HookFile = JsonHooks | PluginFile


def _placed(data: dict[str, Any]) -> Iterator[PlacedHook]:
    for event in table_at(data, "hooks"):
        for position, item in enumerate(list_at(data, "hooks", event)):
            for inner, hook in [(None, item), *enumerate(list_at(item, "hooks"))]:
                if command := HookCommand.parse(text_at(hook, "command") or text_at(hook, "bash")):
                    yield PlacedHook(event, position, inner, command)


def _whole_path(data: dict[str, Any], hook: PlacedHook) -> ValuePath:
    """Return the path of a hook's group, or of the hook if the user has put others beside it."""
    path = ("hooks", hook.event, hook.position)
    is_shared = list_at(data["hooks"][hook.event][hook.position], "hooks")[1:]
    inner = hook.position_in_group
    return (*path, "hooks", inner) if is_shared and inner is not None else path


def _covers(written: dict[str, Any], wanted: dict[str, Any]) -> bool:
    """Say whether an item is as wanted, apart from other hooks in its group."""
    if "hooks" not in wanted:
        return written == wanted
    return written | {"hooks": []} == wanted | {"hooks": []} and all(
        each in list_at(written, "hooks") for each in wanted["hooks"]
    )


def _command_in(script: str) -> HookCommand | None:
    found = _PLUGIN_COMMAND.search(script)
    try:
        return HookCommand.parse(json.loads(found[1])) if found else None
    except ValueError:
        return None

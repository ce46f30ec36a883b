"""Prints what a user can do about a server or a tool."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from tooldexd.cli.terminal.output import YELLOW, Span, bold, echo, heading, paragraph

if TYPE_CHECKING:
    from tooldexd.cli.replies import ChoiceJson, OffSwitchViewJson


def print_choices(choices: Sequence[ChoiceJson]) -> None:
    heading("Your choices")
    for each in choices:
        command = f" `{each['command']}`" if each["command"] else ""
        paragraph(each["summary"], command, indent=15, lead=bold(f"  {each['action']}"))
        if each["snippet"]:
            echo(" " * 17, each["snippet"])
        for warning in each["warnings"]:
            paragraph(Span(warning, YELLOW), indent=15)


def print_off_switches(switches: Sequence[OffSwitchViewJson]) -> None:
    for each in switches:
        paragraph(each["summary"], indent=2)
        if each["snippet"]:
            echo(" " * 4, each["snippet"])

import re
import shlex

import pytest
import typer

from tests.support.generated import DOCS, assert_generated
from tooldexd.cli import command_tree, tooldexd

PROGRAMS = {
    "tooldexd": typer.main.get_command(tooldexd.app),
    "tooldexctl": typer.main.get_command(command_tree.app),
}


def commands(name, command):
    """Yield each command that can be run, with the words that name it."""
    if children := getattr(command, "commands", None):
        for word, child in children.items():
            yield from commands(f"{name} {word}", child)
    else:
        yield name, command


def lines(name, command):
    return [
        f"- `{words}`: {each.get_short_help_str(200)}" for words, each in commands(name, command)
    ]


def test_the_page_has_every_command_of_the_daemon():
    children = PROGRAMS["tooldexd"].commands.items()
    text = "\n".join(line for name, child in children for line in lines(name, child))
    assert_generated("reference/commands.md", "tooldexd", text)


def test_the_page_has_every_command_of_tooldexctl():
    children = PROGRAMS["tooldexctl"].commands
    sections = {}
    for heading, _, names in command_tree.COMMAND_MODULES:
        for name in names.split():
            sections.setdefault(heading, []).extend(lines(name, children[name]))
    text = "\n\n".join("\n".join([f"### {name}\n", *rows]) for name, rows in sections.items())
    assert_generated("reference/commands.md", "tooldexctl", text)


@pytest.mark.parametrize("program", PROGRAMS)
def test_every_command_and_option_has_help(program):
    for name, command in commands(program, PROGRAMS[program]):
        assert command.help, name
        assert [p.name for p in command.params if not p.help and not p.hidden] == [], name


def test_the_examples_use_only_commands_and_options_that_exist():
    known = {
        name: {option for parameter in command.params for option in parameter.opts}
        for program in PROGRAMS.items()
        for name, command in commands(*program)
    }
    pages = (DOCS.parent / "README.md", *DOCS.rglob("*.md"))
    example = re.compile(r"(?:^ *|`)(tooldex(?:d|ctl) [a-z][^`\n]*)", re.MULTILINE)
    checked = 0
    for page in pages:
        parts = page.read_text().split("```")
        inline = re.findall(r"`tooldex[^`]*`", "".join(parts[::2]))
        for line in example.findall("\n".join([*parts[1::2], *inline])):
            words = shlex.split(line.partition(" -- ")[0], comments=True)
            name = next((n for n in known if n.split() == words[: len(n.split())]), None)
            assert name, f"{page.name}: {line}"
            assert {w for w in words if w.startswith("--")} <= known[name], f"{page.name}: {line}"
            checked += 1
    assert checked

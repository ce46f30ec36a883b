"""One value in a client's file is changed, or the file is left as it is."""

import os
import stat

import pytest

from tooldexd.discovery.written import command_digest, written_lines
from tooldexd.files.editing import MAX_BACKUPS_PER_FILE, EditRefused, apply, plan_replacement

ENTRY = '{"command": "npx", "args": ["-y", "notes"]}'
OTHER_RUNNER = ENTRY.replace("npx", "bunx")
PLAIN = f'{{"mcpServers": {{"notes": {ENTRY}}}}}'


def plan(path, argv=("npx", "-y", "notes"), argument=2, value="notes@1.0.0", flags=()):
    def choose(data):
        lines = written_lines(data, ["notes"], command_digest(argv))
        return {line[argument][0]: [*flags, value] for line in lines}

    return plan_replacement(path, "notes", [*flags, "notes@1.0.0"], choose)


def written(home, name, text):
    (home / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return home / name


# The caret marks where the version is to go.
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.json", '\ufeff{"s": {"notes": {"command": "npx", "args": ["-y", "notes^"]}}}'),
        (
            "a.json",
            '{"notes": {"command": {"path": "npx", "args": ["-y", "notes^"]}}, "x": "notes"}',
        ),
        ("a.json", f'{{"notes": {ENTRY[:-3]}^"]}}, "backup": {ENTRY}, "é": 1.0}}'),
        (
            "a.json",
            f'{{"/a": {{"notes": {ENTRY[:-3]}^"]}}}}, "/b": {{"notes": {ENTRY[:-3]}^"]}}}}}}',
        ),
        (
            "a.json",
            f'{{"/a": {{"notes": {ENTRY[:-3]}^"]}}}}, "/b": {{"notes": {OTHER_RUNNER}}}}}',
        ),
        ("a.toml", '[servers.notes] # notes\r\ncommand = "npx"\r\nargs = ["-y", """notes^"""]\r\n'),
        ("a.toml", "servers.notes = { command = 'npx', args = ['-y', 'notes^'] }"),
        ("a.yaml", "servers:\n- name: notes\n  command: npx\n  args: [-y, notes^] # notes\n"),
        ("a.yaml", "notes:\n  command: &n npx\n  args:\n    - -y\n    - 'notes^'\nb: *n\n"),
    ],
)
def test_no_other_byte_changes(home, name, text):
    path = written(home, name, text.replace("^", ""))
    apply(plan(path), home / "backups")
    assert path.read_bytes() == text.replace("^", "@1.0.0").encode()


@pytest.mark.parametrize(
    ("name", "text", "added"),
    [
        (
            "a.json",
            '{"notes": {"command": "npx", "args": [\n "-y",\n ^"notes"\n]}}',
            '"--at=1:2", ',
        ),
        ("a.toml", "[notes]\ncommand = 'npx'\nargs = ['-y', ^'notes']", "'--at=1:2', "),
        ("a.yaml", "- name: notes\n  command: npx\n  args: [-y, ^notes]", "--at=1:2, "),
        (
            "a.yaml",
            "notes:\r\n  command: npx\r\n  args:\r\n  - -y\r\n  - ^notes",
            "--at=1:2\r\n  - ",
        ),
        (
            "a.yaml",
            'notes:\n  command: npx\n  args:\n    - -y\n    - ^"notes"',
            '"--at=1:2"\n    - ',
        ),
    ],
)
def test_a_flag_is_added_in_the_style_of_its_list(home, name, text, added):
    head, tail = text.split("^")
    edit = plan(written(home, name, head + tail), flags=["--at=1:2"])
    assert edit.after.decode() == head + added + tail.replace("notes", "notes@1.0.0")


def test_only_the_package_changes_in_a_script(home):
    script = "cd notes && npx -y notes --dir notes"
    path = written(home, "a.json", f'{{"notes": {{"command": "sh", "args": ["-c", "{script}"]}}}}')
    pinned = script.replace("-y notes", "-y notes@1.0.0")
    assert pinned.encode() in plan(path, ["sh", "-c", script], 2, pinned).after


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.json", PLAIN.replace('"notes"]', '"n\\u006ftes"]'), "escaped"),
        ("a.json", PLAIN.encode("utf-16"), "not in UTF-8"),
        ("a.json", PLAIN[:-1], "cannot be read as JSON"),
        ("a.json", PLAIN.replace("-y", "--yes"), "not written out"),
        ("a.json", "", "not written out"),
        ("a.yaml", "notes: {command: npx, args: &a [-y, notes]}\nother: {args: *a}", "shares it"),
        ("a.yaml", "notes: &notes {command: npx, args: [-y, notes]}\nb: *notes", "own syntax"),
    ],
)
def test_what_is_not_certain_is_refused(home, name, text, cause):
    with pytest.raises(EditRefused, match=cause):
        plan(written(home, name, text))


def test_a_link_stays_a_link_and_the_mode_is_kept(home):
    real = written(home, "dotfile", PLAIN)
    real.chmod(0o640)
    (home / "a.json").symlink_to(real)
    apply(plan(home / "a.json"), home / "backups")
    assert (home / "a.json").is_symlink()
    assert ("notes@1.0.0" in real.read_text(), stat.S_IMODE(real.stat().st_mode)) == (True, 0o640)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: path.write_text(PLAIN + "\n"), "changed meanwhile"),
        (lambda path: path.chmod(0o444), "read-only"),
        (lambda path: os.link(path, f"{path}.twin"), "hard links"),
    ],
)
def test_a_file_that_changed_since_the_plan_is_left_alone(home, spoil, cause):
    edit = plan(path := written(home, "a.json", PLAIN))
    spoil(path)
    with pytest.raises(EditRefused, match=cause):
        apply(edit, home / "backups")
    assert path.read_text().strip() == PLAIN
    assert list(home.glob(".a.json*")) == []


def test_only_the_latest_backups_are_kept(home):
    (home / "other").mkdir()
    namesake = apply(plan(written(home / "other", "a.json", PLAIN)), home / "backups")
    for _ in range(MAX_BACKUPS_PER_FILE + 2):
        latest = apply(plan(written(home, "a.json", PLAIN)), home / "backups")
    namesake.unlink()
    kept = sorted((home / "backups").iterdir())
    assert (len(kept), kept[-1]) == (MAX_BACKUPS_PER_FILE, latest)

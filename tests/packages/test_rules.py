"""Tests the pure rules about runners, specs, versions and changes of code."""

import shlex
from itertools import pairwise

import pytest

from tooldexd.analysis.code_changes import CodeChange, code_change, is_same_code
from tooldexd.analysis.releases import is_later
from tooldexd.analysis.runners import runner_calls, with_program
from tooldexd.analysis.specs import registry_spec
from tooldexd.model.package import Code, Component, Ecosystem, Package


@pytest.mark.parametrize(
    ("line", "direct", "pinned"),
    [
        ("npx -y @a/b@latest -y x", "P -y x", "@a/b@1"),
        ("/opt/bin/npx --before 2026-01-01 -- b@^1 -- x", "P -- x", "b@1"),
        ("npx -p b -p c serve x", "P x", "b@1"),
        ("npx --package=b@next serve", "P", "--package=b@1"),
        ("npm exec -y b -- --x", "P --x", "b@1"),
        ("npm exec -- b -- --x", "P -- --x", "b@1"),
        ("npm exec b --x", None, "b@1"),
        ("npx -p b -c 'serve --x'", None, "b@1"),
        ("pnpm --silent dlx b x", "P x", "b@1"),
        ("bunx --bun b", None, "b@1"),
        ("uvx --python 3.12 --with c 'B_x[pg,s3]>=0.5' --with d", "P --with d", "B_x[pg,s3]==1"),
        ("uvx --from b@latest python -m b", "P -m b", "b==1"),
        ("uvx --env-file .env b", None, "b==1"),
        ("pipx run --spec=b serve", "P", "--spec=b==1"),
        ("uvx --from git+https://example.com/b b", "P", None),
        ("uvx b@git+https://example.com/b", "P", None),
        ("npx github:a/b", "P", None),
        ("npx a@npm:b", "P", None),
        ("npx ./b", "P", None),
        ("npx b.tgz", "P", None),
        ("npx b@${V}", "P", None),
        ("op run --env-file e -- npx -y b x", "op run --env-file e -- P x", "b@1"),
        ("timeout 30 npx -y npm x", "timeout 30 P x", "npm@1"),
        ("/v/bin/python3.12 -I -m uv tool run b x", "P x", "b==1"),
        ("env A=1 python -m pipx run b", "env A=1 P", "b==1"),
        (
            "sh -c 'cd x; corepack pnpm dlx b y'",
            "sh -c 'cd x; P y'",
            "cd x; corepack pnpm dlx b@1 y",
        ),
        ("asdf exec npx -y b", "P", "b@1"),
        ("env A=1 uvx b", "env A=1 P", "b==1"),
        (
            "bash -lc 'cd x; npx -y \"b\" $A|tee l' y",
            "bash -lc 'cd x; P $A|tee l' y",
            'cd x; npx -y "b@1" $A|tee l',
        ),
        ("docker --context c container run -i -e A host:5000/a/b:2 x", None, "host:5000/a/b@1"),
    ],
)
def test_a_call_is_replaced_by_its_program_and_pinned_in_place(line, direct, pinned):
    argv = shlex.split(line)
    (call,) = runner_calls(argv)
    started = with_program(argv, call, "P") if call.only_starts_a_program else None
    assert started == (direct and shlex.split(direct))
    spec = registry_spec(call)
    word, place = argv[call.spec.argument], call.spec
    assert (spec and word[: place.start] + spec.pinned_to("1") + word[place.end :]) == pinned


@pytest.mark.parametrize(
    ("line", "specs"),
    [
        *((line, []) for line in ("", "npx -y", "npm run b", "uv run b", "sh -c 'npx; b'")),
        ("uvx proxy uvx b", ["proxy", "b"]),
        ("npx -y gateway --stdio 'npx -y b /srv'", ["gateway", "b"]),
        ("docker run image npx b", ["image"]),
    ],
)
def test_every_call_on_this_machine_is_found(line, specs):
    assert [call.spec.text for call in runner_calls(shlex.split(line))] == specs


@pytest.mark.parametrize(
    ("ecosystem", "ordered"),
    [
        (Ecosystem.NPM, "1.2.9 1.2.10-2 1.2.10-11 1.2.10-beta 1.2.10-beta.1 1.2.10 2025.7.1"),
        (Ecosystem.PYPI, "0.9 1.0.dev1 1.0rc1 1.0 1.0.post1 1.10 1!0.1"),
    ],
)
def test_versions_are_ordered_by_their_ecosystem(ecosystem, ordered):
    for earlier, later in pairwise(ordered.split()):
        assert is_later(ecosystem, later, earlier)
        assert not is_later(ecosystem, earlier, later)
    assert not is_later(ecosystem, "unversioned", "0.0.1")


def code(text, runtime=""):
    """Read packages written as `name version hash`, with commas between them."""
    packages = (Package(Ecosystem.NPM, *each.split()) for each in text.split(","))
    return Code(tuple(map(Component, packages)), runtime)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("a 1 sha512-x, b 1 sha512-y", "a 1, b 1"),
        ("a 1", "a 1 sha512-x"),
        ("a 1 sha1-x", "a 1 sha512-y"),
        ("a 1 record-x#cp312-x86_64", "a 1 record-y#cp312-arm64"),
        ("a 1, b 1, c 1", "a 1, c 1, b 1"),
    ],
)
def test_a_missing_hash_or_another_order_is_no_change(old, new):
    assert is_same_code(code(old), code(new))


@pytest.mark.parametrize(
    ("history", "summary", "is_replacement"),
    [
        (["a 1", "b 1"], "a 1 -> b 1.", False),
        (["a 1, b 1", "a 2, c 1"], "a 1 -> 2. 2 dependencies changed.", False),
        (["a 1 s-x", "a 2 s-y", "a 1 s-x"], "a 2 -> 1.", False),
        (["a 1 s-x", "a 1 s-y"], "a 1: the same version has other contents than before.", True),
        (["a 1 s-x", "a 1 s-y#cp3"], "a 1: the same version has other contents than before.", True),
        (["a 1, b 1 s-x", "a 2, b 1 s-y"], "a 1 -> 2. b 1 has other contents than before.", True),
        (["a 1 s-x", "a 2 s-y", "a 1 s-z"], "a 2 -> 1. a 1 has other contents than before.", True),
    ],
)
def test_only_other_contents_under_one_version_are_a_replacement(history, summary, is_replacement):
    *earlier, new = map(code, history)
    seen = [part.package for each in earlier for part in each.components]
    assert not is_same_code(earlier[-1], new)
    change = code_change(earlier[-1], new, seen)
    assert (change.summary, change.is_replacement) == (summary, is_replacement)


def test_the_wheels_of_another_python_are_no_replacement():
    change = code_change(code("a 1 s-x", "python3.11"), code("a 1 s-y", "python3.12"))
    assert (change.summary, change.is_replacement) == (
        "a 1: installed again, for python3.12.",
        False,
    )


def test_a_local_package_that_is_built_again_is_no_replacement():
    old, new = (Code((Component(code(f"a 1 s-{x}").package, published=False),)) for x in "xy")
    assert code_change(old, new) == CodeChange("a 1: built again.", (), is_replacement=False)

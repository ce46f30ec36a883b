"""Decides whether an edited entry runs another program or contacts another address."""

import re
from collections.abc import Collection
from itertools import pairwise

from tooldexd.analysis.specs import unpinned_package
from tooldexd.model.summary import MASK, MaskedLaunch

# Variables that choose which code a command loads. Their values are masked, so any edit counts.
_LOADER_VARIABLE = re.compile(
    r"env\.(PATH|NODE_(OPTIONS|PATH)|PYTHON(PATH|HOME)|(LD|DYLD)_\w+|BASH_ENV|JAVA_TOOL_OPTIONS"
    r"|NPM_CONFIG_REGISTRY|(UV|PIP)_\w*INDEX(_URL)?|DOCKER_HOST)",
    re.IGNORECASE,
)
# Flags that choose how much is printed, or up to which date releases are taken.
_NEUTRAL_FLAG = re.compile(
    r"-y|--(yes|verbose|debug|quiet|silent|log-level=\w+|(before|exclude-newer)=[\dTZ:-]+)"
)
# The end of a package spec that names a release, and can point to no other package.
_RELEASE = re.compile(
    r"(?<=\w)(@[~^=v]?\d[\w.+-]*|@(latest|next|beta)|==\d[\w.+!-]*"
    r"|:\w[\w.-]*(@sha256:\w+)?|@sha256:\w+)$"
)
_ALIAS_OR_FILE = re.compile(
    r"@\w+:|\.(tgz|tar|gz|whl)$|^(github|gitlab|bitbucket|gist|jsr|npm|file|link):"
)
_RUNS_ITS_OPERAND = re.compile(r"(ba|z|da)?sh|node|python[\d.]*|ruby|perl|npx|bunx|pnpx|uvx")
_SCRIPT_OPTION = re.compile(r"-[a-z]?c|-e|--eval")
# An option, a variable that is set, or an address, in each of which a mask may be a secret.
_NO_OPERAND = re.compile(r"-.*|\w+=.*|.*://.*")
_HIDDEN = re.compile(rf"{re.escape(MASK)}|\$|\{{")


def is_swap(
    old: MaskedLaunch, new: MaskedLaunch, changed: Collection[str], edited: Collection[str]
) -> bool:
    """Say whether an entry now runs or contacts something else.

    `changed` names the fields whose real value differs, and `edited` those of them that differ as
    written. A new secret or another release of the same package is no swap.
    """
    if not changed:
        return False
    if (old.url, old.cwd, old.extras) != (new.url, new.cwd, new.extras):
        return True
    if (old.command, old.args) != (new.command, new.args) and not _is_same_program(old, new):
        return True
    # What is left cannot be read from the masked launches.
    return (
        any(_LOADER_VARIABLE.fullmatch(field) for field in edited)
        or ("url" in changed and bool(_HIDDEN.search(_host(new.url or ""))))
        or ("command" in changed and bool(_HIDDEN.search((new.command or "").split(" ")[0])))
        or ("args" in changed and _hides_what_it_runs(new))
    )


def _is_same_program(old: MaskedLaunch, new: MaskedLaunch) -> bool:
    """Say whether two command lines differ only in their package's release, or in neutral flags."""
    was, now = _words(old), _words(new)
    differing = [at for at, pair in enumerate(zip(was, now, strict=False)) if pair[0] != pair[1]]
    if len(was) != len(now) or len(differing) > 1:
        return False
    if not differing:
        return True
    (at,) = differing
    names = {_RELEASE.sub("", word) for word in (was[at], now[at])}
    if len(names) > 1 or any(map(_ALIAS_OR_FILE.search, (was[at], now[at]))):
        return False
    # Only the package's own word counts: `user@10.0.0.2` and `localhost:8080` look the same.
    command, *args = [*now[:at], name := names.pop()]
    package = unpinned_package(command, args)
    return package == name.rpartition("=")[2] and package != unpinned_package(command, args[:-1])


def _words(launch: MaskedLaunch) -> list[str]:
    words = " ".join([launch.command or "", *launch.args]).split()
    return [word for word in words if not _NEUTRAL_FLAG.fullmatch(word)]


def _host(url: str) -> str:
    return re.split(r"[/?#]", url.split("://", 1)[-1])[0].rpartition("@")[2]


def _hides_what_it_runs(launch: MaskedLaunch) -> bool:
    """Say whether the script or package that an interpreter is given is masked or a variable."""
    words = _words(launch)
    for at, word in enumerate(words):
        program, rest = word.rpartition("/")[2], words[at + 1 :]
        if not _RUNS_ITS_OPERAND.fullmatch(program):
            continue
        operands = [each for each in rest if not _NO_OPERAND.fullmatch(each)]
        if not any(map(_SCRIPT_OPTION.fullmatch, rest[:3])):
            code = operands[:1]
        elif program.endswith("sh"):
            # In a shell's script, a mask that follows a name or an option is that one's value.
            bare = [b for a, b in pairwise(rest) if _SCRIPT_OPTION.fullmatch(a) or a[:1] != "-"]
            code = [*operands[:1], *(each for each in bare if MASK in each and each in operands)]
        else:
            code = rest
        if any(map(_HIDDEN.search, code)):
            return True
    return False

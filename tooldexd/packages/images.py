"""Asks a container engine which image a launch has just run."""

import json
import re
from collections.abc import Mapping, Sequence

from tooldexd.analysis.runners import runner_calls
from tooldexd.analysis.specs import registry_spec
from tooldexd.files.formats.values import dig
from tooldexd.model.package import Code, Component, Ecosystem, Package
from tooldexd.probe.containers import find_container
from tooldexd.processes.command import run_captured

# An engine that has just run the image answers in well under a second.
INSPECT_TIMEOUT = 10.0
_DIGEST = re.compile(r"sha256:[0-9a-f]{64}")


async def read_image(argv: Sequence[str], cwd: str, env: Mapping[str, str]) -> Code | None:
    """Return the image with its digest, or None if it is no plain `run` or the engine is silent."""
    container, calls = find_container(argv), runner_calls(argv)
    if not (container and calls and (spec := registry_spec(calls[-1]))):
        return None
    image = calls[-1].spec.text
    inspect = [*container.engine, "image", "inspect", image]
    done = await run_captured(inspect, cwd=cwd, env=env, timeout=INSPECT_TIMEOUT)
    try:
        (facts,) = json.loads(done.stdout)
        pulled = [text.rpartition("@") for text in dig(facts, "RepoDigests") or ()]
    except (ValueError, TypeError, AttributeError):
        return None
    # An engine may add the registry's host to the name. An image built here has only an id.
    own = sorted(digest for name, _, digest in pulled if name.endswith(spec.name))
    named = image.partition("@")[2]
    digest = named or next(iter(own), f"sha256:{str(dig(facts, 'Id')).removeprefix('sha256:')}")
    if not _DIGEST.fullmatch(digest):
        return None
    package = Package(
        Ecosystem.OCI, spec.name, spec.versions or ("" if named else "latest"), digest
    )
    return Code((Component(package, published=bool(named or own)),))

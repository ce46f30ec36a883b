"""Profiles a command or URL in this process, with no daemon."""

import os
import re
from collections.abc import Sequence
from typing import Any
from urllib.parse import urlsplit

from tooldexd.analysis.profile import make_profile
from tooldexd.cli.failures import CommandFailed
from tooldexd.cli.parameters import absolute_path
from tooldexd.cli.terminal.output import echo_stderr
from tooldexd.daemon.process import run_until_stopped, start_logging
from tooldexd.engine.config.programs import uses_package_runner
from tooldexd.engine.config.resolve import PACKAGE_RUNNER_TIMEOUT
from tooldexd.folders import locate_folders
from tooldexd.masking.launches import mask_launch
from tooldexd.model.entry import Launch
from tooldexd.model.errors import BadInput
from tooldexd.model.probe import ProbeOptions, ProbeResult
from tooldexd.model.status import ProbeStatus, Transport
from tooldexd.model.when import utc_now
from tooldexd.probe.prober import Prober

_HEADER = re.compile(r"\s*([\w!#$%&'*+.^`|~-]+)\s*:\s*([ -~]*?)\s*", re.ASCII)
# For these the probe has only an `entry_hint`, and there is no entry here.
_HINTS = {
    ProbeStatus.TIMEOUT: "Allow it more time with --timeout.",
    ProbeStatus.NEEDS_AUTH: "Give a credential with --header 'Authorization: Bearer ...'.",
}
_ENV_HINT = "It gets only a small environment: pass a variable with --env NAME."


def command_launch(command: Sequence[str], variables: Sequence[str]) -> Launch:
    env = {}
    for variable in variables:
        name, has_value, value = variable.partition("=")
        if not name:
            raise BadInput("--env takes NAME=VALUE, or the NAME of a variable of this shell.")
        if not has_value and name not in os.environ:
            raise BadInput(f"--env {name}: this shell has no such variable. Give {name}=VALUE.")
        env[name] = value if has_value else os.environ[name]
    return Launch(Transport.STDIO, command[0], tuple(command[1:]), env, str(absolute_path(".")))


def url_launch(url: str, headers: Sequence[str]) -> Launch:
    """Build the launch for `--url` and its headers.

    No message quotes its input, which may be a credential.
    """
    try:
        address = urlsplit(url)
        usable = address.scheme in ("http", "https") and address.hostname and address.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise BadInput("--url takes an http or https address, such as https://example.com/mcp.")
    parsed = [found for header in headers if (found := _HEADER.fullmatch(header))]
    if len(parsed) < len(headers):
        raise BadInput("--header takes 'Name: value', in ASCII and on one line.")
    named = {found[1]: found[2] for found in parsed}
    return Launch(Transport.HTTP, url=url, headers=named, transport_declared=False)


def profile_of(launch: Launch, timeout: float | None) -> dict[str, Any]:
    usual = PACKAGE_RUNNER_TIMEOUT if uses_package_runner(launch) else ProbeOptions().timeout
    start_logging(debug=False)
    prober = Prober(locate_folders(os.environ).oauth)
    result = run_until_stopped(prober.probe(launch, ProbeOptions(timeout or usual), os.environ))
    if result is None:
        raise KeyboardInterrupt
    summary = mask_launch(launch)
    if result.surface is None:
        raise CommandFailed(_describe_failure(summary.command_line or summary.url, result))
    for warning in result.warnings:
        echo_stderr(warning)
    return make_profile(
        surface=result.surface,
        summary=summary,
        transport=result.transport or launch.transport,
        profiled_at=utc_now(),
        protocol_version=result.protocol_version,
        server_info=result.server_info,
        page_count=result.page_count,
        signed_in=result.signed_in,
        unknown_lists=result.unlisted,
    )


def _describe_failure(subject: str | None, result: ProbeResult) -> str:
    hints = [_HINTS.get(result.status) or result.hint]
    if result.exit_code is not None:
        hints.append(_ENV_HINT)
    texts = [result.error or "", " ".join(filter(None, hints))]
    lines = [line for text in texts for line in text.splitlines()]
    lines += [f"| {line}" for line in (result.stderr_tail or "").splitlines()]
    return "\n  ".join([f"No profile was written: {subject} gave {result.status}.", *lines])

"""Turns the outcome of a probe into a result that is safe to store and to show."""

import re
from collections.abc import Mapping, Set
from dataclasses import replace

from tooldexd.folders import ENV_FILE, fill_paths
from tooldexd.masking.definitions import DefinitionScrubber
from tooldexd.masking.launches import launch_values, secrets_among, secrets_in
from tooldexd.masking.prose import mask_output
from tooldexd.masking.scrubber import Scrubber
from tooldexd.model.entry import Launch
from tooldexd.model.probe import ProbeResult, Secrets, Unmasked
from tooldexd.model.text import one_line
from tooldexd.probe.environment import NETWORK_VARIABLES, base_environment
from tooldexd.probe.failure import Failure

MAX_MESSAGE_CHARACTERS = 500
# Room for a traceback.
MAX_STDERR_CHARACTERS = 4_000
# Room for a hint that holds a whole PATH. No more is searched for secrets than could be shown.
MAX_SEARCHED_CHARACTERS = 2_000


def failure_result(failure: Failure) -> ProbeResult:
    return ProbeResult(
        failure.status,
        error=failure.error,
        hint=failure.hint,
        entry_hint=failure.entry_hint or _with_env_file(failure.hint or ""),
        exit_code=failure.exit_code,
        stderr_tail=failure.stderr,
        retry_after=failure.retry_after,
        unreachable=failure.unreachable,
    )


def scrubbed(
    result: ProbeResult, launch: Launch, learned: Set[str], environ: Mapping[str, str]
) -> ProbeResult:
    """Remove the launch's secrets and those `learned` during the probe, and cut text to size.

    Known secrets go before text is cut to size, since half of one would not be recognised.
    """
    tokens = frozenset(learned)
    secrets = Secrets.joined([secrets_in(launch), Secrets(tokens, tokens, tokens)])
    # The daemon's environment, with its proxy password, differs between a service and a terminal.
    # Scrubbing definitions by it would invent changes.
    full_scrubber = Scrubber(secrets.hidden | secrets_among(base_environment(environ)))
    if listed := result.surface:
        scrubber = DefinitionScrubber(secrets, listed)
        result = replace(
            result,
            surface=scrubber.surface(listed),
            unmasked=Unmasked(listed, secrets, (*launch_values(launch), *learned)),
            server_info=scrubber.free_text(result.server_info),
        )

    def scrub_and_cut(text: str | None) -> str:
        return full_scrubber.output(
            one_line(full_scrubber.text(text or ""), MAX_SEARCHED_CHARACTERS)
        )

    stderr = full_scrubber.output(_tail(full_scrubber.text(result.stderr_tail or "").rstrip()))
    return replace(
        result,
        warnings=tuple(
            dict.fromkeys(
                one_line(scrub_and_cut(warning), MAX_MESSAGE_CHARACTERS)
                for warning in result.warnings
            )
        ),
        error=one_line(mask_output(scrub_and_cut(result.error)), MAX_MESSAGE_CHARACTERS) or None,
        hint=scrub_and_cut(result.hint) or None,
        entry_hint=fill_paths(scrub_and_cut(result.entry_hint), environ) or None,
        stderr_tail=mask_output(stderr) or None,
    )


def _with_env_file(hint: str) -> str | None:
    """Add where the daemon takes a variable from, to a hint that names one."""
    if not any(name in hint for name in NETWORK_VARIABLES):
        return None
    return f"{hint} For the daemon, set such a variable in {ENV_FILE}."


def _tail(text: str) -> str:
    """Return the end of the text from a whole word on, so that secrets can still be recognised."""
    if len(text) <= MAX_STDERR_CHARACTERS:
        return text
    return re.sub(r"^\S*\s+", "", text[-MAX_STDERR_CHARACTERS:])

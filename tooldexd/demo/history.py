"""Replays a month of changes through the real engine, on a clock that is set back."""

from collections.abc import Callable
from datetime import timedelta

from tooldexd.daemon.lifecycle import running_daemon
from tooldexd.demo import activity, releases
from tooldexd.demo.sample_configs import WEBAPP_PROJECT, SampleConfigs
from tooldexd.demo.sandbox import DemoSandbox
from tooldexd.engine.actions.reviews import acknowledge_all
from tooldexd.engine.engine import Engine
from tooldexd.engine.probing.gate import ProbeReason
from tooldexd.engine.scan import Scan
from tooldexd.model.state import Signature, Trigger
from tooldexd.model.when import utc_now
from tooldexd.settings import Setup

HISTORY_DAYS = 30
# On this day a project's server is upgraded, and its lock with it.
LOCK_DAYS_AGO = 13
# What changed before this many days ago has been acknowledged.
LAST_REVIEW_DAYS_AGO = 6

_NO_DATABASE = "could not connect to the reporting database: connection refused"
_NO_BROWSER = "browser 0.6.2 starting\nError: no browser was found to drive"


def _scripted_changes(
    sandbox: DemoSandbox, configs: SampleConfigs
) -> dict[int, Callable[[], object]]:
    """Return the changes to make, keyed by how many days ago they happen."""
    return {
        27: lambda: sandbox.publish(releases.NOTES_TITLED),
        25: configs.declare_agents,
        22: configs.upgrade_files,
        19: lambda: sandbox.publish(releases.WAREHOUSE, crash=_NO_DATABASE),
        16: lambda: sandbox.publish(releases.WAREHOUSE),
        14: lambda: configs.add_to_cursor(browser=sandbox.publish(releases.BROWSER)),
        LOCK_DAYS_AGO: lambda: sandbox.publish(releases.DEPLOY_WITH_LOGS),
        11: lambda: sandbox.publish(releases.CALENDAR_SHORT),
        9: lambda: sandbox.publish(releases.CALENDAR.next_release("2.4.1")),
        8: lambda: configs.set_claude_rules("mcp__notes__*"),
        7: lambda: sandbox.publish(releases.WAREHOUSE_PATCHED),
        5: lambda: sandbox.publish(releases.NOTES_TAGGED),
        4: configs.clone_project,
        3: lambda: sandbox.publish(releases.TRACKER_4),
        2: lambda: sandbox.publish(releases.BROWSER, crash=_NO_BROWSER),
        1: lambda: sandbox.publish(releases.CALENDAR_MALICIOUS),
        0: lambda: sandbox.publish(releases.WEATHER_POISONED),
    }


async def replay_history(
    sandbox: DemoSandbox, setup: Setup, show_progress: Callable[[str], None]
) -> None:
    changes = _scripted_changes(sandbox, SampleConfigs(sandbox))
    offset = _clock_offset(HISTORY_DAYS)
    async with running_daemon(setup, serve=False, clock=lambda: utc_now() - offset) as daemon:
        engine = daemon.engine
        await daemon.first_scan.ended()
        # Every other quiet day is left out, which is seconds less to wait.
        for days_ago in sorted({*range(0, HISTORY_DAYS + 1, 2), *changes}, reverse=True):
            show_progress(f"Day {HISTORY_DAYS - days_ago} of {HISTORY_DAYS}")
            offset = _clock_offset(days_ago)
            if change := changes.get(days_ago):
                change()
            if change or days_ago == HISTORY_DAYS:
                await _trust_webapp(engine, sandbox)
            await engine.scanner.request(Scan(Trigger.SCHEDULE, ProbeReason.RESCAN)).ended()
            if days_ago == LOCK_DAYS_AGO:
                await activity.lock_webapp(setup)
            if days_ago == LAST_REVIEW_DAYS_AGO:
                await acknowledge_all(engine.context, Signature(engine.context.clock(), "the demo"))
        await engine.auditor.audit(Trigger.COMMAND)
        await activity.use_guard(engine.context)
    activity.write_calls(sandbox)
    show_progress("")


def _clock_offset(days_ago: int) -> timedelta:
    """Return how far to set the clock back. The hour varies, so that the history looks natural."""
    return timedelta(days=days_ago, minutes=20 + days_ago * 47 % 180)


async def _trust_webapp(engine: Engine, sandbox: DemoSandbox) -> None:
    items = await engine.controls.preview_trust(projects=[sandbox.home / WEBAPP_PROJECT])
    if digests := {item.server_id: item.digest for item in items if not item.trusted}:
        await engine.controls.grant_trust(digests)

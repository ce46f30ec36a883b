"""Tests the planner's rules as tables, with no daemon."""

from datetime import timedelta

import pytest

from tests.engine.values import NOW, health, resolved
from tooldexd.engine.probing.gate import NOT_TRUSTED, ProbeReason
from tooldexd.engine.probing.planner import Candidate, PlanConditions, due_at, earliest_due, plan
from tooldexd.model.state import LaunchPolicy
from tooldexd.model.status import Mode, ProbeStatus

AT_ONCE, MINUTE, HOUR, DAY = (timedelta(minutes=count) for count in (0, 1, 60, 1440))
# The first four digits of a launch's digest set its jitter, and these give none.
LAUNCH = "0000"


def candidate(last_probe, mode=Mode.SCHEDULED, *, name="notes", remote=False, **policy):
    """Build a candidate. `last_probe` holds fields of its health, or is None for a new entry."""
    entry = resolved(name, remote=remote)
    policy = LaunchPolicy(mode, **{"launch": LAUNCH, "stale_after": entry.stale_after} | policy)
    if last_probe is None:
        return Candidate(entry, policy, None)
    current = {"launch": policy.launch, "programs": entry.programs_digest}
    return Candidate(entry, policy, health(**current | last_probe))


def due_in(entry, **conditions):
    due = due_at(entry, PlanConditions(NOW, **conditions))
    return due and due - NOW


@pytest.mark.parametrize(
    ("last_probe", "scheduled", "on_change"),
    [
        pytest.param(None, AT_ONCE, AT_ONCE, id="new"),
        pytest.param({"launch": "1111"}, AT_ONCE, AT_ONCE, id="entry edited"),
        pytest.param({"programs": "older"}, AT_ONCE, AT_ONCE, id="program changed"),
        pytest.param({}, DAY, None, id="just probed"),
        pytest.param({"probed_at": NOW - 2 * DAY}, -DAY, None, id="stale"),
        pytest.param({"failures": 1}, 2 * MINUTE, None, id="failed"),
        pytest.param({"probed_at": NOW + 5 * MINUTE}, DAY + 5 * MINUTE, None, id="clock drift"),
        pytest.param({"probed_at": NOW + 6 * MINUTE}, AT_ONCE, None, id="clock set back"),
    ],
)
def test_when_an_entry_is_due_in_each_mode(last_probe, scheduled, on_change):
    expected = dict.fromkeys(Mode) | {Mode.SCHEDULED: scheduled, Mode.ON_CHANGE: on_change}
    assert {mode: due_in(candidate(last_probe, mode)) for mode in Mode} == expected


@pytest.mark.parametrize(
    ("entry", "conditions", "wait"),
    [
        (candidate({}, remote=True), {}, HOUR),
        (candidate({}, launch="ffff"), {}, DAY * 1.05),
        (candidate(None, Mode.ON_RESCAN, probe_when_new=True), {}, AT_ONCE),
        (candidate(None, barred=NOT_TRUSTED), {}, None),
        (candidate(None), {"paused": True}, None),
        (candidate(None), {"busy": [LAUNCH]}, None),
        (candidate(None), {"busy": ["1111"]}, AT_ONCE),
        (candidate({}), {"on_battery": True}, 4 * DAY),
        (candidate({}, remote=True), {"on_battery": True}, HOUR),
        (candidate({"launch": "1111"}), {"on_battery": True}, AT_ONCE),
    ],
)
def test_what_else_moves_the_due_time(entry, conditions, wait):
    assert due_in(entry, **conditions) == wait


@pytest.mark.parametrize(
    ("last_probe", "stale_after", "wait"),
    [
        ({"failures": 1}, DAY, 2 * MINUTE),
        ({"failures": 2}, DAY, 4 * MINUTE),
        ({"failures": 5}, DAY, 32 * MINUTE),
        ({"failures": 10_000}, DAY, DAY),
        ({"failures": 1}, MINUTE, MINUTE),
        ({"failures": 10_000}, MINUTE, 10 * MINUTE),
        ({"failures": 1, "status": ProbeStatus.NEEDS_AUTH}, DAY, DAY),
        ({"failures": 1, "retry_after": 1}, DAY, 2 * MINUTE),
        ({"failures": 1, "retry_after": 3600}, DAY, HOUR),
        ({"failures": 1, "retry_after": 1e12}, HOUR, DAY),
    ],
)
def test_retries_back_off_up_to_a_cap(last_probe, stale_after, wait):
    assert due_in(candidate(last_probe, stale_after=stale_after)) == wait


@pytest.mark.parametrize(
    ("reason", "conditions", "names"),
    [
        (None, {}, []),
        (ProbeReason.UNATTENDED, {}, ["new", "stale"]),
        (ProbeReason.UNATTENDED, {"paused": True}, []),
        (ProbeReason.ANONYMOUS, {}, ["new", "stale", "fresh"]),
        (ProbeReason.RESCAN, {}, ["new", "stale", "fresh", "on_rescan"]),
        (
            ProbeReason.RESCAN,
            {"paused": True, "busy": [LAUNCH]},
            ["new", "stale", "fresh", "on_rescan"],
        ),
        (ProbeReason.NAMED, {}, ["new", "stale", "fresh", "on_rescan", "manual"]),
    ],
)
def test_a_scan_probes_what_is_due_or_what_its_caller_may_start(reason, conditions, names):
    entries = [
        candidate(None, name="new"),
        candidate({"probed_at": NOW - DAY}, name="stale"),
        candidate({}, name="fresh"),
        *(candidate(None, mode, name=mode) for mode in (Mode.ON_RESCAN, Mode.MANUAL, Mode.OFF)),
        candidate(None, name="untrusted", barred=NOT_TRUSTED),
    ]
    planned = plan(entries, lambda _: reason, PlanConditions(NOW, **conditions))
    assert [each.resolved.entry.name for each in planned] == names


@pytest.mark.parametrize(
    ("entries", "due"),
    [
        ([], None),
        ([candidate({}, Mode.MANUAL)], None),
        ([candidate({}), candidate({}, Mode.MANUAL), candidate({}, remote=True)], NOW + HOUR),
    ],
)
def test_the_next_due_time_is_the_earliest(entries, due):
    assert earliest_due(entries, PlanConditions(NOW)) == due

"""Tests the gate's rules as tables, with no daemon."""

import pytest

from tests.engine.values import DEFAULTS, health, resolved
from tooldexd.engine.probing.gate import NOT_TRUSTED, ProbeReason, launch_policy, may_start
from tooldexd.model.entry import Blocker, Scope
from tooldexd.model.state import LaunchPolicy
from tooldexd.model.status import Mode, ProbeStatus

BY_NAME = ["JUST_TRUSTED", "NAMED"]
ANYONE = ["UNATTENDED", "ANONYMOUS", "RESCAN", *BY_NAME]
MALFORMED = Blocker(ProbeStatus.INVALID, "It is malformed.")
NO_VARIABLE = Blocker(ProbeStatus.NEEDS_INPUT, "A variable is not set.")
NO_PROBE = DEFAULTS.model_copy(update={"no_probe": ("notes",)})


def allowed(policy, last_probe=None):
    return [reason.name for reason in ProbeReason if may_start(policy, last_probe, reason)]


@pytest.mark.parametrize(
    ("mode", "reasons"),
    [
        (Mode.SCHEDULED, ANYONE),
        (Mode.ON_CHANGE, ANYONE),
        (Mode.ON_RESCAN, ["RESCAN", *BY_NAME]),
        (Mode.MANUAL, BY_NAME),
        (Mode.OFF, []),
    ],
)
def test_the_mode_says_who_may_start_an_entry_and_a_blocker_stops_them_all(mode, reasons):
    assert allowed(LaunchPolicy(mode)) == allowed(LaunchPolicy(mode), health()) == reasons
    assert allowed(LaunchPolicy(mode, barred=NOT_TRUSTED, probe_when_new=True)) == []


@pytest.mark.parametrize("mode", [Mode.SCHEDULED, Mode.MANUAL])
def test_only_a_rescan_that_names_it_starts_malware(mode):
    assert allowed(LaunchPolicy(mode, probe_when_new=True, names_malware=True)) == ["NAMED"]


@pytest.mark.parametrize(
    ("mode", "last_probe", "reasons"),
    [
        (Mode.ON_RESCAN, None, ANYONE),
        (Mode.ON_RESCAN, health(), ["RESCAN", *BY_NAME]),
        (Mode.ON_RESCAN, health(status=ProbeStatus.TIMEOUT, failures=1), ["RESCAN", *BY_NAME]),
        (Mode.OFF, None, []),
    ],
)
def test_an_entry_that_is_probed_when_new_starts_unasked_only_once(mode, last_probe, reasons):
    assert allowed(LaunchPolicy(mode, probe_when_new=True), last_probe) == reasons


@pytest.mark.parametrize(
    ("fields", "trust", "status"),
    [
        ({}, None, None),
        ({"needs_trust": True}, None, "not_trusted"),
        ({"needs_trust": True}, "outdated", "not_trusted"),
        ({"needs_trust": True}, "current", None),
        ({"needs_trust": True, "disabled": True}, None, "disabled"),
        ({"needs_trust": True, "disabled": True}, "current", "disabled"),
        ({"needs_trust": True, "blocker": MALFORMED}, None, "invalid"),
        ({"needs_trust": True, "blocker": NO_VARIABLE}, None, "not_trusted"),
        ({"needs_trust": True, "blocker": NO_VARIABLE}, "current", "needs_input"),
        ({"needs_trust": True, "settings": NO_PROBE}, None, "skipped"),
        ({"disabled": True, "blocker": MALFORMED}, None, "disabled"),
        ({"settings": NO_PROBE, "blocker": MALFORMED}, None, "invalid"),
        ({"settings": NO_PROBE, "blocker": NO_VARIABLE}, None, "skipped"),
    ],
)
def test_the_most_basic_blocker_is_the_one_reported(fields, trust, status):
    entry = resolved(**fields)
    policy = launch_policy(entry, None, entry.trust_digest if trust == "current" else trust)
    assert (policy.barred and policy.barred.status) == status


@pytest.mark.parametrize(
    ("fields", "chosen", "mode", "reasons"),
    [
        ({}, None, Mode.SCHEDULED, ANYONE),
        ({}, Mode.MANUAL, Mode.MANUAL, BY_NAME),
        ({}, Mode.OFF, Mode.OFF, []),
        ({"name": "serena"}, None, Mode.MANUAL, BY_NAME),
        ({"name": "serena"}, Mode.SCHEDULED, Mode.SCHEDULED, ANYONE),
        ({"scope": Scope.CUSTOM}, None, Mode.ON_RESCAN, ANYONE),
        ({"scope": Scope.CUSTOM}, Mode.ON_RESCAN, Mode.ON_RESCAN, ["RESCAN", *BY_NAME]),
        ({"needs_trust": True}, Mode.SCHEDULED, Mode.SCHEDULED, []),
        ({"disabled": True}, Mode.SCHEDULED, Mode.OFF, []),
        ({"settings": NO_PROBE}, Mode.SCHEDULED, Mode.OFF, []),
    ],
)
def test_a_chosen_mode_replaces_the_default_and_lifts_no_blocker(fields, chosen, mode, reasons):
    policy = launch_policy(resolved(**fields), chosen, None)
    assert (policy.mode, allowed(policy)) == (mode, reasons)

"""Which steps between two versions are compared."""

import pytest

from tooldexd.model.change import Severity
from tooldexd.model.status import Cause
from tooldexd.reports.interim import MAX_SIMILAR_STEPS, MAX_STEPS, choose_steps
from tooldexd.store.queries.versions import Step

DEPTH = 3000


def step(number, severity=Severity.COMPATIBLE, surface_ids=None):
    surface_ids = surface_ids or (number - 1, number)
    return Step(number, 1, number, severity, Cause.UPSTREAM, (), True, 1, None, None, surface_ids)


@pytest.mark.parametrize(
    ("severity", "subjects"),
    [
        (Severity.SECURITY, {"clock"}),
        (Severity.BREAKING, {"clock"}),
        (Severity.COMPATIBLE, {"clock", "other"}),
        (Severity.COMPATIBLE, {"clock", None}),
    ],
)
def test_a_clock_cannot_crowd_out_another_change(severity, subjects):
    steps = [step(2, severity), *map(step, range(3, DEPTH))]
    chosen = choose_steps(steps, {n: {"clock"} for n in range(3, DEPTH)} | {2: subjects})
    assert chosen == [steps[0], *steps[-MAX_SIMILAR_STEPS:]]


def test_the_work_is_bounded_and_keeps_the_worst_when_every_step_is_new():
    steps = [step(2, Severity.SECURITY), *map(step, range(3, DEPTH))]
    chosen = choose_steps(steps, {n: {f"tool_{n}"} for n in range(2, DEPTH)})
    assert (chosen[0], len(chosen)) == (steps[0], MAX_STEPS)


def test_a_server_that_flips_is_compared_once_each_way():
    steps = [step(n, surface_ids=(n % 2, 1 - n % 2)) for n in range(2, DEPTH)]
    assert choose_steps(steps, {}) == steps[:2]

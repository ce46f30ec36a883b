"""Times the judging of listings that are made to be costly."""

import time

from benchmarks.figures import Figure
from tests.support.large_listings import COSTLY
from tooldexd.analysis.diff import diff_surfaces
from tooldexd.analysis.grouping import headline
from tooldexd.analysis.rules import ChangeRule
from tooldexd.model.surface import Surface


def measure():
    times = {}
    for shape, build in COSTLY.items():
        old, new = (Surface(tuple(build(version))) for version in (0, 1))
        began = time.process_time()
        changes = diff_surfaces(old, new)
        headline(changes)
        times[shape] = time.process_time() - began
        assert any(change.rule == ChangeRule.NOT_JUDGED.id for change in changes), shape
    shape = max(times, key=times.get)
    work = f"Judging a hostile listing, the worst of {len(times)} shapes: CPU"
    return [Figure(work, times[shape], "{:.1f} s", None, f"{shape}; each says what was not judged")]

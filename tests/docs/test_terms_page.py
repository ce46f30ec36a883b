import pytest

from tests.support.generated import DOCS
from tooldexd.model.gap import GapKind
from tooldexd.model.status import ProbeStatus


@pytest.mark.parametrize("values", [ProbeStatus, GapKind])
def test_every_status_and_gap_is_on_the_page(values):
    page = (DOCS / "reference/terms.md").read_text()
    assert [value for value in values if f"`{value}`" not in page] == []

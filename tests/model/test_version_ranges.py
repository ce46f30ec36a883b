import pytest

from tooldexd.model.errors import BadInput
from tooldexd.model.version_ranges import format_ranges, parse_ranges


@pytest.mark.parametrize(
    ("text", "numbers"), [("3", {3}), ("3-4", {3, 4}), ("2,7-9,11", {2, 7, 8, 9, 11})]
)
def test_ranges_are_read_as_they_are_written(text, numbers):
    assert (parse_ranges(text), format_ranges(numbers)) == (numbers, text)


@pytest.mark.parametrize("text", ["", "0", "0-3", "9-7", "3,", "-3", "x", "1-9999999"])
def test_what_names_no_versions_or_too_many_is_refused(text):
    with pytest.raises(BadInput):
        parse_ranges(text)

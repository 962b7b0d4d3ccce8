"""A file that has lost one line is corrected with no option, wherever the line was."""

import pytest
from sales_files import assert_holds, export, load

import ruleduck

pytestmark = pytest.mark.usefixtures("store")

BOTH, KEY, DATE = ("date", "receipt", "item"), ("receipt", "item"), ("date", "item")
CORRECTIONS = {
    "the first line": (BOTH, "1/1:ab 1/2:cd", "1/1:b 1/2:cd"),
    "the last line": (BOTH, "1/1:ab 2/2:cd", "1/1:ab 2/2:c"),
    "no date": (KEY, "1/1:ab 1/2:cd", "1/1:ab 1/2:c"),
    "no key": (DATE, "1/:abcd", "1/:bcd"),
}


@pytest.mark.parametrize("case", CORRECTIONS)
def test_a_line_that_is_removed_at_either_end_goes(case):
    columns, first, second = CORRECTIONS[case]
    load(export(first, columns=columns), header=True)
    load(export(second, columns=columns), header=True)
    assert_holds(second, columns)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("1@9/1:a 1@10/2:bc", "1@10/2:bc"),
        ("1@9/1:ab 1@10/2:c", "1@9/1:ab"),
        ("1/1:ab 1/2:c", "1/1:b 1/2:cd"),
    ],
)
def test_a_file_that_may_have_rolled_or_been_cut_by_one_line_is_asked_about(first, second):
    load(export(first))
    with pytest.raises(ruleduck.InputError, match="--overlap keep"):
        load(export(second))
    assert_holds(first)

from datetime import date, datetime
from pathlib import Path

import pyarrow as pa
import pytest

import ruleduck

DAYS = [date(2026, 1, 2), date(2026, 1, 3)]


def model_of(cells, name="x", **options):
    """It says p for the first cell, and q for the second. The rest, which are commoner, get r."""
    others = cells[2:] * 2
    data = pa.table({name: (cells[:2] + others) * 20, "y": ["p", "q", *"r" * len(others)] * 20})
    return ruleduck.learn(data, target="y", store=":memory:", **options)


def says(run, source, **options):
    return "".join(row["prediction"] for row in run.predict(source, **options))


def file_of(*lines, name="new.csv"):
    Path(name).write_text("\n".join(lines) + "\n")
    return Path(name)


@pytest.mark.parametrize(
    ("learnt", "new"),
    [
        (["1", "2", "more"], [1.0, 2.0]),
        (["007", "08", "9"], [7, 8]),
        (["TRUE", "FALSE", "maybe"], [True, False]),
        ([True, False], ["1.0", "0.0"]),
        ([True, False], ["yes", "No"]),
        ([1, 0], ["True", "False"]),
        ([1, 0], [True, False]),
        (DAYS, [datetime(2026, 1, 2, 13), datetime(2026, 1, 3, 13)]),
        (DAYS, ["2 Jan 2026", "3 Jan 2026"]),
    ],
)
def test_a_column_of_another_type_is_read_as_the_model_knew_it(learnt, new):
    assert says(model_of(learnt), pa.table({"x": new})) == "pq"


def test_a_file_meets_values_that_had_blanks_in_training():
    assert says(model_of([" a", " b", " c"]), file_of("x,n", " a,1", " b,1")) == "pq"


def test_dates_are_read_whatever_their_column_is_called():
    source = file_of("order_num,n", "2026-01-02,1", "2026-01-03,1")
    assert says(model_of(DAYS, "order_num"), source) == "pq"
    assert says(model_of(DAYS, "order_num"), source, keep_text="order_num") == "pq"


def test_a_value_in_another_spelling_is_asked_about_unless_both_occur():
    run, lower = model_of(["Basic", "Pro", "Max"]), pa.table({"x": ["basic", "Pro"]})
    assert says(run, pa.table({"x": ["basic", "Basic"]})) == "rp"
    with pytest.raises(ruleduck.InputError, match=r'"basic" and never "Basic".*--ignore-case'):
        says(run, lower)
    assert says(run, lower, ignore_case=True) == "pq"
    assert says(run, lower, keep_text="x") == "rq"


def test_a_file_of_one_column_has_its_header_found():
    assert says(model_of([1, 2]), file_of("x", "1", "2")) == "pq"


def test_one_of_several_files_that_lacks_a_column_is_named():
    files = [file_of("x,n", "1,1"), file_of("z,n", "1,1", name="other.csv")]
    with pytest.raises(ruleduck.InputError, match=r'"other\.csv" has no column "x"'):
        says(model_of([1, 2]), files)


def test_a_cell_that_is_no_flag_is_named():
    with pytest.raises(ruleduck.InputError, match=r'column "x" .* "maybe", which is not true or'):
        says(model_of([True, False]), file_of("x,n", "maybe,1"))


def test_an_id_with_letters_is_unseen_where_all_were_numbers():
    assert says(model_of([10, 20, 30], "zip"), file_of("zip,n", "10,1", "20,1", "AB1,1")) == "pqr"

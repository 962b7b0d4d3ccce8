import pytest
from shorthand import saved

import ruleduck

SALES = "invoice,sku,Description,Qty\n1,7,tea,2\n1,8,jam,1\n2,7,tea,-2\n"


def test_a_first_look_points_to_names_and_returns():
    said = " ".join(ruleduck.profile(saved("s.csv", SALES)).notices)
    assert '--label "Description"' in said
    assert '--quantity "Qty"' in said


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (SALES, {"label": "Description", "quantity": "Qty"}),
        (SALES.replace("-", ""), {"item": "sku"}),
    ],
)
def test_there_is_no_hint_where_there_is_no_need(content, options):
    assert "give --" not in " ".join(ruleduck.mine(saved("s.csv", content), **options).notices)


@pytest.mark.parametrize("twin", ["baker’s", "ｂａｋｅｒ's"])
def test_items_that_look_alike_are_reported(twin):
    run = ruleduck.mine([["baker's"], [twin]], min_count=1, ignore_case=True)
    assert any("look alike" in notice and twin in notice for notice in run.notices)

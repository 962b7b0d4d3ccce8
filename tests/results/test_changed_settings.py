"""What a change of settings explains is put down to it, and the rest is still reported."""

from datetime import date
from pathlib import Path

import pyarrow as pa
import pytest
from nights import query, sales

import ruleduck

STORE = "shop.duckdb"
LONG = "wvklmn"
STEADY = f"ab*30 ax*30 cd*30 {LONG}*4"


def shop(*days):
    """Each `r` is returned at once, and each item has a name, a code and an aisle."""
    rows = [
        row
        | {
            "name": f"Fine {row['sku']}",
            "code": f"#{row['sku']}",
            "aisle": "dry" if row["sku"] in "abx" else "wet",
            "units": -1 if row["sku"] == "r" else 1,
            "till": row["invoice"] % 2,
        }
        for row in sales(*days).to_pylist()
    ]
    return pa.Table.from_pylist(rows)


def two_nights(days, before, after):
    usual = {"basket": "invoice", "item": "sku", "time": "sold", "window": "1d", "plain": True}
    usual |= {"store": STORE, "job": "j", "min_count": 3, "min_confidence": 0.4, "max_size": 2}
    for day, settings in enumerate((before, after), len(days) - 1):
        ruleduck.mine(shop(*days), as_of=date(2026, 3, day), **usual | settings)
    return ruleduck.open_store(STORE).changes()


def moves(rows, *columns):
    return {row["item"]: tuple(row[name] for name in columns) for row in rows}


@pytest.mark.parametrize(
    ("both", "added", "setting", "lost"),
    [
        ({}, {"exclude": "x"}, "exclude", "x"),
        ({"label": "name"}, {"exclude": "*ine x"}, "exclude", "x"),
        ({"exclude": "Fine x"}, {"label": "name"}, "label", "x"),
        ({}, {"include": list("abcdrz" + LONG)}, "include", "x"),
        ({}, {"max_basket_size": 3}, "max_basket_size", LONG),
        ({}, {"quantity": "units"}, "quantity", "r"),
        ({}, {"plain": False}, "quantity", "r"),
        ({}, {"ignore_case": True}, "ignore_case", "A"),
    ],
)
def test_the_setting_is_named_and_a_real_stop_is_still_reported(both, added, setting, lost):
    extra = {"quantity": " cr*5", "ignore_case": " Ab*5"}.get(setting, "")
    changes = two_nights([f"{STEADY}{extra} dz*90", STEADY + extra], both, both | added)
    assert moves(changes.items, "change") == {"z": ("stopped",)}
    assert moves(changes.affected, "change", "setting") == dict.fromkeys(lost, ("removed", setting))

    rules = [row for row in changes.crossings if set(row["items"]) & set(lost)]
    found = {(row["crossed"], row["setting"], row["count"], row["confidence"]) for row in rules}
    assert found == {("other", setting, None, None)}
    real = "SELECT crossed, setting, count FROM ruleduck.rule_changes WHERE antecedent = ['z']"
    assert query(real) == [("support", None, 0)]
    assert not any(set(row["items"]) & set(lost) for row in changes.shifts)

    backwards = ruleduck.open_store(STORE).changes(1, against=2)
    assert moves(backwards.items, "change") == {"z": ("started",)}
    assert moves(backwards.affected, "change", "setting") == dict.fromkeys(lost, ("added", setting))


@pytest.mark.parametrize(
    ("added", "setting"),
    [
        ({"item": "code"}, "item"),
        ({"hierarchy": "aisle"}, "hierarchy"),
        ({"hierarchy": "aisle", "level": "aisle"}, "level"),
        ({"where": "sku <> 'x'"}, "where"),
        ({"by": "till"}, "by"),
        ({"basket": ["till", "sold"]}, "basket"),
        ({"min_count": 20}, "min_count"),
        ({"min_confidence": 0.9}, "min_confidence"),
        ({"consequent": "b"}, "consequent"),
    ],
)
def test_with_the_same_sales_every_difference_is_the_settings(added, setting):
    changes = two_nights([STEADY + " bc*50"] * 2, {}, added)
    assert (list(changes.items), list(changes.shifts)) == ([], [])
    assert {row["setting"] for row in changes.crossings} == {setting}
    assert not any(row["confidence"] == 0 for row in changes.crossings)


def test_an_item_that_goes_quiet_is_reported_under_a_new_filter():
    days = ["a*9 x*9 z*9", *["a*9 x*9"] * 4]
    changes = two_nights(days, {"window": "30d"}, {"window": "30d", "where": "sku <> 'x'"})
    assert moves(changes.affected, "setting") == {"x": ("where",)}
    assert list(changes.items) == []

    days = [*["a*9 x*9 z*9"] * 4, "a*18 x*9", "a*18 x*9"]
    options = {"window": "30d", "store": "other.duckdb"}
    two_nights(days, options, options | {"where": "sku <> 'x'"})
    assert moves(ruleduck.open_store("other.duckdb").changes().items, "detail") == {"z": ("quiet",)}


def test_a_longer_window_does_not_start_an_old_item():
    changes = two_nights(["ab*4 o*4", "ab*4", "ab*4"], {}, {"window": "3d"})
    assert (list(changes.items), moves(changes.affected, "setting")) == ([], {"o": ("window",)})


def test_a_new_commonest_spelling_is_no_new_item():
    merging = {"ignore_case": True}
    changes = two_nights(["ab*9 Ab*5", "ab*5 Ab*9"], merging, merging)
    assert (list(changes.items), list(changes.shifts)) == ([], [])


def test_the_command_and_the_report_name_the_setting(cli):
    two_nights([STEADY] * 2, {}, {"exclude": "x"})
    shown = cli("changes", STORE).out
    assert "removed  x      --exclude" in shown
    assert "2 dropped rules: 2 by --exclude" in shown
    assert "→ 0" not in shown

    assert cli("report", STORE, "-o", "page.html").code == 0
    page = Path("page.html").read_text(encoding="utf-8")
    assert page.count("removed by <code>--exclude</code>") == 2
    assert "Stopped selling" not in page


def test_shifts_are_not_tested_across_another_filter(cli):
    two_nights([STEADY] * 2, {}, {"where": "sku <> 'x'"})
    assert "Not tested: the two runs differ in --where" in cli("changes", STORE).out

import json
import random
from datetime import date

import duckdb
import pyarrow as pa
import pytest
from nights import query, sales, save_shop
from planted import lines, plant, unrelated
from scipy.stats import chi2_contingency
from shorthand import baskets

import ruleduck
from ruleduck.history import recounting


def nights(days, as_of, **options):
    save_shop(sales(*days))
    settings = {"time": "sold", "window": "1d", "min_count": 3, "min_confidence": 0.5} | options
    for day in as_of:
        ruleduck.mine("shop.duckdb", as_of=date(2026, 3, day), **settings)
    return ruleduck.open_store("shop.duckdb")


def by_rule(rows, *columns):
    return {row["rule"]: tuple(row[name] for name in columns) for row in rows}


def test_a_dropped_rule_has_its_present_counts_and_the_threshold_that_it_crossed():
    changes = nights(["ab*4 cd*4 ef*3", "ab*3 a*7 cd d gh*3"], [1, 2]).changes()
    assert by_rule(
        changes.crossings, "change", "crossed", "earlier_count", "count", "confidence"
    ) == {
        "{a} => {b}": ("dropped", "confidence", 4, 3, 0.3),
        "{c} => {d}": ("dropped", "support", 4, 1, 1),
        "{d} => {c}": ("dropped", "support", 4, 1, 0.5),
        "{e} => {f}": ("dropped", "support", 3, 0, None),
        "{f} => {e}": ("dropped", "support", 3, 0, None),
        "{g} => {h}": ("new", "support", None, 3, 1),
        "{h} => {g}": ("new", "support", None, 3, 1),
    }
    assert sorted(row["n_rules"] for row in changes.collapsed) == [1, 2, 2, 2]
    assert sorted(query("SELECT rule FROM ruleduck.rule_changes")) == sorted(
        (row["rule"],) for row in changes.crossings
    )


@pytest.mark.parametrize("options", [{}, {"by": "shop"}], ids=str)
def test_crossings_that_hold_come_before_commoner_ones_that_do_not(options):
    def mined(shop):
        table = lines(shop, shop=["N", "S"] * 2000)
        settings = {"min_count": 20, "min_confidence": 0.3, "max_size": 3, "store": "s.duckdb"}
        return ruleduck.mine(table, **settings, **options)

    runs = [
        mined(plant(unrelated(0, 4000, 12), ["gin", "tonic"], 0.02)),
        mined(plant(unrelated(1, 4000, 20), ["tea", "scone"], 0.02)),
    ]
    significant = {
        (rule["segment"], rule["rule"])
        for run in runs
        for rule in run.rules.filter(significant=True)
    }
    crossings = list(ruleduck.open_store("s.duckdb").changes().crossings)
    holding = [(row["segment"], row["rule"]) in significant for row in crossings]
    assert [row["holds"] for row in crossings] == holding == sorted(holding, reverse=True)
    assert {row["change"] for row in crossings if row["holds"]} == {"new", "dropped"}
    assert not max(crossings, key=lambda row: row["count"] or 0)["holds"]


def test_changes_agree_with_counting_by_hand():
    generator = random.Random(1)
    runs, options = [], {"by": "shop", "basket": ["till", "invoice"], "label": "name"}
    for night, shops in enumerate([["x", "X", None, "gone"], ["x", "X", None]]):
        data = {
            (shop, n % 2, n // 2): set(generator.sample("aAb,éf"[night:], generator.randint(1, 4)))
            for shop in shops
            for n in range(150)
        }
        lines = [
            {"shop": shop, "till": till, "invoice": n, "sku": item, "name": f"{item}{night}"}
            for (shop, till, n), items in data.items()
            for item in [*items, min(items)]
        ]
        thresholds = {"min_count": 12, "min_confidence": 0.4, "store": "s.duckdb", "job": "j"}
        runs.append(ruleduck.mine(pa.Table.from_pylist(lines), item="sku", **options, **thresholds))

    def count(segment, items):
        return sum(key[0] == segment and set(items) <= held for key, held in data.items())

    before, after = ({(row["segment"], row["rule_id"]) for row in run.rules} for run in runs)
    rows = list(ruleduck.open_store("s.duckdb").changes().crossings)
    for change, expected in ("new", after - before), ("dropped", before - after):
        found = [(row["segment"], row["rule_id"]) for row in rows if row["change"] == change]
        assert (set(found), len(found)) == (expected, len(expected))
        assert expected
    for row in rows:
        assert row["count"] == count(row["segment"], row["antecedent"] + row["consequent"])
        assert row["antecedent_count"] == count(row["segment"], row["antecedent"])
    with duckdb.connect("s.duckdb") as client:
        everything = "SELECT md5(c::VARCHAR) FROM ruleduck.rule_changes AS c"
        plain = sorted(client.execute(everything).fetchall())
        client.execute("SET default_collation = nocase; SET default_order = 'desc'")
        client.execute("SET integer_division = true")
        assert sorted(client.execute(everything).fetchall()) == plain


def test_only_a_significant_shift_between_separate_periods_is_reported():
    days = ["ab*90 a*10 cd*60 c*40", "ab*40 a*60 cd*52 c*48"]
    (shift,) = nights(days, [1, 2], adjust_for_size=False).changes().shifts
    assert (shift["rule"], shift["shift"], shift["confidence"]) == ("{a} => {b}", "fell", 0.4)
    assert shift["z"] ** 2 == pytest.approx(chi2_contingency([[90, 10], [40, 60]]).statistic)

    overlapping = nights(days, [1, 2], window="2d", job="long").changes(job="long")
    assert (overlapping.apart_run_id, list(overlapping.shifts)) == (None, [])
    assert query("SELECT count(z) FROM ruleduck.rule_changes WHERE job = 'long'") == [(0,)]


def test_shifts_are_sought_in_the_last_run_that_does_not_overlap():
    results = nights(
        ["ab*200", "ab*200", "ab a*200", "ab a*200", "ab a*200"], [2, 4, 5], window="2d"
    )
    changes = results.changes()
    assert (changes.earlier_run_id, changes.apart_run_id) == (2, 1)
    assert by_rule(changes.shifts, "shift", "count") == {"{a} => {b}": ("fell", 2)}
    assert by_rule(results.changes(1, against=3).shifts, "shift") == {"{a} => {b}": ("rose",)}


def test_an_item_is_missed_once_and_before_it_leaves_the_window():
    days = ["a*9 b*9 r", *["a*9 b*9"] * 3, "a*18", "a*18", "a*18 n*9", "a*9 b*9"]
    results = nights(days, range(5, 9), window="30d")
    found = [[tuple(row.values())[:3] for row in results.changes(n).items] for n in (2, 3, 4)]
    assert found == [
        [("stopped", "quiet", "b")],
        [("started", "new", "n")],
        [("started", "resumed", "b")],
    ]


def test_the_report_puts_health_first_and_crossings_last(cli):
    days = ["ab*4 c", "ab*4 c", "", "", "ad*4 c"]
    nights(days, [2], window="2d"), nights(days, [5], window="3d")
    shown = cli("changes", "shop.duckdb").out
    expected = [
        "Baskets: -50.0%",
        "No baskets on 2026-03-03 to 2026-03-04",
        "--window was 2d, and is now 3d",
        "stopped  b",
        "started  d",
        "shifts in confidence since run 1",
        "8 → 0",
        "2 dropped rules: 2 by support",
    ]
    assert sorted(expected, key=shown.index) == expected
    whole = json.loads(cli("changes", "shop.duckdb", "--format", "json").out)
    assert whole["health"]["run"]["missing_days"] == ["2026-03-03", "2026-03-04"]
    assert cli("changes", "shop.duckdb", "--show", "crossings", "-o", "c.csv").code == 0
    assert duckdb.sql("SELECT count(*) FROM 'c.csv'").fetchall() == [(len(whole["crossings"]),)]
    assert "no run before" in cli("changes", "shop.duckdb", "--run", 1).err


def test_a_weekly_day_of_rest_is_not_missing():
    days = ["" if n % 7 == 0 or n == 10 else "ab" for n in range(28)]
    health = nights(days, [27, 28], window="4w").changes().health["run"]
    assert (health["missing_days"], health["closed_on"]) == ([date(2026, 3, 11)], ["Sunday"])


def test_counts_that_were_not_taken_are_unknown_and_never_zero(monkeypatch, cli):
    monkeypatch.setattr(recounting, "MOST_RECOUNTED", 1)
    for job, known in ("default", 0), ("named", 1):
        for data in "ab*3 a", "ab c*3":
            run = ruleduck.mine(baskets(data), min_count=3, store="s.duckdb", job=job)
        rows = list(ruleduck.open_store("s.duckdb").changes(job=job).crossings)
        assert [row["count"] for row in rows] == [None, None]
        assert sum(row["antecedent_count"] == 1 for row in rows) == known
    assert "were recounted" in run.notices[-1]
    assert "Not known" in cli("changes", "s.duckdb", "--job", "default").out


def test_an_item_that_sold_in_one_segment_only_is_missed():
    def mined(first_store):
        data = [first_store, *["pq*40"] * 4]
        rows = [
            {"store": store, "basket": key, "item": item}
            for store, text in enumerate(data)
            for key, basket in enumerate(baskets(text))
            for item in basket
        ]
        options = {"by": "store", "min_support": 0.2, "job": "stores", "store": "s.duckdb"}
        ruleduck.mine(pa.Table.from_pylist(rows), **options)

    mined("yz*30 pq*10"), mined("pq*40")
    assert {row["item"] for row in ruleduck.open_store("s.duckdb").changes().items} == {"y", "z"}


def test_a_rule_that_a_constraint_kept_out_has_not_crossed_the_support():
    for options in ({"containing": "a"}, {}):
        ruleduck.mine(baskets("ab*9 cd*9"), min_count=2, store="shop.duckdb", **options)
    assert query("SELECT DISTINCT change, crossed FROM ruleduck.rule_changes") == [("new", "other")]

import csv
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import duckdb
import fastexcel
import pyarrow as pa
import pytest
from shorthand import HARDWARE, saved

import ruleduck
from ruleduck.export import workbooks

AWKWARD = ["=1+1", "+SUM(A1)", "-x", "@cmd", "007", "<r><t>x</t></r>", 'a "b" & <c>', "http://é"]


def results(data=HARDWARE, **options):
    ruleduck.mine(data, store="s.duckdb", **{"min_count": 2} | options)
    return ruleduck.open_store("s.duckdb")


@pytest.mark.parametrize("format", ["parquet", "csv", "jsonl", "xlsx", "pmml"])
def test_only_our_own_untouched_export_is_replaced(format):
    path, store = saved(f"rules.{format}", "theirs"), results()
    with pytest.raises(ruleduck.InputError, match="--replace"):
        store.export(path)
    assert path.read_text() == "theirs"
    path.chmod(0o640)
    assert store.export(path, replace=True).status == "written"
    assert store.export(path).status == "unchanged"
    first = path.read_bytes()
    assert results(min_count=3).export(path).run_id == 2
    assert (path.read_bytes() != first, path.stat().st_mode & 0o777) == (True, 0o640)
    path.write_bytes(path.read_bytes() + b"my notes")
    with pytest.raises(ruleduck.InputError, match="edited since"):
        store.export(path)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["s.duckdb", "--format", "csv", "--replace"], "will not be overwritten"),
        ([".", "--format", "csv", "--replace"], "not a plain file"),
        (["rules.doc"], "cannot tell a format"),
        (["rules.csv", "--schema", "x"], "does not apply"),
        (["rules.csv", "--job", "typo"], "no job"),
    ],
)
def test_a_bad_target_is_refused(cli, arguments, message):
    results()
    outcome = cli("export", "s.duckdb", *arguments)
    assert (outcome.code, message in outcome.err) == (2, True)


def test_rows_point_to_export_for_a_workbook():
    with pytest.raises(ruleduck.InputError, match="`ruleduck export` writes xlsx"):
        results().run().rules.write("rules.xlsx")


def test_filters_and_views_choose_the_rows(cli):
    rules = results().run().rules.filter(min_confidence=0.7)
    for view in ("rules", "rule_items", "itemsets"):
        cli("export", "s.duckdb", f"{view}.parquet", "--view", view, "--min-confidence", 0.7)
    assert duckdb.sql("FROM 'rules.parquet'").to_arrow_table().to_pylist() == list(rules)
    n_items = sum(len(row["antecedent"] + row["consequent"]) for row in rules)
    assert len(duckdb.sql("FROM 'rule_items.parquet'")) == n_items
    assert len(duckdb.sql("FROM 'itemsets.parquet'")) == results().run().n_itemsets


def test_items_stay_text_in_a_spreadsheet():
    store = results([AWKWARD], min_count=1, max_size=2, job="=job")
    store.export("items.xlsx", view="rule_items"), store.export("items.csv", view="rule_items")
    sheet = fastexcel.read_excel("items.xlsx").load_sheet("rule_items").to_arrow()
    assert set(sheet["item"].to_pylist()) == set(AWKWARD)
    with zipfile.ZipFile("items.xlsx") as book:
        assert not any(b"<f>" in book.read(name) for name in book.namelist())
    with Path("items.csv").open(encoding="utf-8") as file:
        assert not [cell for row in csv.reader(file) for cell in row if cell[:1] in tuple("=+-@")]


def test_a_workbook_has_numbers_and_is_refused_rather_than_cut(monkeypatch):
    store = results()
    store.export("rules.xlsx")
    book = fastexcel.read_excel(Path("rules.xlsx").read_bytes())
    assert book.sheet_names == ["rules", "itemsets", "run"]
    lifts = store.run().rules.to_arrow()["lift"].to_pylist()
    assert book.load_sheet("rules").to_arrow()["lift"].to_pylist() == pytest.approx(lifts)
    monkeypatch.setattr(workbooks, "MOST_ROWS", 3)
    with pytest.raises(ruleduck.LimitError, match="a sheet holds 3 rows"):
        store.export("more.xlsx")
    assert not Path("more.xlsx").exists()


def test_pmml_has_a_model_for_each_segment_with_its_rules():
    lines = [
        {"shop": shop, "invoice": n, "sku": item}
        for shop in "xy"
        for n in range(3)
        for item in AWKWARD[4 + n :]
    ]
    store = results(pa.Table.from_pylist(lines), by="shop")
    store.export("rules.pmml")
    found = set()
    for model in ElementTree.parse("rules.pmml").findall("{*}AssociationModel"):
        items = {item.get("id"): item.get("value") for item in model.findall("{*}Item")}
        sides = {
            side.get("id"): tuple(items[each.get("itemRef")] for each in side)
            for side in model.findall("{*}Itemset")
        }
        rules = [rule.attrib for rule in model.findall("{*}AssociationRule")]
        sizes = [int(model.get(f"numberOf{what}")) for what in ("Items", "Itemsets", "Rules")]
        assert sizes == [len(items), len(sides), len(rules)]
        found |= {
            (
                model.get("modelName"),
                sides[r["antecedent"]],
                sides[r["consequent"]],
                float(r["lift"]),
            )
            for r in rules
        }
    assert len(found) == 24
    assert found == {
        (f"default: {r['segment']}", tuple(r["antecedent"]), tuple(r["consequent"]), r["lift"])
        for r in store.run().rules
    }


@pytest.mark.parametrize("target", ["x.csv", "x.xlsx", "x.pmml", "sqlite:///x.db"])
def test_a_run_with_no_rules_is_exported_too(target):
    assert results(min_count=99).export(target).status == "written"
    assert Path(target.rpartition("/")[2]).stat().st_size


def test_pmml_has_what_arules_needs_to_read_it(caplog):
    """It takes the items' attributes for a matrix, needs an item, and reads only one model."""
    names = {"a": "apple", "b": "b"}
    lines = [
        {"invoice": n, "shop": n, "sku": sku, "name": names[sku]} for n in (1, 2) for sku in names
    ]
    store = results(lines, label="name")
    store.export("rules.pmml")
    store.export("none.pmml", min_lift=9)
    for file, n_rules in ("rules.pmml", 2), ("none.pmml", 0):
        model = ElementTree.parse(file).find("{*}AssociationModel")
        items = {each.get("value"): each.get("mappedValue") for each in model.findall("{*}Item")}
        assert (items, len(model.findall("{*}AssociationRule"))) == (names, n_rules)
        assert len(model.findall("{*}Itemset")) == int(model.get("numberOfItemsets")) == 2
    assert "--segment" not in caplog.text
    results(lines, by="shop").export("segments.pmml")
    assert "as arules does, give --segment" in caplog.text

import random

import pyarrow as pa
import pytest
from oracle import proper_subsets
from shops import as_lines, holding, random_baskets, thin_out
from shorthand import HARDWARE, baskets

import ruleduck
from ruleduck.settings.filters import RULE_MEASURES


@pytest.mark.parametrize("seed", range(4))
def test_any_rule_is_explained_with_true_counts(seed):
    shops = {"x": random_baskets(seed), "y": random_baskets(seed + 9)}
    run = ruleduck.mine(as_lines(shops), by="store", min_count=4, min_confidence=0.3)
    if seed % 2:
        thin_out(run)
    shop, chance = shops["y"], random.Random(seed)
    stored = {
        (tuple(row["antecedent"]), tuple(row["consequent"])): row
        for row in run.rules.filter(segment="y")
    }
    items = chance.sample(sorted({item for basket in shop for item in basket}), 4)
    unusual = tuple(sorted(items[:3])), (items[3],)
    for left, right in [*chance.sample(sorted(stored), 2), unusual]:
        found = run.explain(antecedent=left, consequent=right, segment="y", limit=3)
        cells = [(set(left) <= set(basket), set(right) <= set(basket)) for basket in shop]
        order = (True, True), (True, False), (False, True), (False, False)
        assert list(found.table.values()) == list(map(cells.count, order))
        general = {
            tuple(row["antecedent"]): (row["count"], row["antecedent_count"])
            for row in found.general_rules
        }
        assert general == {
            part: (holding(shop, part + right), holding(shop, part))
            for part in proper_subsets(left)
        }
        holders = [basket for basket in shop if set(left + right) <= set(basket)]
        assert [row["items"] for row in found.baskets] == holders[:3]
        assert found.is_stored == ((left, right) in stored)
        if found.is_stored:
            assert all(found.measures[name] == stored[left, right][name] for name in RULE_MEASURES)


def test_a_rule_goes_by_its_text_its_id_or_its_labels():
    lines = pa.table({"basket": [1, 1, 2], "sku": [7, 8, 7], "name": ["a, b", "nails", "a, b"]})
    run = ruleduck.mine(lines, item="sku", label="name", min_count=1, min_confidence=1)
    (rule,) = run.rules
    found = run.explain("{nails} => {a, b}")
    assert (found.antecedent, found.consequent, found.rule) == (["8"], ["7"], rule["rule"])
    assert (
        found == run.explain(rule["rule_id"][:8]) == run.explain(antecedent="nails", consequent=7)
    )


def test_an_explanation_has_evidence_and_labels_and_reads_the_source_once(caplog):
    lines = {"basket": [1, 1, 1, 2, 2, 2], "sku": list("pqrpqx"), "name": list("ZYXZYW")}
    lines |= {"paid": [1, 2, 4, 8, 16, 32], "who": list("aaabbb")}
    roles = {"item": "sku", "label": "name", "revenue": "paid", "customer": "who"}
    run = ruleduck.mine(pa.table(lines), **roles, exclude="x", min_count=2)
    found = run.explain("{Z} => {Y}", limit=1)
    assert (found.measures["revenue"], found.measures["customers"]) == (27, 2)
    assert found.baskets == [{"basket": 1, "items": list("pqr"), "labels": list("ZYX")}]
    caplog.clear()
    unstored = run.explain(antecedent="r", consequent="p")
    assert unstored.counted_from == "source" and "revenue" not in unstored.measures
    assert caplog.text.count("Left out") == 1


def test_a_stored_rule_is_explained_when_its_source_is_gone():
    run = ruleduck.mine(iter(HARDWARE), min_count=3)
    found = run.explain("{nails} => {hammer}")
    assert (found.measures["confidence"], found.counted_from, found.baskets) == (0.6, "run", [])
    assert "cannot be read again" in found.notices[0]
    with pytest.raises(ruleduck.InputError, match=r"no count of .* give --source"):
        run.explain(antecedent="paint", consequent="hammer")
    assert run.explain(antecedent="paint", consequent="hammer", source=HARDWARE).table["both"] == 2


def test_a_long_antecedent_lists_only_its_largest_and_smallest_subsets():
    run = ruleduck.mine(baskets("abcdefghijklmnopqrstuz*2 y"), min_count=1, max_size=2)
    found = run.explain(antecedent=list("abcdefghijklmnopqrstu"), consequent="z")
    assert (len(found.general_rules), found.measures["improvement"]) == (43, None)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "give either a rule"),
        ({"antecedent": "nails"}, "give either a rule"),
        ({"rule": "{glue} => {nails}"}, "has no rule"),
        ({"antecedent": "nail", "consequent": "hammer"}, 'did you mean "nails"'),
        ({"antecedent": "nails", "consequent": "nails"}, "both sides"),
        ({"rule": "{nails} => {hammer}", "segment": "x"}, "not mined with --by"),
    ],
)
def test_a_rule_that_cannot_be_is_refused(options, message):
    with pytest.raises(ruleduck.InputError, match=message):
        ruleduck.mine(HARDWARE, min_count=3).explain(**options)


def test_a_rare_item_goes_by_its_label_too():
    names = {"1": "Gin", "2": "Tonic", "3": "Quince"}
    pairs = enumerate(["12", "12", "12", "32"])
    rows = [{"b": n, "i": item, "n": names[item]} for n, items in pairs for item in items]
    run = ruleduck.mine(pa.Table.from_pylist(rows), basket="b", item="i", label="n", min_count=2)
    found = run.explain(antecedent="Quince", consequent="Tonic")
    assert (found.rule, found.antecedent, found.table["both"]) == ("{Quince} => {Tonic}", ["3"], 1)

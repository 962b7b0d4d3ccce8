"""Rules can be filtered by the categories of their items, and `--best` then chooses."""

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from planted import lines, plant, unrelated

import ruleduck
from ruleduck import InputError

AISLES = {f"i{number}": ["Dairy", "Drinks", "Soft=ware", None][number % 4] for number in range(30)}
PRODUCTS = pa.table(
    {
        "item": list(AISLES),
        "category": list(AISLES.values()),
        "brand": ["own" if number < 15 else "other" for number in range(30)],
    }
)


@pytest.fixture(scope="module")
def sales():
    shop = unrelated(0, 6000, 30)
    for seed, (pair, share) in enumerate([((20, 24), 0.08), ((21, 25), 0.07), ((17, 28), 0.04)]):
        plant(shop, [f"i{number}" for number in pair], share, seed)
    return lines(shop)


@pytest.fixture(scope="module")
def run(sales):
    return ruleduck.mine(sales, products=PRODUCTS, min_count=60, min_confidence=0.1)


def ids(rules):
    return {rule["rule_id"] for rule in rules}


def aisles(items):
    return {AISLES[item] for item in items}


def test_across_keeps_the_rules_whose_sides_share_no_value(run):
    def is_across(rule):
        left, right = aisles(rule["antecedent"]), aisles(rule["consequent"])
        return None not in left | right and left.isdisjoint(right)

    found = run.rules.filter(across="Category")
    assert ids(found) == ids(filter(is_across, run.rules))
    assert 0 < len(found) == len(ids(found)) < run.n_rules


@pytest.mark.parametrize(
    ("given", "allowed"),
    [
        ("Drinks", {"Drinks"}),
        ("drinks", {"Drinks"}),
        ("category=Drinks", {"Drinks"}),
        ("Soft=ware", {"Soft=ware"}),
        ("D*", {"Dairy", "Drinks"}),
        (["Dairy", "Drinks"], {"Dairy", "Drinks"}),
    ],
)
@pytest.mark.parametrize("side", ["antecedent", "consequent"])
def test_a_side_must_lie_in_the_categories_given(run, side, given, allowed):
    expected = ids(rule for rule in run.rules if aisles(rule[side]) <= allowed)
    assert ids(run.rules.filter(**{f"{side}_in": given})) == expected != set()


def test_a_second_filter_narrows_the_first(run):
    found = run.rules.filter(antecedent_in="Drinks").filter(antecedent_in="brand=own")
    items = {item for rule in found for item in rule["antecedent"]}
    assert items == {"i1", "i5", "i9", "i13"}


def test_best_chooses_among_what_the_categories_leave(run):
    for options in ({"across": "category"}, {"antecedent_in": "Drinks", "consequent_in": "Dairy"}):
        (rule,) = run.rules.filter(best=True, **options)
        assert {*rule["antecedent"], *rule["consequent"]} == {"i17", "i28"}


def test_the_levels_of_a_hierarchy_in_the_lines_are_categories_too(sales, run):
    joined = sales.join(PRODUCTS, "item")
    own = ruleduck.mine(joined, hierarchy="category", min_count=60, min_confidence=0.1, max_size=2)
    found = own.rules.filter(antecedent_in="Drinks", consequent_in="Dairy")
    assert ids(found) > ids(
        run.rules.filter(antecedent_in="Drinks", consequent_in="Dairy", max_size=2)
    )
    assert "{Drinks} => {Dairy}" in [rule["rule"] for rule in found]


def test_a_slip_gets_a_suggestion(run, sales):
    assert "give it to --antecedent-in" in run.rules.filter(containing="Drinks").notices[0]
    assert run.rules.filter(antecedent_in="Drniks").notices == [
        'Run 1 has nothing in "Drniks"; did you mean "Drinks"?'
    ]
    with pytest.raises(InputError, match='did you mean "category"'):
        len(run.rules.filter(across="catgory"))
    with pytest.raises(InputError, match="mine with --products or --hierarchy"):
        len(ruleduck.mine(sales, min_count=600).rules.filter(consequent_in="Dairy"))


def test_the_first_screen_gives_links_across_categories_a_part_of_their_own(cli, sales):
    pq.write_table(sales, "sales.parquet")
    pq.write_table(PRODUCTS, "products.parquet")
    outcome = cli("mine", "sales.parquet", "--products", "products.parquet", "--plain")
    rows = [set(line.split()[:2]) for line in outcome.out.splitlines()]
    heading = {"baskets", "with"}
    assert rows == [heading, {"i20", "i24"}, {"i21", "i25"}, heading, {"i17", "i28"}]
    assert "Links from one category to another" in outcome.err


def test_a_department_that_is_in_most_baskets_does_not_lead():
    shop = [["a1", "pen"], ["a2", "pen"], ["a3", "pen"], ["a4", "pen"]] * 500
    shop += [["a1", "a2"], ["a3", "a4"], ["cup", "mop"], ["cup", "hat"], ["mop", "hat"]] * 300
    shop += [["gin", "lime"]] * 30
    products = pa.table({"item": ["a1", "a2", "a3", "a4"], "department": ["food"] * 4})
    options = {"products": products, "hierarchy": "department", "min_confidence": 0.9}
    run = ruleduck.mine(shop + [[f"x{n}", f"y{n}"] for n in range(900)], min_count=5, **options)
    surest = [rule["rule"] for rule in run.rules.filter(sort="adjusted_p_value")]
    assert surest[0] == "{pen} => {food}"
    assert [rule["rule"] for rule in run.first_screen()][-1] == "{pen} => {food}"
    assert run.first_screen()[0]["consequent"] != ["food"]

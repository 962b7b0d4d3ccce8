import duckdb
import oracle
import pyarrow as pa
import pytest
from shorthand import random_baskets, saved

import ruleduck

SALES = "basket,item,aisle\n1,cola,drinks\n1,tonic,drinks\n2,cola,drinks\n2,rye,bread\n"
PRODUCTS = {"item": ["cola", "tonic", "rye"], "aisle": ["drinks", "drinks", "bread"]}


def counts(run):
    return {" + ".join(row["items"]): row["count"] for row in run.itemsets}


@pytest.mark.parametrize("products", ["columns", "file", "table", "frame", "lists"])
def test_a_group_counts_once_in_a_basket(products):
    source, options = saved("sales.csv", SALES), {}
    if products == "file":
        options = {
            "products": saved("range.csv", "sku;Aisle\ncola ;drinks\ntonic;drinks\nrye;bread")
        }
    elif products == "table":
        source, options = "shop.duckdb", {"table": "sales", "products": "products"}
        with duckdb.connect(source) as connection:
            connection.execute("CREATE TABLE sales AS SELECT basket, item FROM 'sales.csv'")
            connection.execute("CREATE TABLE products AS SELECT item, aisle FROM 'sales.csv'")
    elif products != "columns":
        options = {"products": pa.table(PRODUCTS)}
        source = [["cola", "tonic"], ["cola", "rye"]] if products == "lists" else source
    run = ruleduck.mine(source, hierarchy="aisle", level="aisle", min_count=1, **options)
    assert counts(run) == {"drinks": 2, "bread": 1, "bread + drinks": 1}
    assert run.n_rows == 4


PATHS = {item: (f"D{ord(item) % 2}", f"C{ord(item) % 3}") for item in "abcdefghij"}


def family(item):
    department, category = PATHS[item]
    return [department, f"{department} > {category}", item]


@pytest.mark.parametrize("keep", ["all", "closed"])
@pytest.mark.parametrize("seed", range(3))
def test_across_levels_no_itemset_holds_an_item_with_its_ancestor(seed, keep):
    data = [basket[:3] for basket in random_baskets(seed, 30)]
    lines = [
        {"basket": key, "item": item, "dept": PATHS[item][0], "cat": PATHS[item][1]}
        for key, basket in enumerate(data)
        for item in basket
    ]
    run = ruleduck.mine(
        pa.Table.from_pylist(lines),
        hierarchy=["dept", "cat"],
        min_count=2,
        min_confidence=0.5,
        keep=keep,
    )
    extended = [[node for item in basket for node in family(item)] for basket in data if basket]
    related = [set(pair) for item in PATHS for pair in oracle.subsets(family(item), [2])]
    expected = {
        items: facts[0]
        for items, facts in oracle.itemsets_of(extended, 2).items()
        if not any(pair <= set(items) for pair in related)
    }
    if keep == "closed":
        expected = {
            items: n
            for items, n in expected.items()
            if not any(set(items) < set(other) and n == m for other, m in expected.items())
        }
    assert {tuple(row["items"]): row["count"] for row in run.itemsets} == expected
    assert oracle.stored_rules(run.rules) == {
        rule: facts
        for rule, facts in oracle.rules_of(extended, 2, 0.5).items()
        if tuple(sorted(rule[0] + rule[1])) in expected
    }
    assert run.n_rows == len(lines)


def test_groups_are_told_apart_by_their_path_and_from_items():
    file = saved(
        "sales.csv",
        "basket,item,dept,cat\n1,x,food,other\n1,y,home,other\n1,food,food,\n1,z,food > other,\n",
    )
    run = ruleduck.mine(file, hierarchy=["dept", "cat"], min_count=1, max_size=1)
    assert set(counts(run)) == {
        *("x", "y", "z", "food"),
        *("food (group)", "home", "food \\> other", "food > other", "home > other"),
    }
    assert 'Found 2 items with no "cat"' in " ".join(run.notices)


def test_groups_work_with_labels_constraints_revenue_and_baskets():
    file = saved(
        "sales.csv",
        "basket,item,name,aisle,paid\n1,1,cola,drinks,2\n1,2,gin,drinks,9\n1,3,rye,bread,1\n",
    )
    run = ruleduck.mine(
        file, item="item", label="name", hierarchy="aisle", revenue="paid", min_count=1,
        antecedent="rye", consequent="drinks",
    )  # fmt: skip
    assert [(row["rule"], row["revenue"]) for row in run.rules] == [("{rye} => {drinks}", 12)]
    assert [row["basket"] for row in run.baskets(["drinks", "3"])] == [1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"level": "shelf"}, 'no column "shelf"'),
        ({"hierarchy": "aisle", "level": "isle"}, 'did you mean "aisle"'),
        ({"hierarchy": "shelf"}, 'no column "shelf"'),
        ({"hierarchy": "aisle", "products": "absent.csv"}, "there is no file"),
        (
            {"hierarchy": "aisle", "products": pa.table({"item": ["a", "a"], "aisle": ["x", "y"]})},
            'puts "a" in more than one group',
        ),
        (
            {"hierarchy": "aisle", "products": pa.table({"p": [1], "q": [2], "aisle": ["x"]})},
            "give --product-key",
        ),
    ],
)
def test_a_hierarchy_that_cannot_be_used_is_refused(options, message):
    with pytest.raises(ruleduck.InputError, match=message):
        ruleduck.mine(saved("sales.csv", SALES), **options)


@pytest.mark.parametrize("level", [None, "aisle"])
def test_a_cart_holds_the_groups_of_its_items(level):
    sales = saved("sales.csv", SALES + "3,soap,home\n")
    run = ruleduck.mine(sales, hierarchy="aisle", level=level, min_count=1)
    offers = list(run.recommend("tonic", top=9))
    assert "drinks" not in [row["item"] for row in offers]
    assert "{drinks} => {bread}" in [row["rule"] for row in offers]

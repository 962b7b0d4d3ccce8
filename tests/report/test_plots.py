"""The plots, as Python gets them, against counts made by hand."""

import re
from itertools import combinations

import numpy as np
import pytest
from nights import sales
from shorthand import baskets, random_baskets

import ruleduck
from ruleduck import InputError
from ruleduck.report import coverage, network_layout, plotly_json


def boxes(figure):
    """Each node of a lattice, with its state."""
    tips = (each.hovertext.split("<br>") for each in figure.layout.annotations if each.hovertext)
    return {name.replace(" + ", ""): state for name, state in tips}


def trace(figure, name):
    return next(each for each in figure.data if each.name == name)


def test_the_itemset_lattice_marks_the_border_and_the_closed_and_maximal():
    run = ruleduck.mine(baskets("abc*2 ab cd*2 ad"), min_count=2)
    assert boxes(run.plots.itemset_lattice()) == {
        **dict.fromkeys(("a", "c", "d", "ab"), "closed"),
        **dict.fromkeys(("b", "ac", "bc"), "frequent"),
        **dict.fromkeys(("cd", "abc"), "maximal (and closed)"),
        **dict.fromkeys(("ad", "bd"), "not frequent"),
    }
    assert set(boxes(run.plots.itemset_lattice(["a", "d"]))) == {"a", "d", "ad"}


def test_the_rule_lattice_tells_failed_rules_from_pruned_ones():
    run = ruleduck.mine(baskets("abc*4 ab*2 c*2"), min_count=1, min_confidence=0.8)
    assert boxes(run.plots.rule_lattice(list("abc"))) == {
        **{"bc → a": "holds", "ac → b": "holds", "ab → c": "failed"},
        **{"c → ab": "failed", "b → ac": "pruned", "a → bc": "pruned"},
    }


@pytest.mark.parametrize("seed", range(3))
def test_the_rules_that_hold_in_a_lattice_are_those_that_were_stored(seed):
    options = {"min_count": 2, "min_confidence": 0.5, "min_lift": 1.05, "max_consequent": 2}
    run = ruleduck.mine(random_baskets(seed, 40), **options)
    rules = [(rule["antecedent"], rule["consequent"]) for rule in run.rules.filter(max_size=4)]
    items = max((sorted(left + right) for left, right in rules), key=len)
    holding = {
        rule for rule, state in boxes(run.plots.rule_lattice(items)).items() if state == "holds"
    }
    assert holding == {f"{''.join(a)} → {''.join(b)}" for a, b in rules if sorted(a + b) == items}


def test_the_pair_plots_have_the_pairs_measures():
    run = ruleduck.mine(baskets("ab*30 a*10 b*20 ac*5 cd*35"), min_count=2, min_confidence=0.7)
    bars = run.plots.goes_with("b")
    assert (bars.layout.yaxis.ticktext, bars.data[0].x, bars.data[1].x) == (("a",), (0.6,), (0.45,))

    matrix = run.plots.matrix()
    a, b, c, d = map([name[0] for name in matrix.layout.yaxis.ticktext].index, "abcd")
    lifts, texts = matrix.data
    assert 2 ** lifts.z[a][b] == pytest.approx(30 * 100 / 45 / 50, rel=0.01)
    assert lifts.z[a][c] < 0 and lifts.z[a][d] is None
    shares = dict(zip(zip(texts.y, texts.x, strict=True), texts.text, strict=True))
    assert (shares[a, b], shares[b, a], shares[d, c]) == ("67%", "60%", "100%")

    assert {each.text for each in run.plots.network().layout.annotations} == {"c<br>d"}

    dots = run.plots.scatter().data[0]
    assert sorted(zip(dots.x, dots.y, strict=True)) == [(0.35, 0.875), (0.35, 1)]


def test_the_network_has_the_ranges_as_families_and_the_links_between_them(gifts):
    web = gifts.plots.network()
    at = {(each.x, each.y): each.text for each in web.layout.annotations}
    kinds = ("LUNCH", "JUMBO BAG WOODLAND", "REGENCY", "flour", "sausage", "@home")
    assert [sum(kind in text for text in at.values()) for kind in kinds[::2]] == [1, 1, 1]
    assert len(at) == len(kinds)
    ends = [at[line.x[0], line.y[0]] + at[line.x[-1], line.y[-1]] for line in web.data]
    assert sorted(("LUNCH" in each, "flour" in each) for each in ends) == [
        (False, True),
        (True, False),
    ]


def test_a_longer_finding_makes_a_family_though_one_of_its_pairs_has_no_rule():
    shop = baskets("abc*100 a*20 b*300 c*300 ab*20 ac*20 12*3000")
    run = ruleduck.mine(shop, min_count=5, min_confidence=0.5)
    assert not len(run.rules.filter(containing=["b", "c"], max_size=2))
    assert "a<br>b<br>c" in [each.text for each in run.plots.network().layout.annotations]


def test_of_many_families_those_with_links_are_shown_though_they_weigh_less():
    flavours = [[f"{n} plain", f"{n} salted"] for n in range(20) for _ in range(60)]
    run = ruleduck.mine(flavours + baskets("ab*30 cd*30 bc*12"), min_count=5, max_size=2)
    web = run.plots.network()
    texts = [each.text for each in web.layout.annotations]
    assert (len(texts), len(web.data)) == (14, 1)
    assert {"a<br>b", "c<br>d"} < set(texts)


def test_a_link_that_would_pass_behind_a_card_is_not_drawn():
    everyone = np.array(list(combinations(range(7), 2)))
    places, is_clear = network_layout.places_of(everyone, n_columns=4)
    for (one, other), clear in zip(places[everyone], is_clear, strict=True):
        if one[1] == other[1]:
            between = [x for x, y in places if y == one[1] and (x - one[0]) * (x - other[0]) < 0]
            assert clear == (not between)
    assert not is_clear.all()


def test_the_network_lays_triangles_out_with_short_links():
    cells = np.array([(x + y % 2 / 2, y) for y in range(5) for x in range(5)], float)
    ends = np.array([pair for n in range(4) for pair in combinations((n, n + 4, n + 8), 2)])
    places = cells[network_layout.arrange(cells, ends)]
    assert np.abs(places[ends[:, 0]] - places[ends[:, 1]]).max() == 1


def test_history_leaves_a_gap_where_a_count_is_not_known():
    table = sales("c*9", "ab*6 a*2 c*9", "ab a*3 c*9", "ab*5 a*5 c*9")
    options = {"time": "sold", "window": "1d", "min_count": 3, "min_confidence": 0.5}
    for day in range(1, 5):
        run = ruleduck.mine(table, as_of=f"2026-03-0{day}", store="s.duckdb", **options)
    line = trace(run.plots.history("a", "b"), "how often it held")
    assert (line.x[0], line.y) == ("2026-03-01", (None, 0.75, 0.25, 0.5))


def test_segments_and_plots_of_one_segment(demo):
    run = ruleduck.mine(demo.store, by="store", min_support=0.02, store="s.duckdb")
    figure = run.plots.segments()
    rule, segment = figure.layout.yaxis.ticktext[0], figure.layout.xaxis.ticktext[0]
    left, right = (side.split(" + ") for side in rule.split(" → "))
    (cell,) = [
        row
        for row in run.rule_segments
        if (row["antecedent"], row["consequent"], row["segment"]) == (left, right, segment)
    ]
    assert figure.data[0].z[0][0] == cell["confidence"]
    dots = run.plots.scatter(segment=segment).data[0]
    assert len(dots.x) == len(run.rules.filter(segment=segment))


def test_a_plot_that_cannot_be_drawn_says_why(demo, churn):
    with pytest.raises(InputError, match='no item "ginn"; did you mean "gin"'):
        demo.plots.goes_with("ginn")
    with pytest.raises(InputError, match="takes 1 to 8 items"):
        demo.plots.itemset_lattice()
    with pytest.raises(InputError, match="not a frequent itemset"):
        demo.plots.rule_lattice(["gin", "nappies"])
    with pytest.raises(InputError, match="mine with --by"):
        demo.plots.segments()
    with pytest.raises(InputError, match="only some of its frequent itemsets"):
        ruleduck.mine(baskets("ab*3"), keep="closed").plots.itemset_lattice()
    with pytest.raises(InputError, match='no class "maybe"'):
        ruleduck.learn(churn, target="left").plots.coverage("maybe")
    with pytest.raises(InputError, match="--g is"):
        ruleduck.subgroups(churn, target="left").plots.coverage(g=-1)
    empty = ruleduck.mine(baskets("a b"), min_count=1).plots.network()
    assert "nothing to show" in empty.layout.annotations[0].text


def test_a_lists_path_and_hull(churn):
    run = ruleduck.learn(churn, target="left")
    figure = run.plots.coverage("yes")
    path, hull = trace(figure, "the rules in order"), trace(figure, "convex hull")
    points = [(row["fp"], row["tp"]) for row in run.coverage_points if row["class"] == "yes"]
    assert list(zip(path.x, path.y, strict=True)) == points
    assert (hull.x[-1], hull.y[-1]) == points[-1] == (140, 60)
    assert all(np.interp(fp, hull.x, hull.y) >= tp for fp, tp in points)
    assert {each.name: sum(each.x) for each in run.plots.classes().data} == {"no": 140, "yes": 60}


@pytest.mark.parametrize(
    "options",
    [{"quality": "qg", "g": 7}, *({"quality": q} for q in ("wracc", "lift", "chi-square"))],
)
def test_isometrics_are_those_of_the_quality_that_the_search_used(churn, options):
    run = ruleduck.subgroups(churn, target="left", **options)
    quality = coverage.subgroup_quality(options["quality"], 7, positives=60, negatives=140)
    rows = list(run.subgroups)
    assert [quality.of(r["tp"], r["fp"]) for r in rows] == pytest.approx(
        [r["quality"] for r in rows]
    )
    line = trace(run.plots.coverage(), f"equal {quality.name}")
    values = quality.of(np.array(line.y[10:]), np.array(line.x[10:]))
    assert len(values) and values == pytest.approx(values[-1], rel=0.02)


def test_the_isometrics_of_qg_meet_at_minus_g(churn):
    figure = ruleduck.subgroups(churn, target="left").plots.coverage(g=5)
    lines = [each for each in figure.data if each.name == "equal qg, g = 5"]
    assert [(each.x[0], each.y[0]) for each in lines] == [pytest.approx((-5, 0), abs=0.01)] * 3


def test_lift_darkens_steadily_so_that_it_needs_no_colour_vision():
    colours = plotly_json.LiftColours([1, 16])
    channels = [
        [int(each, 16) for each in re.findall("..", colours.of(n)[1:])] for n in range(1, 17)
    ]
    assert (np.diff(np.array(channels) ** 2.2 @ (0.21, 0.72, 0.07)) < 0).all()

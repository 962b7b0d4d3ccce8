"""The page as people use it. `visit` also holds every test to no error and no request."""

import pyarrow as pa
import pytest
from nights import sales
from shorthand import baskets

import ruleduck

AWKWARD = [
    "</script><script>alert(1)</script>",
    "<img src=x onerror=alert(2)>",
    '<!-- "it\'s" & <b>so</b> &amp;',
    "%{x} {{ 7 * 7 }} $a$ \\",
    "חלב טרי",
    "__proto__",
]


def column(page, place):
    return page.locator(f"#rule-table td:nth-child({place})").all_inner_texts()


def drawn(page, plot, selector):
    return page.locator(f"[data-plot={plot}] .canvas {selector}")


def test_searching_and_filtering_narrow_the_table_and_the_dots(visit, demo, demo_page):
    page = visit(demo_page)
    status = page.locator("#rule-status")
    assert status.inner_text() == f"Showing 12 of {demo.n_rules}"
    assert drawn(page, "scatter", ".point").count() == demo.n_rules

    page.get_by_label("Search").fill("TONIC")
    n_rules = len(demo.rules.filter(containing="tonic water"))
    assert status.inner_text().endswith(f"of {n_rules}")
    page.wait_for_function(
        "n => document.querySelector('[data-plot=scatter] .canvas').data[0].selectedpoints?.length === n",  # noqa: E501
        arg=n_rules,
    )
    page.select_option("[name=side]", label="also have")
    page.get_by_label("Least how often").fill("50")
    wanted = demo.rules.filter(consequent="tonic water", min_confidence=0.5)
    assert sorted(column(page, 1)) == sorted(" + ".join(rule["antecedent"]) for rule in wanted)
    assert 0 < len(wanted) < n_rules

    page.get_by_label("Search").fill("caviar")
    assert (status.inner_text(), column(page, 1)) == ("No rule of this page matches.", [])


def test_the_table_sorts_and_grows_by_keyboard(visit, demo, demo_page):
    page = visit(demo_page)
    page.get_by_role("button", name="Revenue").focus()
    revenues = sorted(rule["revenue"] for rule in demo.rules)
    for order, expected in (("descending", revenues[::-1]), ("ascending", revenues)):
        page.keyboard.press("Enter")
        assert page.get_attribute("[data-sort=revenue]", "aria-sort") == order
        assert column(page, 9) == [f"{each:,.2f}" for each in expected[:12]]
    page.keyboard.press("Tab")
    page.keyboard.press("Tab")
    page.keyboard.press("Space")
    assert len(column(page, 9)) == 112


def test_an_item_is_picked_from_the_list_by_search_or_in_the_network(visit, demo, demo_page):
    page = visit(demo_page)
    first, status = page.locator("#companions tr").first, page.locator("#item-status")
    page.select_option("#item", label="gin")
    assert status.inner_text() == "gin is in 602 baskets."
    assert first.inner_text().split() == ["tonic", "water", "51%", "3.6%", "14.5×", "310", "32"]

    first.get_by_role("button").press("Enter")
    assert status.inner_text().startswith("tonic water is in")
    page.get_by_label("Find an item").fill("wipes")
    assert first.inner_text().startswith("nappies")
    drawn(page, "network", ".annotation").filter(has_text="salsa").click()
    assert status.inner_text().startswith("salsa is in")


@pytest.mark.parametrize("width", [360, 1024])
def test_it_fits_the_screen_and_no_names_overlap(visit, width):
    stems = ("ROSES REGENCY TEACUP AND SAUCER", "非常に長い商品の名前" * 3)
    families = [[f"{n}{m} {stems[n % 2]}" for m in range(4)] for n in range(9)]
    page = visit(ruleduck.mine(families * 20, min_count=5).report(), width)
    assert page.evaluate("document.documentElement.scrollWidth") == width
    boxes = [each.bounding_box() for each in drawn(page, "network", ".annotation .bg").all()]
    assert len(boxes) >= 12
    for place, one in enumerate(boxes):
        assert 0 <= one["x"] <= width - one["width"]
        for other in boxes[:place]:
            assert any(
                one[at] >= other[at] + other[size] or other[at] >= one[at] + one[size]
                for at, size in (("x", "width"), ("y", "height"))
            )


def test_only_a_pair_that_failed_the_test_may_be_chance(visit):
    shop = baskets("ab*30 ac*2 c1*2 ad*3 d1*27 12*900")
    page = visit(ruleduck.mine(shop, min_count=2, min_confidence=0.5).report())
    page.select_option("#item", label="a")
    rows = {row.split()[0]: row for row in page.locator("#companions tr").all_inner_texts()}
    assert {other: "may be chance" in row for other, row in rows.items()} == {
        "b": False,
        "c": True,
        "d": False,
    }
    assert page.locator("#companions [data-label=expected]").all_inner_texts().count("") == 1


def test_the_best_rules_can_be_read_without_scripts(visit, demo, demo_page):
    page = visit(demo_page, java_script_enabled=False)
    assert page.locator(".best p").all_inner_texts() == [r["summary"] for r in demo.first_screen(9)]


def test_names_are_text_in_every_part_of_a_mining_page(visit):
    lines = sales("abc*30 def*30 ad*3 be*3", "abc*5 ab*25 def*30 ad*3 be*3").to_pylist()
    names = dict(zip("abcdef", AWKWARD, strict=True))
    table = pa.Table.from_pylist(
        [row | {"sku": names[row["sku"]], "shop": shop} for row in lines for shop in AWKWARD[:2]]
    )
    options = {"by": "shop", "time": "sold", "window": "1d", "job": AWKWARD[1], "store": "s.duckdb"}
    for day in ("2026-03-01", "2026-03-02"):
        run = ruleduck.mine(table, as_of=day, min_count=3, min_confidence=0.5, **options)
    page = visit(run.report(title=AWKWARD[0]))

    assert page.inner_text("h1") == AWKWARD[0]
    assert sorted(page.locator("#item option").all_inner_texts()) == sorted(AWKWARD)
    assert (page.locator("script").count(), page.locator("img, main script").count()) == (3, 0)
    assert set(AWKWARD) <= set(page.locator("#segments bdi").all_inner_texts())
    assert AWKWARD[0] in page.inner_text("#fell")
    labels = drawn(page, "network", ".annotation-text").all_text_contents()
    assert {"".join(each.split()) for each in labels} == {"".join(e.split()) for e in AWKWARD}
    assert page.locator(".canvas.js-plotly-plot").count() == 6
    assert page.locator(".canvas a").count() == 0

    canvas = "document.querySelector('[data-plot=scatter] .canvas')"
    place = page.evaluate(f"{canvas}.data[0].hovertext.findIndex(tip => tip.includes('img'))")
    page.evaluate(f"Plotly.Fx.hover({canvas}, [{{curveNumber: 0, pointNumber: {place}}}])")
    assert AWKWARD[1] in drawn(page, "scatter", ".hovertext").text_content()

    page.get_by_label("Search").fill("חלב")
    assert AWKWARD[4] in page.inner_text("#rule-table tbody tr")


def test_a_rule_between_right_to_left_names_keeps_its_direction(visit):
    run = ruleduck.mine([["חלב", "خبز"]] * 30 + [["خبز"]] * 3 + [["x"]] * 40, min_count=5)
    sides = visit(run.report()).locator(".best h3").first.locator("bdi").all()
    assert [each.inner_text() for each in sides] == ["חלב", "خبز"]
    assert sides[0].bounding_box()["x"] < sides[1].bounding_box()["x"]


def test_another_g_is_an_arrow_key_away_and_changes_the_winner(visit, churn):
    run = ruleduck.subgroups(churn, target="left", quality="qg", conditions="equal")
    page = visit(run.report(), 360)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert "number 1: plan = trial." in page.inner_text(".caption")
    page.get_by_label("g = 1 (this run)").focus()
    page.keyboard.press("ArrowRight")
    page.wait_for_selector(".legend >> text=equal qg, g = 10")
    assert "number 1: plan = trial." not in page.inner_text(".caption")
    assert "billing = monthly." in page.inner_text(".caption")


def test_a_rule_list_shows_its_rules_and_a_path_for_each_class(visit, churn):
    table = churn.rename_columns([AWKWARD[1], "billing", AWKWARD[0]])
    run = ruleduck.learn(table, target=AWKWARD[0])
    page = visit(run.report())
    assert AWKWARD[0] in page.inner_text("h1")
    assert page.locator("#rules .then").all_inner_texts() == [r["prediction"] for r in run.rules]
    assert AWKWARD[1] in page.inner_text("#rules .condition")
    for name, last in (("yes", ["60", "140"]), ("no", ["140", "60"])):
        page.locator(".pills label").filter(has_text=name).click()
        page.wait_for_selector(f".ytitle >> text=true positives: {name}")
        assert page.locator("#coverage tr:last-child td").all_text_contents()[1:] == last

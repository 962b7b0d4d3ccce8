"""How the page looks in a browser. `visit` also holds every test to no error and no request."""

import random
import re
from itertools import combinations

import pyarrow as pa
import pytest
from nights import sales
from shorthand import baskets

import ruleduck

in_both_browsers = pytest.mark.parametrize("browser_name", ["chromium", "firefox"])
AWKWARD = [
    "</script><script>alert(1)</script>",
    "<img src=x onerror=alert(2)>",
    '<!-- "it\'s" & <b>so</b> &amp;',
    "%{x} {{ 7 * 7 }} $a$ \\ #+",
    "חלב טרי",
    "__proto__",
]
# Names what is wider than its box or the screen, a number on two lines, and print that is tiny.
ILLEGIBLE = r"""() => {
  const faults = [], width = document.documentElement.clientWidth;
  if (document.documentElement.scrollWidth > width) faults.push("the page scrolls sideways");
  for (const box of document.querySelectorAll(".scroll")) {
    const isSaid = box.previousElementSibling.checkVisibility();
    if (box.scrollWidth > box.clientWidth !== isSaid) faults.push("a plot is cut with no word");
  }
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), range = new Range();
  for (let text; (text = texts.nextNode()); ) {
    const parent = text.parentElement;
    range.selectNode(text);
    const { left, right } = range.getBoundingClientRect();
    if (left === right || !parent.checkVisibility()) continue;
    if (!parent.closest("form, header")) continue; // Plotly measures text outside them.
    const box = parent.closest(".canvas, .family, li, .card, body").getBoundingClientRect();
    if (left < box.left - 1 || right > box.right + 1) faults.push(`cut: ${text.data}`);
    if (parseFloat(getComputedStyle(parent).fontSize) < 11) faults.push(`tiny: ${text.data}`);
    for (const number of text.data.matchAll(/\d[\d,.]*\d%?/g)) {
      range.setStart(text, number.index);
      range.setEnd(text, number.index + number[0].length);
      const tops = new Set([...range.getClientRects()].map((each) => Math.round(each.top)));
      if (tops.size > 1) faults.push(`broken: ${number[0]}`);
    }
  }
  return faults;
}"""
# Gives the left edge of each of some parts of an element's text.
LEFT_EDGES = """(element, parts) => parts.map((part) => {
  const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT), range = new Range();
  while (!texts.nextNode().data.includes(part));
  const start = texts.currentNode.data.indexOf(part);
  range.setStart(texts.currentNode, start);
  range.setEnd(texts.currentNode, start + part.length);
  return range.getBoundingClientRect().left;
})"""


def drawn(page, plot, selector):
    return page.locator(f"[data-plot={plot}] .canvas {selector}")


def overlaps(elements):
    boxes = [each.bounding_box() for each in elements.all()]
    return [
        (one, other)
        for one, other in combinations(boxes, 2)
        if all(
            one[at] < other[at] + other[size] and other[at] < one[at] + one[size]
            for at, size in (("x", "width"), ("y", "height"))
        )
    ]


def nightly(table, days, **options):
    options = {"time": "sold", "window": "1d", "min_count": 5, "min_confidence": 0.5} | options
    for day in days:
        run = ruleduck.mine(table, as_of=day, store="s.duckdb", **options)
    return run


def shops(texts):
    return pa.Table.from_pylist(
        [
            {"shop": shop, "basket": number, "item": item}
            for shop, text in texts.items()
            for number, basket in enumerate(baskets(text))
            for item in basket
        ]
    )


@pytest.fixture
def wordy_page():
    """Long names and large numbers, in segments and over two nights."""
    stems = ("ROSES REGENCY TEACUP AND SAUCER", "非常に長い商品の名前" * 3, "W" * 60)
    names = {letter: f"{letter} {stems[n % 3]}" for n, letter in enumerate("abcdefghijkl")}
    lines = sales("abc*40 def*30 cd*25 ghi*30 jkl*30", "abc*9 ab*40 def*30 cd*25 ghi*30 jkl*30")
    table = pa.Table.from_pylist(
        [
            row | {"sku": names[row["sku"]], "shop": shop, "paid": 12_345.67}
            for row in lines.to_pylist()
            for shop in ("Llanfairpwllgwyngyll and the other villages", "north")
        ]
    )
    return nightly(table, ["2026-03-01", "2026-03-02"], by="shop", revenue="paid").report()


@in_both_browsers
@pytest.mark.parametrize("width", [390, 1024])
def test_all_of_a_mining_page_is_legible_on_a_small_screen(visit, wordy_page, width):
    page = visit(wordy_page, width)
    page.wait_for_selector("#scatter .point")
    page.eval_on_selector_all("details", "all => all.forEach(each => each.open = true)")
    assert page.evaluate(ILLEGIBLE) == []
    assert page.locator(".family").count() == 5
    assert overlaps(page.locator(".family")) == []
    page.locator(".family a").first.click()
    assert page.evaluate(ILLEGIBLE) == []


@pytest.mark.parametrize("kind", ["learn", "subgroups", "offers"])
def test_the_other_pages_are_legible_on_a_phone(visit, churn, gifts, kind):
    if kind == "offers":
        run = ruleduck.open_store(gifts.store).run(kind=kind)
    else:
        run = getattr(ruleduck, kind)(pa.concat_tables([churn] * 60), target="left")
    assert visit(run.report(), 390).evaluate(ILLEGIBLE) == []


@in_both_browsers
def test_pointing_at_a_link_of_the_network_gives_its_own_pair(visit, gifts_page):
    page = visit(gifts_page)
    page.locator(".web").scroll_into_view_if_needed()
    # For each line: its tip, and what lies under a pointer at each step along it.
    walks = page.locator(".web line").evaluate_all(
        """lines => lines.map((line) => {
          const { left, top } = line.ownerSVGElement.getBoundingClientRect();
          const under = Array.from({ length: 41 }, (_, step) => {
            const { x, y } = line.getPointAtLength(line.getTotalLength() * step / 40);
            const element = document.elementFromPoint(left + x, top + y);
            return (element.closest(".family") ?? element).textContent;
          });
          return [line.textContent, [...new Set(under)]];
        })"""
    )
    assert len(walks) == 2
    families = page.evaluate("data.families.map(all => all.map(n => products[n].name))")
    for tip, (one_card, line, other_card) in walks:
        assert line == tip
        pair = set(tip.partition(":")[0].split(" + "))
        for card in (one_card, other_card):
            (family,) = [members for members in families if members[0] in card]
            assert len(pair.intersection(family)) == 1


def test_without_scripts_the_page_is_the_overview_with_no_dead_control(visit, demo, demo_page):
    page = visit(demo_page, java_script_enabled=False)
    assert page.locator(".best p").all_inner_texts() == [r["summary"] for r in demo.first_screen(9)]
    families = [set(each.split("\n")) for each in page.locator(".family ul").all_inner_texts()]
    assert {"gin", "limes", "tonic water"} in families
    assert page.locator("input:visible, select:visible, button:visible").count() == 0
    assert "Open this file in a browser to find a product" in page.inner_text("#listing")
    page.click("#matrix summary")
    assert page.locator("#matrix tbody tr:visible").count() > 10
    page.get_by_role("link", name="About").click()
    assert page.url.endswith("#about")


def test_without_scripts_offers_and_models_can_be_read(visit, gifts, churn):
    offers = ruleduck.open_store(gifts.store).run(kind="offers")
    page = visit(offers.report("offers.html"), java_script_enabled=False)
    assert page.locator(".others a:visible").count() >= 12
    page = visit(ruleduck.learn(churn, target="left").report(), java_script_enabled=False)
    assert "yes: 60" in page.inner_text("#rules")


def test_names_are_text_in_every_part_of_a_mining_page(visit):
    lines = sales("abc*30 def*30 ad*3 be*3", "abc*5 ab*25 def*30 ad*3 be*3").to_pylist()
    names = dict(zip("abcdef", AWKWARD, strict=True))
    table = pa.Table.from_pylist(
        [row | {"sku": names[row["sku"]], "shop": shop} for row in lines for shop in AWKWARD[:2]]
    )
    run = nightly(table, ["2026-03-01", "2026-03-02"], by="shop", job=AWKWARD[1], min_count=3)
    page = visit(run.report(title=AWKWARD[0]))

    assert page.inner_text("h1") == AWKWARD[0]
    assert set(AWKWARD) <= set(page.locator("#segments bdi").all_inner_texts())
    assert AWKWARD[0] in page.inner_text("#fell")
    page.wait_for_selector("#scatter .point")
    assert page.locator(".canvas.js-plotly-plot").count() == 5
    assert page.locator(".canvas a").count() == 0
    page.select_option("[name=segment]", AWKWARD[1])
    assert set(page.locator("#table .tag").all_inner_texts()) == {AWKWARD[1]}
    page.select_option("[name=show]", "all")
    page.click("#more")
    assert set(page.locator("#table a").all_inner_texts()) == set(AWKWARD)

    page.focus("#picker")
    assert sorted(page.locator("#matches a > bdi").all_inner_texts()) == sorted(AWKWARD)
    page.keyboard.press("Escape")
    for name in AWKWARD:
        page.locator("#segments").get_by_role("link", name=name, exact=True).first.click()
        assert page.inner_text("#product h2") == name
        page.get_by_role("link", name="← All products").click()
    assert (page.locator("script").count(), page.locator("img, main script").count()) == (3, 0)


@in_both_browsers
def test_right_to_left_names_stand_as_typed(visit):
    chocolate, cable = "שוקולד 100g", "كابل USB أسود"
    run = ruleduck.mine([[chocolate, cable]] * 30 + [[cable]] * 3 + [["x", "y"]] * 90, min_count=5)
    page = visit(run.report())
    page.focus("#picker")
    places = (".best h3", ".family", "#table td", "#matches a", ".ytick text", ".annotation-text")
    for place in places:
        for words in (cable.split(), chocolate.split()):
            element = page.locator(place).filter(has_text=words[0]).filter(has_text=words[1]).first
            edges = element.evaluate(LEFT_EDGES, words)
            assert edges == sorted(edges, reverse=True), place

    rule = page.locator(".best h3").filter(has_text=cable)
    left, right = rule.evaluate(LEFT_EDGES, [chocolate, cable])
    assert left < right


def test_a_night_that_is_mined_again_counts_once(visit):
    table = sales("ab*8 a*2 c*9", "ab*6 a*4 c*9", "ab*9 a c*9 de*7")
    days = ["2026-03-01", "2026-03-02", "2026-03-03", "2026-03-02", "2026-03-03"]
    page = visit(nightly(table, days, force=True).report())
    assert "Since run 4 (up to 2026-03-02)" in page.inner_text("#changes")
    assert "e → d" in page.inner_text("#new")
    page.select_option("[name=history]", label="b → a")
    page.reload()
    assert page.inner_text(".about:visible .caption").startswith("b → a. The job’s last 3 runs.")
    line = page.evaluate("document.querySelector('[data-plot=history] .canvas').data[1]")
    assert (line["x"], line["y"]) == (days[:3], [1, 1, 1])
    ticks = drawn(page, "history", ".xtick").all_text_contents()
    assert ticks == ["1 Mar2026", "2 Mar2026", "3 Mar2026"]


@pytest.mark.parametrize("width", [390, 1280])
def test_the_dates_of_uneven_runs_do_not_overprint(visit, width):
    days = ["2026-03-01", "2026-03-02", "2026-03-03", "2026-03-20", "2026-04-28", "2026-04-29"]
    page = visit(nightly(sales(*["ab*8 a*2 c*9"] * 60), days).report(), width)
    ticks = drawn(page, "history", ".xtick")
    assert ticks.count() >= 3
    assert overlaps(ticks) == []


def test_each_change_explains_itself(visit):
    before = "ab*499 a*501 cd*2 c*9 ef*40 uv*60 u*30 z*50"
    after = "ab*502 a*498 cd*88 gh*30 uv*10 u*80 z*50"
    page = visit(nightly(sales(before, after), ["2026-03-01", "2026-03-02"]).report())
    cards = {
        each.locator("> span").inner_text(): each.locator("small").inner_text()
        for each in reversed(page.locator(".moves li:has(small)").all())
    }
    assert cards["a → b"] == (
        "Now it holds 50.2% of the time. Before, 49.9%, where a rule needed 50%."
    )
    assert cards["e → f"] == "Before, in 40 baskets. Now in 0, where a rule needs 5."
    assert cards["h → g"] == "Now in 30 baskets. Before, in too few, where a rule needed 5."
    assert (
        cards["u → v"]
        == "It held 67% of the time (60 of 90 baskets), and now holds 11% (10 of 90)."
    )
    assert cards["c → d"] == (
        "It held in too few of 11 baskets to be counted, and now holds 100% (88 of 88)."
    )
    assert cards["e"] == "It was in 40 baskets before, and is in none now."
    assert "?" not in page.inner_text("#changes")


def test_a_product_that_sold_in_both_runs_says_why_it_has_started(visit):
    table = sales("ab*60", "ab*60", "ab*40 n*6", "ab*20 n*40")
    page = visit(nightly(table, ["2026-03-03", "2026-03-04"], window="4d").report())
    assert (
        "All its 46 baskets are since 3 March 2026. The run before had 6 of them, too few to be "
        "sure that it is new."
    ) in page.inner_text("#changes")


def verdicts_shown(page):
    """Each rule's verdict in each segment, folded or not."""
    return {
        (rule.locator("h3").inner_text(), cell.locator("bdi").text_content()): (
            cell.locator("b").text_content().lstrip("▲▼ ")
        )
        for rule in page.locator(".across").all()
        for cell in rule.locator("li").all()
    }


def test_segments_have_the_views_verdicts_and_are_named(visit):
    texts = {
        "France": "ab*90 a1*10 b1*200 12*3000",
        "Spain": "ab*2 a1*98 12*300",
        "Italy": "ab*2 a1*3 12*300",
        "Malta": "12*50",
    }
    run = ruleduck.mine(shops(texts), by="shop", min_count=5, min_confidence=0.5, max_size=2)
    page = visit(run.report())
    in_view = {
        (f"{row['antecedent'][0]} → {row['consequent'][0]}", row["segment"]): row["verdict"]
        for row in run.rule_segments
    }
    shown = verdicts_shown(page)
    assert shown.items() <= in_view.items()
    assert [shown["a → b", shop] for shop in texts] == ["stronger", "weaker", "unclear", "rare"]
    assert "under 5 of 100" in page.inner_text(".across:has-text('a → b') li.weaker")
    assert "of all baskets in France." in page.inner_text(".best li:has-text('a → b') p")


def test_the_smallest_of_many_shops_is_shown_where_a_rule_is_strongest(visit):
    texts = {f"shop {n}": f"ab*40 a1*60 b2*70 12*{900 + n}" for n in range(11)}
    table = shops(texts | {"kiosk": "ab*38 a1*2 b2*20 12*200"})
    page = visit(ruleduck.mine(table, by="shop", min_count=5, min_confidence=0.38).report())
    rule = page.locator(".across").filter(has_text=re.compile("a → b"))
    assert rule.locator("li").first.inner_text().split("\n") == [
        "kiosk",
        "▲ stronger",
        "95%: 38 of 40",
    ]
    assert rule.locator("li").count() == 12
    assert "a → b kiosk\n95% of the time, against 40% elsewhere." in page.inner_text("#differences")
    assert rule.locator("summary").inner_text() == "Unclear in 6 segments"


def test_a_rule_list_has_its_class_counts_in_the_table(visit, churn):
    table = churn.rename_columns([AWKWARD[1], "billing", AWKWARD[0]])
    run = ruleduck.learn(table, target=AWKWARD[0])
    page = visit(run.report())
    assert AWKWARD[0] in page.inner_text("h1")
    assert page.locator("#rules .then").all_inner_texts() == [r["prediction"] for r in run.rules]
    whole, *tallies = page.locator("#rules .tallies").all_inner_texts()
    assert whole == "no: 140 yes: 60"
    for text, rule in zip(tallies, run.rules, strict=True):
        assert sorted(map(int, re.findall(r"\d+", text))) == sorted(rule["class_counts"])
        assert text.startswith(f"{rule['prediction']}: {max(rule['class_counts'])}")
    for name, last in (("yes", ["60", "140"]), ("no", ["140", "60"])):
        page.locator(".pills label").filter(has_text=name).click()
        page.wait_for_selector(f".ytitle >> text=true positives: {name}")
        assert page.locator(".about:visible tr:last-child td").all_text_contents()[1:] == last


@pytest.mark.parametrize("width", [390, 1280])
def test_subgroups_that_are_nearly_alike_can_be_told_apart_and_are_explained(visit, width):
    generator = random.Random(3)
    rows = []
    for _ in range(4000):
        is_married = generator.random() < 0.45
        copies = {f"c{n}": "ny"[is_married != (generator.random() < 0.02)] for n in range(10)}
        is_rich = generator.random() < (0.5 if is_married else 0.05)
        rows.append({"married": "ny"[is_married], **copies, "rich": "ny"[is_rich]})
    page = visit(ruleduck.subgroups(pa.Table.from_pylist(rows), target="rich").report(), width)
    numbers = drawn(page, "coverage", ".annotation-text")
    assert sorted(map(int, numbers.all_text_contents())) == list(range(1, 11))
    assert overlaps(numbers) == []
    heights = [
        dot.bounding_box()["y"] for dot in drawn(page, "coverage", ".scatterlayer .point").all()
    ]
    assert max(heights) - min(heights) > 100
    assert "wracc, which is weighted relative accuracy" in page.inner_text("header")
    assert "A small g favours pure groups" in page.inner_text(".glossary")


def test_another_g_is_an_arrow_key_away_and_changes_the_winner(visit, churn):
    run = ruleduck.subgroups(churn, target="left", quality="qg", conditions="equal")
    page = visit(run.report(), 360)
    assert "number 1: plan = trial." in page.inner_text(".caption:visible")
    page.get_by_label("g = 1 (this run)").focus()
    page.keyboard.press("ArrowRight")
    page.reload()
    page.wait_for_selector(".legend >> text=equal qg, g = 10")
    assert page.get_by_label("qg, g = 10", exact=True).is_checked()
    assert "number 1: plan = trial." not in page.inner_text(".caption:visible")
    assert "billing = monthly." in page.inner_text(".caption:visible")


def test_the_advice_of_a_page_with_no_rules_works(visit):
    shop = baskets("ab*2 a*4 b*5")
    page = visit(ruleduck.mine(shop, min_count=2, min_confidence=0.9).report())
    assert page.inner_text("#empty .callout") == (
        "--min-confidence is 0.9, and no pair has a confidence above 0.34. "
        "Give --min-confidence 0.33."
    )
    assert ruleduck.mine(shop, min_count=2, min_confidence=0.33).n_rules

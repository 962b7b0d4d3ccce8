"""Finding a product, filtering and saving, in a browser. `visit` allows no error or request."""

import csv
import re
import shlex
from pathlib import Path

import pyarrow as pa
import pytest
from shorthand import baskets

import ruleduck
from ruleduck.report import listings, mining_facts

in_both_browsers = pytest.mark.parametrize("browser_name", ["chromium", "firefox"])
LUNCH_BAG, CAKESTAND = "22413", "22423"


def findings(run, **filters):
    return list(run.rules.filter(significant=True, drop_redundant=True, **filters))


def pick(page, text):
    page.fill("#picker", text)
    page.keyboard.press("Enter")


def column(page, field, table="#table"):
    fields = page.eval_on_selector_all(f"{table} th", "all => all.map(th => th.dataset.field)")
    return page.locator(f"{table} td:nth-child({fields.index(field) + 1})").all_inner_texts()


def sides(page):
    return sorted(zip(column(page, "left"), column(page, "right"), strict=True))


def sides_of(rules):
    labels = ("antecedent_labels", "consequent_labels")
    return sorted(tuple(" + ".join(rule[side]) for side in labels) for rule in rules)


@pytest.fixture
def saved(downloads):
    """Saves a page's rows, and reads them. Firefox does not say when it has saved a file."""

    def save(page):
        earlier = set(downloads.iterdir())
        page.click("#save")
        for _ in range(300):
            page.wait_for_timeout(100)
            new = set(downloads.iterdir()) - earlier
            if len(new) == 1 and (path := new.pop()).suffix in ("", ".csv") and path.stat().st_size:
                with path.open(encoding="utf-8-sig", newline="") as file:
                    return list(csv.DictReader(file))
        pytest.fail("nothing was saved")

    return save


@in_both_browsers
def test_a_product_has_all_its_findings_and_no_others(visit, gifts, gifts_page):
    page = visit(gifts_page)
    pick(page, "lunch bag red retrospot")
    assert page.inner_text("#product h2") == "LUNCH BAG RED RETROSPOT"
    wanted = findings(gifts, containing=LUNCH_BAG)
    assert page.inner_text("#result").endswith(f" of {len(wanted)}.")
    if page.is_visible("#more"):
        page.click("#more")
    assert sides(page) == sides_of(wanted)
    assert not page.is_visible("#best")

    page.select_option("[name=side]", "right")
    page.fill("[name=confidence]", "55")
    narrowed = findings(gifts, consequent=LUNCH_BAG, min_confidence=0.55)
    assert sides(page) == sides_of(narrowed)
    assert 0 < len(narrowed) < len(wanted)


@in_both_browsers
def test_sorting_by_revenue_gives_the_top_earners(visit, gifts, gifts_page):
    page = visit(gifts_page, address=f"product={CAKESTAND}")
    revenues = sorted(rule["revenue"] for rule in findings(gifts, containing=CAKESTAND))
    page.get_by_role("button", name=re.compile("^Revenue")).focus()
    for order, expected in (("descending", revenues[::-1]), ("ascending", revenues)):
        page.keyboard.press("Enter")
        assert page.get_attribute("#table [data-field=revenue]", "aria-sort") == order
        assert column(page, "revenue") == [
            f"{each:,.{2 * (each < 100)}f}" for each in expected[:15]
        ]


@pytest.mark.parametrize(
    "address",
    [
        "left_in=department=bags&across=category",
        "product=22423&side=left&lift=1.1",
        'product=-2,+"so"+it\'s',
    ],
)
def test_the_result_line_gives_the_command_for_what_only_the_store_has(
    visit, cli, gifts, gifts_page, address
):
    page = visit(gifts_page, address=address + "&count=9&confidence=6")
    n_others = gifts.n_rules - len(findings(gifts))
    assert f"the store has {n_others:,} more rules" in page.inner_text("#beyond")
    program, command, store, *options = shlex.split(page.inner_text("#beyond code"))
    assert (program, store) == ("ruleduck", gifts.store.name)
    assert cli(command, gifts.store, *options).code == 0
    with Path("rules.csv").open() as file:
        rules = list(csv.DictReader(file))
    n_findings = sum((r["is_significant"], r["is_redundant"]) == ("true", "false") for r in rules)
    assert page.inner_text("#result").endswith(f" of {n_findings}.")
    assert 0 < n_findings < len(rules)


def test_the_command_names_a_segment_only_if_it_has_a_name(visit, monkeypatch):
    monkeypatch.setattr(mining_facts, "MOST_OF_ALL_RULES", 0)
    lines = [
        {"shop": shop, "basket": number, "item": item}
        for shop in ("north", None)
        for number, basket in enumerate(baskets("ab*30 a1*6 12*900"))
        for item in basket
    ]
    page = visit(ruleduck.mine(pa.Table.from_pylist(lines), by="shop", min_count=5).report())
    for segment, options in (("north", " --segment north"), ("(none)", "")):
        page.select_option("[name=segment]", segment)
        assert set(page.locator("#table .tag").all_inner_texts()) == {segment}
        assert page.text_content("#options") == options


@in_both_browsers
def test_categories_filter_as_the_command_does(visit, gifts, gifts_page):
    page = visit(gifts_page, address="rows=1000")
    assert "REGENCY" in page.inner_text("h2:text('From one category to another') + .best")
    chosen, lengths = {}, [len(sides(page))]
    for control, option, value in (
        ("across", "across", "category"),
        ("left_in", "antecedent_in", "department=bags"),
        ("right_in", "consequent_in", "category=large bags"),
    ):
        page.select_option(f"[name={control}]", value)
        if page.is_visible("#more"):
            page.click("#more")
        chosen[option] = value
        assert sides(page) == sides_of(findings(gifts, **chosen))
        lengths.append(len(sides(page)))
    assert lengths == sorted(set(lengths), reverse=True) and lengths[-1]

    page.get_by_role("button", name="Clear").click()
    assert page.inner_text("#result").endswith(f" of {lengths[0]}.")


def test_a_context_has_its_findings_but_is_no_product(visit):
    days = {"Sunday": "ab*40 a1*40 12*200", "Monday": "ab*2 12*400 34*100"}
    lines = [
        {"basket": f"{day} {number}", "item": item, "day": day}
        for day, text in days.items()
        for number, basket in enumerate(baskets(text))
        for item in basket
    ]
    page = visit(ruleduck.mine(pa.Table.from_pylist(lines), context="day", min_count=5).report())
    assert "products compared\n6" in page.inner_text("header")
    assert "day=Sunday" in page.inner_text("h2:text('What goes with day') + .best")
    assert "day=" not in page.inner_text("#network") + page.inner_text("#matrix")
    pick(page, "sunday")
    assert "a" in column(page, "right", "[data-card=rules]")
    pick(page, "a")
    assert column(page, "right", "[data-card=rules]") == ["b"]
    assert "day=Sunday" in column(page, "left")


def test_a_page_at_its_limit_says_that_a_list_may_be_short(visit, gifts, monkeypatch):
    monkeypatch.setattr(mining_facts, "MOST_FINDINGS", 20)
    monkeypatch.setattr(listings, "MOST_PAIRINGS", 10)
    page = visit(gifts.report(), address=f"product={CAKESTAND}")
    n_findings = len(findings(gifts))
    assert f"only the surest 20 of the run’s {n_findings} findings" in page.inner_text("#beyond")
    assert "--significant --drop-redundant" in page.inner_text("#beyond code")
    for card in ("rules", "offers"):
        assert "so some may be missing" in page.inner_text(f"[data-card={card}]")


@in_both_browsers
def test_the_rows_are_saved_with_exact_figures_and_codes(visit, saved, gifts, gifts_page):
    page = visit(gifts_page, address="count=100&sort=-lift")
    rows = saved(page)
    wanted = findings(gifts, min_count=100)
    assert len(rows) == len(wanted) > 15
    assert [float(row["lift"]) for row in rows] == [rule["lift"] for rule in wanted]
    figures = ("count", "expected_count", "support", "confidence", "lift", "customers")
    figures += ("revenue", "consequent_revenue", "basket_revenue", "extra_revenue")
    by_codes = {(row["antecedent"].lstrip("'"), row["consequent"].lstrip("'")): row for row in rows}
    for rule in wanted:
        row = by_codes[" + ".join(rule["antecedent"]), " + ".join(rule["consequent"])]
        assert [float(row[name]) for name in figures] == [rule[name] for name in figures]
        assert row["consequent_labels"].lstrip("'") == " + ".join(rule["consequent_labels"])

    texts = {text for row in rows for text in row.values()}
    assert {"'=1+1", "'@home", "'-2, \"so\" it's"} <= texts
    assert not any(text.startswith(tuple("=+-@")) for text in texts)


@in_both_browsers
def test_the_picker_puts_the_exact_name_or_code_first(visit, gifts_page):
    page = visit(gifts_page)
    for typed, first, n_matches in (
        ("sausage", "sausage", 3),
        (CAKESTAND, "REGENCY CAKESTAND 3 TIER", 1),
        ("7", "GOLDEN TEAPOT", 7),
        (" wrap  english rose", "WRAP ENGLISH ROSE", 1),
        ("retrospot lunch", "LUNCH BAG RED RETROSPOT", 1),
        ("creme", "Crème fraîche", 1),
    ):
        page.fill("#picker", typed)
        names = page.locator("#matches a > bdi").all_inner_texts()
        assert (names[0], len(names)) == (first, n_matches)

    page.fill("#picker", "sausage")
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    assert page.inner_text("#product h2") == "sausage rolls"
    assert (page.input_value("#picker"), page.is_visible("#matches")) == ("", False)
    page.fill("#picker", "teacup")
    page.click("#matches a")
    assert page.inner_text("#product h2") == "REGENCY TEACUP"


def test_a_product_without_a_partner_gets_the_reason(visit, gifts_page):
    page = visit(gifts_page)
    for name, reason in (
        ("WRAP ENGLISH ROSE", "No one product is with it more often than chance explains."),
        ("GOLDEN TEAPOT", "It is in too few baskets to be in a rule."),
    ):
        pick(page, name)
        assert page.inner_text("[data-card=rules] .none").startswith(f"{reason} A rule needs 8")
    assert page.inner_text("[data-fact=baskets]") == "In 1 basket"

    untracked = visit(ruleduck.mine(baskets("ab*9 z"), min_count=5).report(), address="product=z")
    assert "does not have" in untracked.inner_text("#product")
    untracked.fill("#picker", "z")
    assert "too rare for a rule. A rule needs 5 baskets" in untracked.inner_text("#matches")


def test_a_pair_goes_with_both_its_products_whichever_way_its_rule_runs(visit):
    run = ruleduck.mine(baskets("ab*30 a1*70 12*900"), min_count=5, min_confidence=0.9)
    assert not len(run.rules.filter(antecedent="a"))
    page = visit(run.report(), address="product=a")
    assert page.inner_text("[data-card=rules] tbody").split()[:4] == ["b", "30%", "3.0%", "30"]


def test_a_product_shows_its_offers_and_its_family(visit, gifts, gifts_page):
    page = visit(gifts_page)
    page.locator(".family").get_by_text("REGENCY CAKESTAND 3 TIER").click()
    offers = ruleduck.open_store(gifts.store).run(kind="offers").offers
    wanted = [row["offer_label"] for row in offers if row["item"] == CAKESTAND]
    assert column(page, "right", "[data-card=offers]") == wanted != []
    assert "REGENCY TEAPOT" in page.locator(".relatives a").all_inner_texts()
    page.locator(".relatives").get_by_text("REGENCY TEAPOT").click()
    assert page.inner_text("#product h2") == "REGENCY TEAPOT"
    page.get_by_text("All products", exact=False).first.click()
    assert page.is_visible("#best") and not page.is_visible("#product")


def test_a_run_of_offers_has_a_page_with_the_views_rows(visit, saved, gifts):
    run = ruleduck.open_store(gifts.store).run(kind="offers")
    page = visit(run.report())
    keys = ("item", "rank", "offer", "score", "reason")
    rows = [tuple(row[key].lstrip("'") for key in keys) for row in saved(page)]
    assert sorted(rows) == sorted(tuple(str(row[key]) for key in keys) for row in run.offers)

    page.select_option("[name=left_in]", "category=tea")
    page.select_option("[name=across]", "department")
    assert set(column(page, "right")) == {"sugar"}
    pick(page, "golden")
    assert page.inner_text("[data-fact=categories]") == "kitchen › tea"
    assert set(column(page, "reason", "[data-card=offers]")) == {"its category"}


def test_substitutes_have_a_page_and_stand_beside_their_jobs_rules(visit, saved, demo):
    run = ruleduck.substitutes(demo.store, table="sales", customer="customer", job="money")
    wanted = [row for row in run.substitutes if row["item"] == "oat milk"]
    for path in (demo.report("rules.html"), run.report()):
        page = visit(path)
        pick(page, "oat milk")
        card = "[data-card=substitutes]"
        assert column(page, "right", card) == [row["substitute"] for row in wanted] != []
        assert column(page, "shared_share", card) == [f"{r['shared_share']:.0%}" for r in wanted]

    page.select_option("[name=side]", "left")
    for row, in_view in zip(saved(page), wanted, strict=True):
        assert row == {name: str(in_view[name]) for name in row}
    assert {"score", "expected_together", "substitute_label"} < row.keys()


def test_a_best_seller_is_not_taken_for_a_rare_product_with_the_same_offers(visit):
    aisles = {"1": "fuel", "2": "fuel", "9": "fuel", "g": "sweets", "x": "rest", "y": "rest"}
    lines = [
        {"basket": number, "item": item, "aisle": aisles[item]}
        for number, basket in enumerate(baskets("9*500 xy*400 2g*100 1*5"))
        for item in basket
    ]
    page = visit(ruleduck.offers(pa.Table.from_pylist(lines), hierarchy="aisle").report())
    assert page.locator("#first h3").all_inner_texts() == ["9", "x", "y", "2", "g", "1"]


def test_a_name_that_products_share_has_its_code_wherever_it_stands(visit, saved):
    names = dict.fromkeys("abc", "yoghurt") | {"d": "spoon", "1": "tea", "2": "bun", "3": "tea"}
    lines = [
        {"basket": number, "item": item, "name": names[item]}
        for number, basket in enumerate(baskets("abcd*30 12*300 3"))
        for item in basket
    ]
    run = ruleduck.mine(pa.Table.from_pylist(lines), label="name", min_count=5, max_size=2)
    page = visit(run.report())
    family = page.locator(".family").filter(has_text="spoon")
    assert family.locator("li").all_inner_texts() == ["yoghurt × 3", "spoon"]
    assert "more" not in family.inner_text()
    pick(page, "spoon")
    labels = ["yoghurt (a)", "yoghurt (b)", "yoghurt (c)"]
    assert sorted(column(page, "right", "[data-card=rules]")) == labels
    assert {row["consequent_labels"] for row in saved(page)} == {*labels, "spoon"}
    pick(page, "bun")  # The other tea is too rare to be on the page.
    assert column(page, "right", "[data-card=rules]") == ["tea (1)"]


def test_the_partners_of_a_best_seller_have_bars_that_can_be_seen(visit):
    run = ruleduck.mine(baskets("ab*20 ac*10 a1*970 12*9000"), min_count=5)
    page = visit(run.report(), address="product=a")
    assert column(page, "confidence", "[data-card=rules]") == ["2.0%", "1.0%"]
    widths = page.eval_on_selector_all("#product .bar i", "all => all.map(i => i.style.width)")
    assert widths == ["100%", "50%"]


def state_of(page):
    controls = page.eval_on_selector_all("[name]:is(input, select)", "all => all.map(e => e.value)")
    order = page.get_attribute("#table [aria-sort]", "data-field")
    return controls, order, page.inner_text("#product"), page.inner_text("#listing .card")


@in_both_browsers
def test_back_reload_and_a_shared_link_show_the_same(visit, gifts_page):
    page = visit(gifts_page)
    pick(page, "regency teacup")
    page.select_option("[name=side]", "left")
    page.get_by_label("Min. lift").press_sequentially("2.5")
    page.get_by_role("button", name=re.compile("^Revenue")).click()
    wanted = state_of(page)
    assert "Min. lift: 2.5" in wanted[-1]

    page.reload()
    assert state_of(page) == wanted
    assert state_of(visit(gifts_page, address=page.url.partition("#")[2])) == wanted
    page.goto("about:blank")
    page.evaluate("history.back()")
    page.wait_for_selector("#table a")
    assert state_of(page) == wanted

    pick(page, "flour")
    assert page.input_value("[name=lift]") == ""
    page.evaluate("history.back()")
    page.wait_for_selector("#product h2:has-text('TEACUP')")
    assert state_of(page) == wanted
    page.evaluate("history.go(-2)")  # The sort is one step, and so are all the digits.
    page.wait_for_selector("#asked:not(:has-text('lift'))")
    assert (page.input_value("[name=lift]"), page.input_value("[name=side]")) == ("", "left")


def test_an_edited_address_cannot_part_the_controls_from_the_figures(visit, gifts_page):
    plain = state_of(visit(gifts_page))
    odd = "side=up&lift=much&sort=__proto__&rows=-3&matrix=9&left_in=x&segment=y&show=&across=z"
    assert state_of(visit(gifts_page, address=odd)) == plain


def test_a_small_run_has_its_other_rules_too(visit):
    run = ruleduck.mine(baskets("ab*30 ac*2 c1*2 12*900"), min_count=2, min_confidence=0.5)
    page = visit(run.report())
    assert sides(page) == sides_of(findings(run))
    assert page.inner_text("#beyond") == ""
    page.select_option("[name=show]", "all")
    assert len(sides(page)) == run.n_rules
    assert ("c", "1 may be chance") in sides(page)


def test_a_dot_is_a_row_of_the_table_and_shows_its_own_figures(visit, gifts, gifts_page):
    page = visit(gifts_page, address=f"product={CAKESTAND}&side=left")
    page.wait_for_selector("#scatter .canvas:not([aria-busy]) .point")
    wanted = findings(gifts, antecedent=CAKESTAND)
    dots = page.locator("#scatter .point").all()
    assert len(dots) == len(wanted)
    rows = page.locator("#table tbody tr").all_inner_texts()
    for dot, row in zip(dots[:3], rows, strict=False):
        dot.hover(force=True)
        page.wait_for_function(
            "row => document.querySelector('#pointed tbody tr')?.innerText === row", arg=row
        )


@in_both_browsers
def test_show_more_keeps_the_keyboard_in_the_table(visit, gifts_page):
    page = visit(gifts_page)
    while page.is_visible("#more"):
        n_shown = len(sides(page))
        page.focus("#more")
        page.keyboard.press("Enter")
        assert page.evaluate("document.activeElement.closest('tr').sectionRowIndex") == n_shown
    assert page.inner_text("#result") == f"Showing {len(sides(page))} of {len(sides(page))}."


def test_a_printed_page_states_its_filters(visit, gifts_page):
    page = visit(gifts_page, address=f"product={CAKESTAND}&side=left&count=20")
    page.emulate_media(media="print")
    assert not page.is_visible("#filters")
    shown = page.inner_text("main")
    assert "The product is: under “Baskets with” · Min. baskets: 20" in shown
    assert shown.lstrip().startswith("REGENCY CAKESTAND 3 TIER")

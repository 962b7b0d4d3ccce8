"""What a page says, and how it gets written."""

import json
import random
import re
import subprocess
import sys
from pathlib import Path

import pyarrow as pa
import pytest
from nights import sales, save_shop
from shorthand import baskets, saved

import ruleduck
from ruleduck.apriori.steering import budget
from ruleduck.report import history_facts

SHOP = baskets("abc*20 ab*10 cd*15 d*15 e*40")
LINES = {"basket": "basket", "item": "item", "min_count": 2}


@pytest.fixture
def rules_of(rows_in):
    """The count of each rule of a page, by the letters of its sides."""
    return lambda data: {
        ("".join(row["left"]), "".join(row["right"])): row["count"] for row in rows_in(data)
    }


def test_a_small_run_has_all_its_rules(read, rules_of):
    run = ruleduck.mine(SHOP, min_count=5, min_confidence=0.1)
    words, data = read(run.report())
    assert rules_of(data) == {
        ("".join(rule["antecedent"]), "".join(rule["consequent"])): rule["count"]
        for rule in run.rules
    }
    assert "The store also has" not in words
    assert next(iter(run.best_rules))["summary"] in words
    assert "revenue" not in words.lower()


def test_the_first_screen_speaks_of_baskets_products_and_findings(read, gifts, gifts_page):
    n_findings = len(gifts.rules.filter(significant=True, drop_redundant=True))
    first_screen = read(gifts_page)[0].partition("Families of products")[0]
    assert f"baskets 4,000 products compared 42 findings {n_findings}" in first_screen
    assert "itemset" not in first_screen


def test_thresholds_are_said_in_words(read):
    run = ruleduck.mine(SHOP, min_support=0.1, min_confidence="0.2500000000000000000000001")
    assert "A rule needs 10 baskets, and must hold 25% of the time." in read(run.report())[0]


def test_a_large_run_has_every_finding_within_the_size_limit(read, rows_in):
    generator = random.Random(1)
    names = [f"{number} " + "非常に長い名前<&>" * 40 for number in range(1500)]
    made = [
        [name for name in names[start : start + 6] if generator.random() < 0.7]
        for start in range(0, 1500, 6)
        for _ in range(40)
    ]
    run = ruleduck.mine(made, min_count=2, min_confidence=0.01)
    path = run.report()
    words, data = read(path)
    assert run.n_rules > 100_000
    findings = run.rules.filter(significant=True, drop_redundant=True)
    assert len(findings) > 5000
    assert sorted((row["left"], row["right"]) for row in rows_in(data)) == sorted(
        (rule["antecedent"], rule["consequent"]) for rule in findings
    )
    assert f"the store has {run.n_rules - len(findings):,} more rules" in words
    assert path.stat().st_size < 10_000_000


def test_items_go_by_label_and_what_was_left_out_is_said(read):
    lines = [(n, sku, 1) for n in range(20) for sku in ("1", "2", "3")] + [(20, "1", -1)]
    labels = {"1": "tea", "2": "cup", "3": "cup"}
    table = pa.Table.from_pylist(
        [{"basket": n, "item": sku, "name": labels[sku], "units": units} for n, sku, units in lines]
    )
    words, data = read(ruleduck.mine(table, label="name", quantity="units", min_count=2).report())
    assert sorted(data["products"]["names"]) == ["cup", "tea"]
    assert "cup (2)" in words and "cup (3)" in words
    assert "Left out: 1 basket of nothing but returns." in words
    assert "No rule is reliable" in words


@pytest.mark.parametrize(
    ("text", "options", "reason"),
    [
        ("ab c", {"min_count": 2}, "No item is in 2 baskets or more. Leave out --min-count."),
        ("a*2 b*2 ab", {"min_support": 0.4}, "No two items are together in 2 baskets or more."),
        ("a*9 b*9 ab", {"min_count": 2, "min_lift": 2}, "Leave out --min-count and --min-lift."),
        ("a*20 b*20 ab", {}, "No two items are together in 4 baskets or more."),
        ("a*2 b*2 ab", {"min_count": 1, "min_confidence": 0.9}, "Give --min-confidence 0.33."),
        ("a*2 b*2 ab", {"min_count": 1, "min_lift": 3}, "Give --min-lift 0.55."),
        ("a*9 b*9 ab", {"top": 5}, "--min-confidence is 0.25"),
        ("a*2 b*2 ab", {"min_count": 1, "drop_redundant": True}, "Leave out --drop-redundant."),
        (
            "ab*9 a*2 b*2 cd*2 c*2 d*2",
            {"min_count": 2, "min_lift": 2, "min_confidence": 0.8},
            "Give --min-confidence 0.5.",
        ),
        (
            "ab*2 a*6 cd*9",
            {"min_count": 2, "antecedent": "a", "min_confidence": 0.5},
            "Give --min-confidence 0.25.",
        ),
        ("ab*2", {"min_count": 1, "max_size": 1}, "A rule needs two items"),
        ("ab*5 c*5 ac", {"min_count": 2, "consequent": "c"}, "No pair that the run’s options keep"),
    ],
)
def test_an_empty_result_names_the_setting_and_a_value_that_works(read, text, options, reason):
    run = ruleduck.mine(baskets(text), **options)
    advice = read(run.report())[0].partition("No rules were found")[2].partition("About this")[0]
    assert reason in advice
    assert reason in run._repr_html_()

    followed = dict(options)
    for verb, flags in re.findall(r"(Leave out|Give) (.+?)(?:\. |, )", advice):
        for flag, value in re.findall(r"--([\w-]+)(?: ([\d.]+))?", flags):
            name = flag.replace("-", "_")
            followed.pop(name, None)
            if verb == "Give":
                followed[name] = value
    assert ruleduck.mine(baskets(text), **followed).n_rules


def test_baskets_of_one_line_point_to_the_key(read):
    table = pa.table({"line": list(range(20)), "item": list("ab") * 10})
    run = ruleduck.mine(table, basket="line", item="item", plain=True)
    assert "Check that --basket names" in read(run.report())[0]


def test_empty_models_and_searches_say_why(read):
    noise = pa.table({"x": list("aabb") * 10, "y": list("pq") * 20})
    assert "only the default is left" in read(ruleduck.learn(noise, target="y").report())[0]
    assert "No subgroups were found" in read(ruleduck.subgroups(noise, target="y").report())[0]


@pytest.mark.parametrize(
    "options", [{"top": 3}, {"keep": "closed"}, {"keep": "maximal"}, {"antecedent": "a"}]
)
def test_a_run_that_keeps_only_some_rules_says_so_and_a_lattice_needs_all_itemsets(
    read, rows_in, options
):
    run = ruleduck.mine(SHOP, min_count=5, min_confidence=0.1, **options)
    words, data = read(run.report())
    assert "keep only some" in words
    assert len(rows_in(data)) == run.n_rules
    assert ("itemset_lattice" in data["plots"]) == ("top" in options)


def test_segments_stand_side_by_side_and_one_can_have_its_own_page(read, rules_of):
    shops = {"north": "ab*45 a*5 c*50", "south": "ab*5 a*35 b*10 cd*30", None: "c*20"}
    table = pa.Table.from_pylist(
        [
            {"shop": shop, "basket": number, "item": item}
            for shop, text in shops.items()
            for number, basket in enumerate(baskets(text))
            for item in basket
        ]
    )
    run = ruleduck.mine(table, by="shop", min_count=3, min_confidence=0.5, store="s.duckdb")
    ruleduck.mine(SHOP, store="s.duckdb")  # It need not be the latest.
    words, _ = read(run.report())
    assert "b → a north ▲ stronger 100%: 45 of 45 south ▼ weaker 33%: 5 of 15 (none) rare" in words
    assert "This is for north, the largest segment." in words

    words, data = read(run.report(segment="south"))
    assert rules_of(data) == {("c", "d"): 30, ("d", "c"): 30}
    assert "of all baskets in south." in words
    with pytest.raises(ruleduck.InputError, match='did you mean "south"'):
        run.report(segment="sooth")


def two_nights():
    """The label of c changes overnight."""
    lines = sales("ab*80 a*20 cd*30 xy*6 z*40", "ab*20 a*80 cd*30 ef*25 z*40").to_pylist()
    table = pa.Table.from_pylist(
        [row | {"name": row["sku"].replace("c", f"c{row['sold'].day}")} for row in lines]
    )
    options = {
        "time": "sold",
        "window": "1d",
        "label": "name",
        "min_count": 5,
        "min_confidence": 0.5,
    }
    for day in ("2026-03-01", "2026-03-02"):
        run = ruleduck.mine(table, as_of=day, store="s.duckdb", **options)
    return run


def test_changes_agree_with_the_changes_command(read):
    run = two_nights()
    words, data = read(run.report())
    crossings = [row["change"] for row in ruleduck.open_store("s.duckdb").changes().crossings]
    assert (crossings.count("dropped"), crossings.count("new")) == (3, 2)
    assert "Dropped below a threshold 3 rules" in words
    assert "Newly above the thresholds 2 rules" in words
    assert "Clearly weaker 1 rule a → b It held 80% of the time (80 of 100 baskets)" in words
    assert data["plots"]["history"][0]["figure"]["data"][1]["y"] == [0.8, 0.2]
    assert data["plots"]["history"][1]["figure"]["data"][1]["y"] == [1, 1]
    assert "Rule a → b d → c2" in words
    assert "What changed" not in read(ruleduck.open_store("s.duckdb").run(1).report())[0]


def test_a_new_rule_that_is_significant_comes_before_one_that_chance_brought(read):
    table = sales("ab*40 a1*60 b1*60 12*40", "ab*60 a1*40 b1*72 12*28 cd*20")
    options = {"time": "sold", "window": "1d", "min_count": 5, "min_confidence": 0.55}
    for day in ("2026-03-01", "2026-03-02"):
        run = ruleduck.mine(table, as_of=day, store="s.duckdb", **options)
    new = read(run.report())[0].partition("Newly above")[2].partition("Each list")[0]
    assert new.index("Now in 20 baskets") < new.index("a → b")


def test_a_rule_that_only_follows_its_right_sides_sales_is_told_from_a_shift(read):
    table = sales("ab*200 a1*200 b2*200 12*200", "ab*40 a1*360 b2*40 12*360")
    options = {"time": "sold", "window": "1d", "min_count": 5, "min_confidence": 0.05}
    for day in ("2026-03-01", "2026-03-02"):
        run = ruleduck.mine(table, as_of=day, store="s.duckdb", **options)
    followers = read(run.report())[0].partition("Moved only with")[2].partition("Dropped below")[0]
    assert "→ b Its right side was in 50% of all baskets, and is now in 10%." in followers


def test_large_runs_compare_their_commonest_itemsets_and_invent_no_change(read, monkeypatch):
    monkeypatch.setattr(history_facts, "MOST_COMPARED", 4)
    words, _ = read(two_nights().report())
    assert "Only the rules of the commonest itemsets are compared" in words
    assert "Dropped below a threshold 1 rule a → b" in words
    assert "Newly above the thresholds 2 rules" in words


@pytest.mark.parametrize(
    ("command", "heading"),
    [
        (["mine", "--shape", "attributes"], "What goes together"),
        (["learn", "--target", "left", "--model", "set"], "Every rule that fits a row votes"),
        (["learn", "--target", "spend"], "Mean spend"),
        (["learn"], "Groups of similar rows"),
        (["subgroups", "--target", "left"], "Where “left” is “yes” most often"),
        (["subgroups", "--target", "spend"], "Size against mean"),
    ],
)
def test_the_command_reports_a_run_of_any_kind(cli, read, churn, command, heading):
    spend = [100 * (n < 80) + n % 37 + 0.5 for n in range(200)]
    churn.append_column("spend", [spend]).to_pandas().to_csv("churn.csv", index=False)
    assert (made := cli(command[0], "churn.csv", *command[1:])).code == 0, made.err
    outcome = cli("report", "results.duckdb")
    assert (outcome.code, outcome.out) == (0, "")
    assert "Wrote report.html" in outcome.err
    assert heading in read("report.html")[0]
    assert str(Path.cwd()) not in Path("report.html").read_text(encoding="utf-8")
    assert "<b>Run 1</b>" in ruleduck.open_store("results.duckdb").run(kind=None)._repr_html_()


def test_the_command_takes_the_kind_that_ran_last_and_asks_which_job(cli, churn):
    ruleduck.mine(SHOP, store="s.duckdb")
    ruleduck.learn(churn, target="left", store="s.duckdb")
    assert "run 2, of `ruleduck learn`" in cli("report", "s.duckdb").err
    assert "run 1, of `ruleduck mine`" in cli("report", "s.duckdb", "--run", 1).err
    assert "--segment is for runs of baskets" in cli("report", "s.duckdb", "--segment", "x").err
    ruleduck.subgroups(churn, target="left", store="s.duckdb", job="why")
    assert 'give --job, one of "default", "why"' in cli("report", "s.duckdb").err
    assert "run 3" in cli("report", "s.duckdb", "--job", "why").err
    assert 'did you mean "why"' in cli("report", "s.duckdb", "--job", "whyy").err


def test_it_replaces_only_a_page(cli, shop):
    ruleduck.mine(shop, min_count=1)
    Path("sales.csv").write_text("precious")
    Path("link.html").symlink_to(shop)
    before = shop.read_bytes()
    for output, reason in (
        ("sales.csv", "must end in .html"),
        ("link.html", "will not be overwritten"),
        ("missing/report.html", "folder does not exist"),
    ):
        outcome = cli("report", shop, "--output", output)
        assert outcome.code == 2 and reason in outcome.err
    assert (shop.read_bytes(), Path("sales.csv").read_text()) == (before, "precious")


def test_a_failed_write_leaves_the_old_page(monkeypatch):
    run = ruleduck.mine(SHOP)
    Path("report.html").write_text("yesterday")

    def fail(_):
        raise OSError("No space left on device")

    monkeypatch.setattr("os.fsync", fail)
    with pytest.raises(ruleduck.LimitError, match=r"a disk is full \(No space left"):
        run.report()
    assert [(p.name, p.read_text()) for p in Path().iterdir()] == [("report.html", "yesterday")]


def test_jobs_of_every_kind_write_their_pages(cli, read, shop, churn):
    churn.to_pandas().to_csv("churn.csv", index=False)
    Path("jobs.toml").write_text(
        'store = "s.duckdb"\nsource = "churn.csv"\ntarget = "left"\n'
        '[jobs.sales]\nsource = "shop.duckdb"\nmin_count = 2\nreport = "sales.html"\n'
        '[jobs.lost]\ncommand = "learn"\nreport = "missing/lost.html"\n'
        '[jobs.model]\ncommand = "learn"\nreport = "model.html"\n'
        '[jobs.why]\ncommand = "subgroups"\nreport = "why.html"\n'
    )
    assert "folder does not exist" in cli("run", "jobs.toml", "--check").err
    assert not list(Path().glob("*.html"))
    jobs = json.loads(cli("run", "jobs.toml", "--format", "json").out)["jobs"]
    assert [job["status"] for job in jobs] == ["succeeded", "failed", "succeeded", "succeeded"]
    assert jobs[1]["run_id"] and not jobs[1]["report"]
    for job in (jobs[0], *jobs[2:]):
        assert f"Run {job['run_id']} of the job {job['job']}" in read(job["report"])[0]

    Path("sales.html").unlink()
    (again,) = ruleduck.run_jobs("jobs.toml", job="sales")
    assert again.status == "skipped" and again.report.exists()


def test_a_jobs_page_says_that_later_nights_failed_until_one_goes_well(read):
    save_shop(sales("ab*3", "ab*3"))
    file = saved(
        "jobs.toml",
        '[jobs.j]\nsource = "shop.duckdb"\ntime = "sold"\nmax_staleness = "0d"\nreport = "j.html"',
    )

    def night(day):
        (outcome,) = ruleduck.run_jobs(file, as_of=day)
        words = read("j.html")[0]
        assert "Run 1 of the job j" in words and "--max-staleness is" not in words
        return outcome.status, "".join(re.findall(r"has failed (.+?) since", words))

    assert night("2026-03-02") == ("succeeded", "")
    assert night("2026-02-01") == ("failed", "")
    assert night("2026-03-03") == ("failed", "once")
    assert night("2026-03-04") == ("failed", "2 times")
    assert night("2026-03-02") == ("skipped", "")


def test_the_matrix_has_its_cells_as_a_table(read):
    words, data = read(ruleduck.mine(SHOP, min_count=5).report())
    assert "a b 100% 3.33× 30 21" in words
    assert len(data["plots"]["matrix"][0]["figure"]["data"][1]["text"]) == 8


def test_jobs_may_not_share_a_page(cli):
    Path("jobs.toml").write_text('report = "a.html"\n[jobs.one]\n[jobs.two]\n')
    assert 'several jobs have the report "a.html"' in cli("run", "jobs.toml").err


def test_a_notebook_shows_the_best_rules_as_text(demo):
    html = ruleduck.mine([["<i>", "b"]] * 30 + [["c"]] * 30, min_count=2)._repr_html_()
    assert "&lt;i&gt;" in html and "<i>" not in html and "<script" not in html
    assert all(each in demo._repr_html_() for each in ("parmesan", "8.01×", "revenue", "customers"))


def test_only_the_plots_import_plotly_and_nothing_imports_pandas(shop):
    code = (
        "import sys, ruleduck; run = ruleduck.mine('shop.duckdb', min_count=1); "
        "ruleduck.run_jobs; print('plotly' in sys.modules); run.report(); "
        "print({'plotly.basedatatypes', 'pandas'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["False", "set()"]


def shops(**texts):
    return pa.Table.from_pylist(
        [
            {"shop": None if shop == "null" else shop, "basket": number, "item": item}
            for shop, text in texts.items()
            for number, basket in enumerate(baskets(text))
            for item in basket
        ]
    )


def test_each_segment_has_its_own_threshold(read):
    table = shops(north="ab*40 c*60", south="ab*10 c*20", tiny="a")
    words, _ = read(ruleduck.mine(table, by="shop", top=2).report())
    assert "A rule needs 10 to 40 baskets, depending on its segment, and" in words
    words, _ = read(ruleduck.mine(table, by="shop", min_support=0.2).report(segment="tiny"))
    assert "A rule needs 20% of its segment’s baskets" in words


def test_counts_that_were_chosen_for_each_segment_are_given_as_a_range(read, monkeypatch):
    monkeypatch.setattr(budget, "CHOSEN_RULES", 100)
    table = shops(bulk="mnopqrs*7 ab*8", small="ab*5")
    words, _ = read(ruleduck.mine(table, by="shop").report())
    assert "A rule needs 5 to 8 baskets, depending on its segment, and" in words


def test_the_segment_of_nulls_is_chosen_by_its_name_on_the_page(read, rules_of):
    run = ruleduck.mine(shops(north="ab*40 c*60", null="cd*10 a*20"), by="shop", min_count=5)
    assert rules_of(read(run.report(segment="(none)"))[1]) == {("c", "d"): 10, ("d", "c"): 10}


def test_a_filtered_run_does_not_claim_every_row(read):
    run = ruleduck.mine(shops(north="ab*5", south="ab*5"), where="shop = 'north'", **LINES)
    words, _ = read(run.report())
    assert "Only some of the source’s rows were chosen" in words
    assert "No row was left out" not in words


def test_what_the_options_left_out_is_not_put_down_to_the_data(read):
    words, _ = read(ruleduck.mine(baskets("ab*2 c"), min_count=1, keep="maximal").report())
    assert "options may have left out better ones" in words
    assert "more baskets are needed" not in words

    words, _ = read(ruleduck.mine(SHOP, top=1).report())
    assert "keep only some of the rules that hold" in words

    table = shops(north="ab*20 cd*20")
    table = table.append_column("aisle", [[f"of {item}" for item in table["item"].to_pylist()]])
    words, _ = read(ruleduck.mine(table, hierarchy="aisle", **LINES).report())
    assert "an item with its own group" in words


def test_a_default_alone_is_not_counted_as_a_rule(read):
    noise = pa.table({"x": list("aabb") * 10, "y": list("pq") * 20})
    assert "rules 0" in read(ruleduck.learn(noise, target="y").report())[0]


@pytest.mark.parametrize("options", [{}, {"diverse": True}, {"known": "plan = 'trial'"}])
def test_subgroups_say_when_more_than_quality_orders_them(read, churn, options):
    words, _ = read(ruleduck.subgroups(churn, target="left", **options).report())
    assert ("need not follow the quality" in words) == bool(options)


def test_a_segments_page_says_that_items_are_followed_in_all(read):
    for north in ("ab*20 c*20", "ab*40"):
        table = shops(north=north, south="ab*20 c*20")
        run = ruleduck.mine(table, by="shop", job="shops", store="s.duckdb", **LINES)
    assert "across all segments together" in read(run.report(segment="north"))[0]


def test_a_job_of_offers_writes_its_page(read, shop):
    keys = 'source = "shop.duckdb"\ncommand = "offers"\nreport = "offers.html"'
    (outcome,) = ruleduck.run_jobs(saved("jobs.toml", f"[jobs.j]\n{keys}"))
    assert "What to offer with each product" in read(outcome.report)[0]


def test_a_segments_page_has_that_segments_offers(read, rows_in):
    table = shops(north="ab*30 cd*30 ef*30", south="ac*30 bd*30 ef*30")
    options = {"by": "shop", "store": "s.duckdb", "job": "shops", **LINES}
    offers, mined = ruleduck.offers(table, **options), ruleduck.mine(table, **options)
    for run in (offers, mined):
        for segment, wanted in (("south", {"c"}), (None, {"b", "c"})):
            rows = rows_in(read(run.report(segment=segment))[1], "offers")
            assert {row["right"][0] for row in rows if row["left"] == ["a"]} == wanted

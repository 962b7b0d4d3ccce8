"""A run of `offers` has the weights that a plain solver finds, and scores carts as documented."""

import random
from datetime import date, timedelta

import duckdb
import numpy as np
import pyarrow as pa
import pytest
from scipy.optimize import nnls
from shops import as_lines, holding, query, random_baskets
from shorthand import baskets, saved

import ruleduck
from ruleduck.apriori.lists import reading
from ruleduck.recommending import scoring
from ruleduck.recommending.fitting import rule_weights
from ruleduck.recommending.pairs import counting, strongest

ITEMS = "abcdefghijkl"
LAST_DAY = date(2026, 6, 30)


class Shop:
    """Random baskets, each with a day and maybe a customer, and their weights by the manual."""

    def __init__(self, seed, n_baskets=150):
        chance = random.Random(seed)
        self.baskets = [each for each in random_baskets(seed, n_baskets, ITEMS) if each]
        # Several baskets are of the last day, so ages count from that.
        self.ages = [0] * 5 + [chance.randrange(300) for _ in self.baskets[5:]]
        self.customers = [chance.choice(["ann", "bob", "it's", None]) for _ in self.baskets]
        self.recencies = 0.5 ** (np.array(self.ages) / 90)
        weights = self.recencies / np.sqrt(list(map(len, self.baskets)))
        # An item with no name is in each basket of two items or more. Its rules are the base rates.
        self.holds = np.array(
            [[*(item in each for item in ITEMS), len(each) > 1] for each in self.baskets], float
        )
        self.together = self.holds.T * (weights / weights.mean()) @ self.holds

    @property
    def lines(self):
        return pa.Table.from_pylist(
            [
                {"basket": key, "item": item, "day": LAST_DAY - timedelta(age), "who": customer}
                for key, (basket, age, customer) in enumerate(
                    zip(self.baskets, self.ages, self.customers, strict=True)
                )
                for item in basket + basket[:1]  # A repeated line counts once.
            ]
        )

    def lift(self, one, other):
        both, of_one, of_other = (holding(self.baskets, each) for each in (one + other, one, other))
        return both * len(self.baskets) / (of_one * of_other)

    def weights(self):
        ridge = 0.1 * np.sqrt(len(self.baskets))
        found = {}
        for target, item in enumerate(ITEMS):
            partners = [
                place
                for place, each in enumerate(ITEMS)
                if each != item and self.lift(each, item) > 1
            ]
            partners.append(-1)
            among = self.together[np.ix_(partners, partners)] + ridge * np.eye(len(partners))
            lower = np.linalg.cholesky(among)
            solution, _ = nnls(lower.T, np.linalg.solve(lower, self.together[partners, target]))
            found |= {([*ITEMS, ""][a], item): w for a, w in zip(partners, solution, strict=True)}
        return {rule: weight for rule, weight in found.items() if weight >= 0.002 or not rule[0]}

    def scores(self, weights, cart, customer):
        own = self.recencies * [each == customer and bool(each) for each in self.customers]
        shares = own @ self.holds / (own.sum() + 7)
        found = {}
        for item, count, share in zip(ITEMS, self.together.diagonal(), shares, strict=False):
            of_rules = sum(weights.get((each, item), 0) for each in cart) * (1.5 if share else 1)
            popularity = 0.2 * count / len(self.baskets)
            if set(cart) & set(ITEMS):
                popularity += weights["", item]
            if share:
                reason = "rule" if of_rules >= 0.75 * share else "history"
            else:
                reason = "rule" if of_rules >= popularity / 2 else "popular"
            score = (of_rules + 0.75 * share + popularity) / (count + 1) ** 0.1
            if item not in cart:
                found[item] = score, reason
        return found


def stored_weights(run):
    rows = query(
        run,
        """
        SELECT cause.item AS cause, effect.item AS effect, weight
        FROM ruleduck.stored_offer_rules AS rule
        JOIN ruleduck.stored_offer_items AS cause ON cause.item_id = antecedent_id
        JOIN ruleduck.stored_offer_items AS effect ON effect.item_id = rule.item_id
        UNION ALL
        SELECT '', item, base_rate FROM ruleduck.stored_offer_items
        """,
    )
    return {(row["cause"], row["effect"]): row["weight"] for row in rows}


def offered(rows):
    return "".join(row["item"] for row in rows)


@pytest.mark.parametrize("seed", range(4))
def test_weights_are_those_of_a_plain_solver_however_the_work_is_cut_up(seed, monkeypatch):
    monkeypatch.setattr(rule_weights, "SWEEPS", 500)
    if seed % 2:
        monkeypatch.setattr(reading, "FEWEST_LINES_PER_BLOCK", 100)
        monkeypatch.setattr(reading, "SHARE_OF_MEMORY", 0)
        monkeypatch.setattr(counting, "PAIRS_PER_STRIPE", 20)
        monkeypatch.setattr(rule_weights, "CELLS_PER_BATCH", 50)
    monkeypatch.setattr(counting, "MOST_CELLS_PER_PAIR", [0, 0.02, 0.02, 100][seed])
    shop = Shop(seed)
    run = ruleduck.offers(shop.lines, min_count=1, **({"time": "day"} if seed < 2 else {}))
    assert stored_weights(run) == pytest.approx(shop.weights(), abs=1e-4)


def test_rare_items_that_come_together_still_share_their_weight(monkeypatch):
    sales = baskets("pqr*30 pq*10 x*60")
    whole = stored_weights(ruleduck.offers(sales))
    monkeypatch.setattr(rule_weights, "COMMON_ITEMS", 1)
    assert stored_weights(ruleduck.offers(sales)) == whole
    assert whole["p", "r"] == pytest.approx(whole["q", "r"], abs=0.01)
    assert whole["p", "r"] > 0.1


def test_the_strongest_partners_are_kept_in_any_order(monkeypatch):
    monkeypatch.setattr(strongest, "FEWEST_WAITING", 0)
    chance = np.random.default_rng(0)
    items, partners = np.divmod(chance.permutation(900), 30)
    strengths, most = chance.integers(0, 6, 900) / 4, chance.integers(1, 4, 30)
    kept = strongest.Strongest(most)
    for part in np.split(np.arange(900), 18):
        kept.add(counting.Pairs(items, partners, items, strengths)[part], strengths[part])
    in_order = sorted(zip(items, -strengths, -partners, strict=True))
    expected = [-row[2] for place, row in enumerate(in_order) if place % 30 < most[row[0]]]
    assert kept.pairs().partners.tolist() == expected


@pytest.mark.parametrize("seed", range(4))
def test_carts_are_scored_as_documented_through_every_interface(seed, monkeypatch):
    monkeypatch.setattr(scoring, "LINES_PER_BATCH", 100)
    shop, chance = Shop(seed), random.Random(seed)
    run = ruleduck.offers(shop.lines, customer="who", min_count=1)
    weights, top, no_filler = stored_weights(run), [1, 3, 3, 20][seed], seed % 2 == 1
    carts = [chance.sample(ITEMS + "?", chance.randint(0, 5)) for _ in range(30)]
    customers = [chance.choice(["ann", "it's", "new", None]) for _ in carts]
    lines = as_lines({"": carts})
    lines = lines.append_column("who", pa.array(customers).take(lines["basket"]))
    options = {"top": top, "never_offer": "b", "no_filler": no_filler}
    found = list(run.recommend(carts=lines, customer="who", **options))

    for number, (cart, customer) in enumerate(zip(carts, customers, strict=True)):
        scores = shop.scores(weights, cart, customer)
        allowed = [item for item in scores if item != "b"]
        allowed = [item for item in allowed if not (no_filler and scores[item][1] == "popular")]
        best = sorted(allowed, key=scores.get, reverse=True)[:top]
        rows = [row for row in found if row["basket"] == number]
        assert [(row["rank"], row["item"]) for row in rows] == list(enumerate(best, 1))
        for row in rows:
            item = row["item"]
            assert (row["score"], row["reason"]) == pytest.approx(scores[item], abs=1e-5)
            assert (row["rule"] is None) == (row["reason"] != "rule")
            if row["rule"]:
                cause = max(cart, key=lambda each: weights.get((each, item), 0))
                count = holding(shop.baskets, cause + item)
                assert (row["rule"], row["count"]) == (f"{{{cause}}} => {{{item}}}", count)
                assert row["confidence"] == count / holding(shop.baskets, cause)
                assert row["lift"] == shop.lift(cause, item) > 1

    run.store.register("carts", lines.rename_columns({"who": 'the "who"'}))
    in_sql = f"top := {top}, never_offer := ['b'], no_filler := {no_filler}"
    sql = f"FROM ruleduck.recommend_carts('carts', customer := 'the \"who\"', {in_sql})"
    assert query(run, sql) == found
    one = list(run.recommend(carts[0], customer=customers[0], **options))
    assert [{"basket": 0, **row} for row in one] == [row for row in found if row["basket"] == 0]
    sql = f"FROM ruleduck.recommend(?, customer := ?, {in_sql})"
    assert query(run, sql, carts[0], customers[0]) == one


def test_a_rule_has_the_id_that_mining_gives_it():
    sales = [["café", "thé"]] * 10 + [["x"]] * 10
    by_offers, by_mining = (
        call(sales).recommend("café", top=1) for call in (ruleduck.offers, ruleduck.mine)
    )
    assert by_offers.to_arrow()["rule_id"] == by_mining.to_arrow()["rule_id"]


@pytest.mark.parametrize("call", [ruleduck.offers, ruleduck.mine])
def test_a_rule_with_a_lift_of_one_is_no_reason(call):
    run = call(baskets("pm*10 qm*10"))
    assert {row["reason"] for row in run.recommend("p")} == {"popular"}
    assert not run.recommend("p", no_filler=True)


@pytest.mark.parametrize("call", [ruleduck.offers, ruleduck.mine])
def test_blocked_items_give_way_to_others_and_still_lead_to_offers(call):
    names = {"p": "GAS 1", "q": "GAS_%", "r": "bun", "s": "bun", "t": "tea", "x": "x"}
    lines = as_lines({"": baskets("pqrst*10 x*10")})
    lines = lines.append_column("name", pa.array(map(names.get, lines["item"].to_pylist())))
    run = call(lines, item="item", label="name")
    for patterns, rest in {("GAS*",): "rs", ("GAS_*", "s"): "pr", ("bun",): "pq"}.items():
        assert sorted(offered(run.recommend("t", top=2, never_offer=patterns))) == list(rest)
    assert offered(run.recommend("p", top=1, never_offer=["GAS*", "bun"])) == "t"
    assert run.recommend("t", never_offer=["tee", "bun"]).notices == [
        'No item matches --never-offer "tee"; did you mean "tea"?'
    ]


def test_what_a_run_never_offers_is_in_no_page_and_no_cart():
    lines = as_lines({"": baskets("pqr*30 x*30")}).rename_columns({"store": "who"})
    run = ruleduck.offers(lines, never_offer=["q", "z"], customer="who")
    assert {row["offer"] for row in run.offers} == {"p", "r"}
    assert {row["item"] for row in run.offers} == {"p", "q", "r"}
    assert offered(run.recommend("p", customer="")) == "rx"
    assert any('--never-offer "z"' in notice for notice in run.notices)


def visits(**baskets_by_customer):
    rows = [
        {"basket": f"{customer} {number}", "item": item, "customer_id": customer}
        for customer, text in baskets_by_customer.items()
        for number, basket in enumerate(baskets(text))
        for item in basket
    ]
    return pa.Table.from_pylist(rows)


def test_with_no_cart_a_customer_is_offered_their_next_basket():
    run = ruleduck.offers(visits(ann="pq*6 p*3", bob="r*8", cy="s*30"), customer="customer_id")
    assert offered(run.recommend(customer="ann", no_filler=True)) == "pq"
    assert offered(query(run, "FROM ruleduck.recommend([], customer := 'ann', top := 2)")) == "pq"
    everyone = run.recommend(customer="customer_id", top=1)
    assert [(row["customer_id"], row["item"], row["reason"]) for row in everyone] == [
        ("ann", "p", "history"),
        ("bob", "r", "history"),
        ("cy", "s", "history"),
    ]
    stranger = run.recommend(customer="dee", top=1)
    assert offered(stranger) == "s" and "no history" in stranger.notices[0]


@pytest.mark.parametrize("kind", [pa.int64(), pa.float64(), pa.string()])
def test_a_customer_goes_by_their_number_in_any_type(kind):
    lines = visits(**{"1700": "p*9", "1800": "q*20"})
    lines = lines.set_column(2, "customer_id", lines["customer_id"].cast(kind))
    run = ruleduck.offers(lines, customer="customer_id")
    for customer in (1700, "1700", 1700.0):
        assert offered(run.recommend(customer=customer, top=1)) == "p"
        sql = "FROM ruleduck.recommend([], customer := ?, top := 1)"
        assert offered(query(run, sql, customer)) == "p"
    carts = pa.table({"basket": [1], "item": ["?"], "customer_id": [1700.0]})
    assert offered(run.recommend(carts=carts, customer="customer_id", top=1)) == "p"


def test_carts_get_no_history_unless_their_customer_is_named():
    lines = visits(ann="p*6 q*6", bob="r*8")
    run = ruleduck.offers(lines, customer="customer_id")
    assert "history" not in {row["reason"] for row in run.recommend(carts=lines)}
    assert "history" in {
        row["reason"] for row in run.recommend(carts=lines, customer="customer_id")
    }


def test_histories_are_stored_only_if_the_customer_was_named():
    lines = visits(ann="pq*6", bob="r*8")
    assert ruleduck.mine(lines, store="s.duckdb").settings["customer"] == "customer_id"
    run = ruleduck.offers(lines, store="s.duckdb")
    assert "customer" not in run.settings and "--customer" not in " ".join(run.notices)
    with pytest.raises(ruleduck.InputError, match="run `ruleduck offers` with --customer"):
        run.recommend(customer="ann")
    with duckdb.connect("s.duckdb") as store:
        assert store.sql("FROM ruleduck.stored_histories").fetchall() == []
        with pytest.raises(duckdb.Error, match="no histories"):
            store.sql("FROM ruleduck.recommend([], customer := 'ann')").fetchall()


def dated(*sales):
    rows = [
        f"{number}-{copy},{item},{day}"
        for number, (text, day) in enumerate(sales)
        for copy, basket in enumerate(baskets(text))
        for item in basket
    ]
    return saved("sales.csv", "\n".join(["order,item,date", *rows]))


def test_recent_baskets_count_for_more_and_a_stray_date_takes_nothing_from_them():
    sales = dated(
        ("pq*120", "2025-01-01"), ("pr*60 x*200", "2026-01-01"), ("pq", "2926-01-01"), ("y*9", "")
    )
    assert offered(ruleduck.offers(sales).recommend("p", top=1)) == "r"
    assert offered(ruleduck.offers(sales, half_life="500w").recommend("p", top=1)) == "q"
    assert offered(ruleduck.offers(sales, plain=True).recommend("p", top=1)) == "q"


def test_each_segment_has_offers_of_its_own():
    shops = {"x": baskets("pq*9 z*9"), "y": baskets("pr*9 z*9"), None: baskets("ps*9 z*9")}
    run = ruleduck.offers(as_lines(shops), by="store")
    expected = {"x": "q", "y": "r", None: "s"}
    assert {row["segment"]: row["offer"] for row in run.offers if row["item"] == "p"} == expected
    carts = as_lines({store: baskets("p") for store in shops})
    assert {row["store"]: row["item"] for row in run.recommend(carts=carts, top=1)} == expected
    assert offered(run.recommend("p", segment="y")) == "rz"


def test_with_a_level_groups_are_offered_for_a_carts_items():
    products = pa.table({"item": list("pqrx"), "aisle": list("AABX")})
    sales = as_lines({"": baskets("pr*5 qr*5 x*10")})
    run = ruleduck.offers(sales, products=products, hierarchy="aisle", level="aisle")
    assert [row["rule"] for row in run.recommend("p", no_filler=True)] == ["{A} => {B}"]


def test_recommend_uses_a_jobs_offers_and_else_its_rules():
    def first_offers(**choice):
        arguments = "".join(f", {name} := {value!r}" for name, value in choice.items())
        with duckdb.connect("s.duckdb") as store:
            sql = f"SELECT item FROM ruleduck.recommend(['p'], top := 1{arguments})"
            ((in_sql,),) = store.sql(sql).fetchall()
        return in_sql + offered(ruleduck.recommend("s.duckdb", "p", top=1, **choice))

    ruleduck.mine(baskets("pq*9 x*9"), store="s.duckdb")
    assert first_offers() == "qq"
    ruleduck.offers(baskets("pr*9 x*9"), store="s.duckdb")
    ruleduck.mine(baskets("ps*9 x*9"), store="s.duckdb")
    ruleduck.mine(baskets("pt*9 x*9"), store="s.duckdb", job="other")
    assert first_offers() == first_offers(job="default") == first_offers(run=2) == "rr"
    assert (first_offers(run=3), first_offers(job="other")) == ("ss", "tt")


@pytest.mark.parametrize("sales", ["p", "p*9 q*9", "pq"])
def test_baskets_with_no_pattern_make_a_run_with_no_rules(sales):
    run = ruleduck.offers(baskets(sales))
    assert (run.n_rules, list(run.offers), offered(run.recommend("q"))) == (0, [], "p")


def test_a_run_in_which_every_item_is_rare_offers_nothing():
    run = ruleduck.offers(baskets("pq rs"), min_count=2)
    assert (list(run.offers), list(run.recommend("p"))) == ([], [])


def test_a_basket_that_is_too_long_is_refused_by_its_key(monkeypatch):
    monkeypatch.setattr(counting, "LONGEST_BASKET", 3)
    with pytest.raises(ruleduck.LimitError, match=r'basket "1" has 4 .* --max-basket-size'):
        ruleduck.offers(baskets("pq pqrs"))

"""The fields of the rows that Python iterates over. At run time, each row is a plain `dict`."""

from typing import Any, Literal, NotRequired, TypedDict


class Itemset(TypedDict):
    """A row of `Run.itemsets`."""

    job: str
    run_id: int
    segment: str | None
    items: list[str]
    size: int
    count: int
    support: float
    is_closed: bool | None
    is_maximal: bool | None
    is_generator: bool
    labels: list[str]


class Rule(TypedDict):
    """A row of `Run.rules`. A measure that can come to 0/0 may be None."""

    job: str
    run_id: int
    segment: str | None
    rule_id: str
    rule: str
    antecedent: list[str]
    consequent: list[str]
    count: int
    antecedent_count: int
    consequent_count: int
    n_baskets: int
    support: float
    confidence: float
    lift: float
    leverage: float
    conviction: float
    improvement: float
    is_redundant: bool
    antecedent_support: float
    consequent_support: float
    confidence_low: float
    confidence_high: float
    added_value: float
    certainty: float | None
    zhangs_metric: float | None
    jaccard: float
    cosine: float
    kulczynski: float
    imbalance: float
    odds_ratio: float | None
    phi: float | None
    chi_square: float | None
    p_value: float
    adjusted_p_value: float
    is_significant: bool
    revenue: float | None
    customers: int | None
    top_customer_share: float | None
    anonymous_share: float | None
    adjusted_lift: float
    antecedent_labels: list[str]
    consequent_labels: list[str]
    expected_count: float
    antecedent_revenue: float | None
    consequent_revenue: float | None
    basket_revenue: float | None
    extra_revenue: float | None


class BestRule(Rule):
    """A row of `Run.best_rules`."""

    rank: int
    summary: str


class Offer(TypedDict):
    """A row of `recommend`. Unless its reason is a rule, the rule's fields are None."""

    basket: NotRequired[Any]
    """The cart's key, if there are many carts. A table's key columns keep their own names."""
    rank: int
    item: str
    label: str
    reason: Literal["rule", "history", "popular"]
    rule: str | None
    confidence: float | None
    lift: float | None
    count: int | None
    rule_id: str | None
    score: float | None


class Substitute(TypedDict):
    """A row of `SubstituteRun.substitutes`: an item, and one that is bought in its place."""

    job: str
    run_id: int
    segment: str | None
    item: str
    label: str
    rank: int
    substitute: str
    substitute_label: str
    score: float
    """By how many standard errors the shared customers exceed those that are expected."""
    customers: int
    shared_customers: int
    expected_customers: float
    together: int
    expected_together: float
    shared_share: float
    """The share of the item's customers who also bought this substitute."""
    covered_share: float
    """The share who also bought any of the item's listed substitutes."""


class PageOffer(TypedDict):
    """A row of `OfferRun.offers`: one slot of an item's page."""

    job: str
    run_id: int
    segment: str | None
    item: str
    label: str
    rank: int
    offer: str
    offer_label: str
    score: float
    count: int | None
    """The baskets that hold both. It is None if the reason is the item's category."""
    reason: Literal["rule", "category", "guess"]
    category: str | None

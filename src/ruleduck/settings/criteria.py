"""What itemsets and rules must meet: the same options for mining them and for reading them."""

from dataclasses import dataclass

from ruleduck.settings.headings import FILTERS, THRESHOLDS
from ruleduck.settings.options import (
    Names,
    Number,
    Options,
    number,
    option,
    share,
    switch,
    texts,
    whole,
)


@dataclass(frozen=True, kw_only=True)
class ItemsetCriteria(Options):
    min_support: Number | None = option(
        share, "SHARE", "The least share of baskets with the items: 0.02 or 2%.", THRESHOLDS
    )
    min_count: int | None = option(
        whole(1), "N", "The least number of baskets with the items.", THRESHOLDS
    )
    max_size: int | None = option(
        whole(1), "N", "The most items in an itemset or rule.", THRESHOLDS
    )
    containing: Names = option(
        texts, "ITEM", "Must hold this item or label; * is any text. Repeatable.", FILTERS, ()
    )


@dataclass(frozen=True, kw_only=True)
class RuleCriteria(ItemsetCriteria):
    min_confidence: Number | None = option(
        share, "SHARE", "The least confidence of a rule: 0.5 or 50%.", THRESHOLDS
    )
    min_lift: Number | None = option(number, "NUMBER", "The least lift of a rule.", THRESHOLDS)
    drop_redundant: bool = option(
        switch, "", "Leave out rules that a more general rule matches or beats.", FILTERS, False
    )

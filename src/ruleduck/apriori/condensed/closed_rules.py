"""Derives the closed or maximal itemsets and their rules, where all itemsets would be too many.

The sides of a rule are then in no level, so they are rows of items, counted by `Closures`.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from ruleduck.apriori import thresholds
from ruleduck.apriori.baskets import Baskets
from ruleduck.apriori.condensed.closed_improvement import Lattice
from ruleduck.apriori.condensed.closures import Closures
from ruleduck.apriori.rule_tables import RuleTables
from ruleduck.apriori.steering.constraints import Constraints
from ruleduck.apriori.steering.limits import TooManyRules, rules_of_one, set_by
from ruleduck.arrays import (
    Flags,
    Ints,
    arrow_table,
    concatenated_fields,
    distinct_rows,
    runs_within,
)
from ruleduck.settings.mining import Settings

CELLS_PER_BATCH = 1 << 22
# Each rule here stores its own sides, so their items count against --max-itemsets.
ITEMS_PER_ITEMSET = 10


@dataclass(frozen=True)
class _Rules:
    """Rules of one shape. A side has a column of item codes for each rule."""

    itemsets: Ints
    """Generators with the count of each rule."""
    antecedents: Ints
    consequents: Ints

    def __len__(self) -> int:
        return len(self.itemsets)

    def __getitem__(self, chosen: Flags | Ints | slice) -> "_Rules":
        return _Rules(
            self.itemsets[chosen], self.antecedents[:, chosen], self.consequents[:, chosen]
        )


class ClosedRules:
    def __init__(self, baskets: Baskets, constraints: Constraints, closures: Closures) -> None:
        self._baskets, self._constraints, self._closures = baskets, constraints, closures
        settings, ranks = baskets.settings, baskets.items.name_ranks
        self._on_right = constraints.on_right.take(ranks)
        # One generator stands for all that have the same closure.
        standing_for = np.full(len(closures.counts), -1)
        self._kept: list[Ints] = []
        for generators, items in closures.closures_by_size():
            if items.shape[1] >= (constraints.searched_size or np.inf):  # Not known to be whole.
                break
            is_allowed = constraints.allowed.take(ranks).take(items).all(axis=1)
            generators, items = generators[is_allowed], items[is_allowed]
            standing_for[generators] = self._find(items) if items.shape[1] else generators
            is_kept = (standing_for[generators] == generators) & constraints.admit(ranks[items])
            if settings.keep == "maximal":
                is_kept &= closures.is_maximal[generators]
            if items.shape[1] and is_kept.any():
                self._kept.append(items[is_kept])
        self._singles = closures.items[closures.sizes[closures.sources] == 0, None]
        self._lattice = Lattice(closures, standing_for)

    def rule_tables(self, settings: Settings) -> RuleTables:
        found = list(self._by_consequent_size(settings))
        batches = [rules for same_size in found for rules in same_size]
        parts = [part.T for rules in batches for part in (rules.antecedents, rules.consequents)]
        wholes = [np.sort(np.vstack([each.antecedents, each.consequents]).T) for each in batches]
        itemsets, ids = self._numbered([*parts, *wholes, self._singles])
        sides, whole_ids = iter(ids[: len(parts)]), iter(ids[len(parts) :])

        tables = []
        for same_size in found:
            rows = [(next(whole_ids), next(sides), next(sides)) for _ in same_size]
            itemset_ids, antecedent_ids, consequent_ids = map(
                np.concatenate, zip(*rows, strict=True)
            )
            general = self._lattice.best_general_confidence(
                np.concatenate([self._find(rules.antecedents.T) for rules in same_size]),
                np.concatenate(
                    [np.full(len(rules), len(rules.antecedents)) for rules in same_size]
                ),
                np.hstack([rules.consequents for rules in same_size]).T,
            )
            tables.append(
                arrow_table(
                    itemset_id=itemset_ids,
                    antecedent_id=antecedent_ids,
                    consequent_id=consequent_ids,
                    best_general_confidence=general,
                )
            )
        return RuleTables.from_parts(itemsets, tables)

    def _by_consequent_size(self, settings: Settings) -> Iterator[list[_Rules]]:
        """As in `RuleMaker`, consequents grow only from rules that passed."""
        passed = [_Rules(self._find(items), items.T, items.T[:0]) for items in self._kept]
        self._look_ahead(passed, settings)
        n_rules = n_items = size = 0
        while passed and size != settings.max_consequent:
            parents, passed = passed, []
            for rules in parents:
                batches = []
                for grown in self._grow(rules, settings):
                    batches.append(grown)
                    n_rules += len(grown)
                    n_items += grown.antecedents.size + grown.consequents.size
                    _check(n_rules, n_items, size, settings)
                if sum(map(len, batches)):
                    passed.append(_Rules(**concatenated_fields(batches)))
            size += 1
            if passed:
                yield [rules[self._with_lift(rules, settings)] for rules in passed]

    def _look_ahead(self, wholes: list[_Rules], settings: Settings) -> None:
        """The items beyond an itemset's generator follow from it, in every combination."""
        n_rules = n_items = 0
        for rules in wholes:
            spare = self._on_right[rules.antecedents].sum(0) - self._closures.sizes[rules.itemsets]
            for n_spare, n in zip(*np.unique(spare[spare > 0], return_counts=True), strict=True):
                sure = int(n) * rules_of_one(int(n_spare), settings.max_consequent)
                n_rules, n_items = n_rules + sure, n_items + sure * len(rules.antecedents)
        _check(n_rules, n_items, 0, settings)

    def _grow(self, rules: _Rules, settings: Settings) -> Iterator[_Rules]:
        """Move one more item to the consequent: a later one, so that each rule arises once."""
        size, counts = len(rules.antecedents), self._closures.counts
        if size == 1:
            return
        assert settings.min_confidence is not None
        may_move = self._on_right.take(rules.antecedents)
        may_move &= rules.antecedents > rules.consequents.max(axis=0, initial=-1)
        for run in runs_within(may_move.sum(axis=0) * size, CELLS_PER_BATCH):
            parents, moved = np.nonzero(may_move[:, run].T)
            old, places = rules[run][parents], np.arange(size)[:, None]
            grown = _Rules(
                old.itemsets,
                np.where(places[:-1] < moved, old.antecedents[:-1], old.antecedents[1:]),
                np.vstack([old.consequents, old.antecedents[moved, np.arange(len(old))]]),
            )
            totals = counts.take(self._find(grown.antecedents.T))
            needed = thresholds.least_reaching(settings.min_confidence, totals)
            yield grown[counts.take(grown.itemsets) >= needed]

    def _with_lift(self, rules: _Rules, settings: Settings) -> Flags | slice:
        if settings.min_lift is None:
            return slice(None)
        counts, segments = self._closures.counts, self._baskets.items.segments
        left, right = (
            counts[self._find(side.T)] for side in (rules.antecedents, rules.consequents)
        )
        return thresholds.reaches_lift(
            settings.min_lift,
            both=counts[rules.itemsets],
            antecedent=left,
            consequent=right,
            n_baskets=counts[segments[rules.consequents[0]]],
        )

    def _numbered(self, blocks: list[Ints]) -> tuple[list[pa.Table], list[Ints]]:
        """The kept itemsets with those of some blocks, each once; and the ids for each block."""
        blocks = [*blocks, *self._kept]
        places_by_size = defaultdict(list)
        for place, block in enumerate(blocks):
            places_by_size[block.shape[1]].append(place)
        tables, ids, first = [], list(blocks), 0
        for size, places in sorted(places_by_size.items()):
            items, numbers = distinct_rows(np.vstack([blocks[place] for place in places]))
            is_kept = np.zeros(len(items), bool)
            ends = np.cumsum([len(blocks[place]) for place in places])
            for place, part in zip(places, np.split(numbers, ends[:-1]), strict=True):
                ids[place] = (part + first).astype(np.int32)
                is_kept[part] |= place >= len(blocks) - len(self._kept)
            generators = self._find(items)
            is_closed, is_maximal = self._closures.flags(generators, size)
            tables.append(
                arrow_table(
                    itemset_id=np.arange(first, first + len(items), dtype=np.int32),
                    segment_id=self._baskets.items.segments.take(items[:, 0]),
                    item_ids=np.sort(self._baskets.items.name_ranks.take(items)),
                    count=self._closures.counts.take(generators),
                    is_closed=is_closed,
                    is_maximal=is_maximal,
                    is_generator=self._closures.sizes.take(generators) == size,
                    is_kept=is_kept,
                )
            )
            first += len(items)
        return tables, ids

    def _find(self, itemsets: Ints) -> Ints:
        return self._closures.walk(self._baskets.items.segments.take(itemsets[:, 0]), itemsets)


def _check(n_rules: int, n_items: int, fitting_size: int, settings: Settings) -> None:
    most_items = ITEMS_PER_ITEMSET * settings.max_itemsets
    if n_rules <= settings.max_rules and n_items <= most_items:
        return
    what, option = (
        (f"more than {settings.max_rules:,} rules", "--max-rules")
        if n_rules > settings.max_rules
        else (f"rules with more than {most_items:,} items in all", "--max-itemsets")
    )
    raise TooManyRules(
        f"the {settings.keep} itemsets have {what}, since an itemset of n items has 2^n - 2 rules",
        set_by(option),
        fitting_size,
    )

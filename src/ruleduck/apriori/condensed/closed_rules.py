"""Derives the closed or maximal itemsets and their rules, where all itemsets would be too many.

The sides of a rule are then in no level, so they are rows of items, counted by `Closures`.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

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
class _Splits:
    """Rules of one shape, as itemsets split in two. A side has a column of items for each rule."""

    generators: Ints
    """Each has the baskets of a rule's whole itemset."""
    antecedents: Ints
    consequents: Ints

    def __len__(self) -> int:
        return len(self.generators)

    def __getitem__(self, chosen: Flags | Ints | slice) -> "_Splits":
        return _Splits(
            self.generators[chosen], self.antecedents[:, chosen], self.consequents[:, chosen]
        )

    @property
    def antecedent_size(self) -> int:
        return len(self.antecedents)


@dataclass
class _Block:
    """Itemsets of one size that the result needs. Other blocks may have some of them too."""

    items: Ints
    """It has a row for each itemset."""
    is_kept: bool = False
    ids: Ints = field(init=False)
    """They are filled in when all the blocks are numbered together."""


class _RuleBlocks:
    """The three itemsets of each of some rules that share a consequent size."""

    def __init__(self, batches: Sequence[_Splits]) -> None:
        self.antecedents = [_Block(rules.antecedents.T) for rules in batches]
        self.consequents = [_Block(rules.consequents.T) for rules in batches]
        self.wholes = [
            _Block(np.sort(np.vstack([rules.antecedents, rules.consequents]).T))
            for rules in batches
        ]


class ClosedRules:
    """The kept itemsets are found once. Their rules can then be derived at several confidences."""

    def __init__(self, baskets: Baskets, constraints: Constraints, closures: Closures) -> None:
        self._baskets = baskets
        self._constraints = constraints
        self._closures = closures
        self._on_right = constraints.on_right.take(baskets.items.name_ranks)

        self._kept: list[Ints] = []
        """For each size, it has a row of items for each itemset that was asked for."""
        # Several generators may have one closure. The one that its items lead to stands for all.
        representatives = np.full(len(closures.counts), -1)
        for generators, items in self._allowed_closures():
            if items.shape[1] == 0:  # No item is in every basket of these segments.
                representatives[generators] = generators
                continue
            representatives[generators] = closures.find(items)
            is_kept = representatives[generators] == generators
            is_kept &= constraints.admit(baskets.items.name_ranks[items])
            if baskets.settings.keep == "maximal":
                is_kept &= closures.is_maximal[generators]
            if is_kept.any():
                self._kept.append(items[is_kept])
        self._lattice = Lattice(closures, representatives)

    def rule_tables(self, settings: Settings) -> RuleTables:
        of_rules = [_RuleBlocks(batches) for batches in self._by_consequent_size(settings)]
        blocks = [_Block(self._single_items())]
        blocks += [_Block(items, is_kept=True) for items in self._kept]
        for each in of_rules:
            blocks += each.antecedents + each.consequents + each.wholes
        itemsets = self._number(blocks)
        return RuleTables.from_parts(itemsets, [self._lay_out_rules(each) for each in of_rules])

    # The methods of `evidence.judging.Subsets`. An itemset's number is that of a generator.

    @property
    def counts(self) -> Ints:
        return self._closures.counts

    def numbers(self, ids: Ints, codes: Ints) -> Ints:
        return self._closures.find(codes)

    def numbers_without(self, ids: Ints, codes: Ints, dropped: Ints) -> Ints:
        rest = codes[codes != dropped[:, np.newaxis]].reshape(len(codes), codes.shape[1] - 1)
        return self._closures.walk(self._baskets.items.segments.take(dropped), rest)

    def _allowed_closures(self) -> Iterator[tuple[Ints, Ints]]:
        """For each size, yield the generators whose closures a rule may hold, and the closures."""
        searched_size = self._constraints.searched_size
        is_allowed_item = self._constraints.allowed.take(self._baskets.items.name_ranks)
        for generators, items in self._closures.closures_by_size():
            if searched_size and items.shape[1] >= searched_size:
                return  # The search stopped too soon to show that these closures are whole.
            is_allowed = is_allowed_item.take(items).all(axis=1)
            yield generators[is_allowed], items[is_allowed]

    def _single_items(self) -> Ints:
        """Return a row for each frequent item, as a store has them all."""
        steps = self._closures.steps
        is_from_empty = self._closures.sizes[steps.sources] == 0
        return steps.items[is_from_empty, np.newaxis]

    def _by_consequent_size(self, settings: Settings) -> list[list[_Splits]]:
        """As in `RuleMaker`, consequents grow only from rules that passed."""
        # At first each kept itemset is all antecedent.
        passed = [
            _Splits(self._closures.find(items), antecedents=items.T, consequents=items.T[:0])
            for items in self._kept
        ]
        self._check_certain_rules(passed, settings)

        by_size: list[list[_Splits]] = []
        tally = _Tally(settings)
        while len(by_size) != settings.max_consequent:
            parents = passed
            passed = []
            for rules in parents:
                batches = []
                for grown in self._move_one_item(rules, settings):
                    tally.add(len(grown), grown.antecedents.size + grown.consequents.size)
                    tally.check(fitting_consequent=len(by_size))
                    batches.append(grown)
                if any(len(batch) for batch in batches):
                    passed.append(_Splits(**concatenated_fields(batches)))
            if not passed:
                break
            by_size.append([self._with_enough_lift(rules, settings) for rules in passed])
        return by_size

    def _check_certain_rules(self, wholes: Sequence[_Splits], settings: Settings) -> None:
        """Refuse early: the items beyond a generator follow from it, in every combination."""
        tally = _Tally(settings)
        for itemsets in wholes:
            n_movable = self._on_right[itemsets.antecedents].sum(axis=0)
            n_implied = n_movable - self._closures.sizes[itemsets.generators]
            amounts, frequencies = np.unique(n_implied[n_implied > 0], return_counts=True)
            for amount, n_itemsets in zip(amounts.tolist(), frequencies.tolist(), strict=True):
                n_rules = n_itemsets * rules_of_one(amount, settings.max_consequent)
                tally.add(n_rules, n_rules * itemsets.antecedent_size)
        tally.check(fitting_consequent=0)

    def _move_one_item(self, rules: _Splits, settings: Settings) -> Iterator[_Splits]:
        """Only an item after the whole consequent moves there, so that each rule arises once."""
        if rules.antecedent_size == 1:
            return
        assert settings.min_confidence is not None
        counts = self._closures.counts
        may_move = self._on_right.take(rules.antecedents)
        may_move &= rules.antecedents > rules.consequents.max(axis=0, initial=-1)
        new_positions = np.arange(rules.antecedent_size - 1)[:, np.newaxis]

        for run in runs_within(may_move.sum(axis=0) * rules.antecedent_size, CELLS_PER_BATCH):
            # Each move is a rule, and the position in its antecedent of the item that moves.
            parents, positions = np.nonzero(may_move[:, run].T)
            before = rules[run][parents]
            moved_items = before.antecedents[positions, np.arange(len(before))]
            # The items after the one that moves close the gap.
            is_before_gap = new_positions < positions
            antecedents = np.where(is_before_gap, before.antecedents[:-1], before.antecedents[1:])
            consequents = np.vstack([before.consequents, moved_items])
            grown = _Splits(before.generators, antecedents, consequents)

            antecedent_counts = counts.take(self._closures.find(antecedents.T))
            needed_counts = thresholds.least_reaching(settings.min_confidence, antecedent_counts)
            yield grown[counts.take(grown.generators) >= needed_counts]

    def _with_enough_lift(self, rules: _Splits, settings: Settings) -> _Splits:
        if settings.min_lift is None:
            return rules
        closures = self._closures
        segments = self._baskets.items.segments[rules.consequents[0]]
        has_lift = thresholds.reaches_lift(
            settings.min_lift,
            both=closures.counts[rules.generators],
            antecedent=closures.counts[closures.find(rules.antecedents.T)],
            consequent=closures.counts[closures.find(rules.consequents.T)],
            n_baskets=self._baskets.segments.n_baskets[segments],
        )
        return rules[has_lift]

    def _number(self, blocks: Sequence[_Block]) -> list[pa.Table]:
        """Fill in the blocks' ids, and return their itemsets, each once, in a table per size."""
        blocks_by_size = defaultdict(list)
        for block in blocks:
            blocks_by_size[block.items.shape[1]].append(block)

        tables = []
        first_id = 0
        for size in sorted(blocks_by_size):
            same_size = blocks_by_size[size]
            items, rows = distinct_rows(np.vstack([block.items for block in same_size]))
            is_kept = np.zeros(len(items), bool)
            start = 0
            for block in same_size:
                own_rows = rows[start : start + len(block.items)]
                block.ids = (own_rows + first_id).astype(np.int32)
                is_kept[own_rows] |= block.is_kept
                start += len(block.items)
            tables.append(self._lay_out_itemsets(items, is_kept, first_id))
            first_id += len(items)
        return tables

    def _lay_out_itemsets(self, items: Ints, is_kept: Flags, first_id: int) -> pa.Table:
        n_itemsets, size = items.shape
        generators = self._closures.find(items)
        flags = self._closures.flags(generators, size)
        return arrow_table(
            itemset_id=np.arange(first_id, first_id + n_itemsets, dtype=np.int32),
            segment_id=self._baskets.items.segments.take(items[:, 0]),
            item_ids=np.sort(self._baskets.items.name_ranks.take(items)),
            count=self._closures.counts.take(generators),
            is_closed=flags.is_closed,
            is_maximal=flags.is_maximal,
            is_generator=self._closures.sizes.take(generators) == size,
            is_kept=is_kept,
        )

    def _lay_out_rules(self, blocks: _RuleBlocks) -> pa.Table:
        antecedents = [block.items for block in blocks.antecedents]
        sizes = [np.full(len(items), items.shape[1]) for items in antecedents]
        general = self._lattice.best_general_confidence(
            antecedents=np.concatenate([self._closures.find(items) for items in antecedents]),
            antecedent_sizes=np.concatenate(sizes),
            consequents=np.vstack([block.items for block in blocks.consequents]),
        )
        return arrow_table(
            itemset_id=np.concatenate([block.ids for block in blocks.wholes]),
            antecedent_id=np.concatenate([block.ids for block in blocks.antecedents]),
            consequent_id=np.concatenate([block.ids for block in blocks.consequents]),
            best_general_confidence=general,
        )


class _Tally:
    """Counts rules, and the items in them, against the limits."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._n_rules = 0
        self._n_items = 0

    def add(self, n_rules: int, n_items: int) -> None:
        self._n_rules += n_rules
        self._n_items += n_items

    def check(self, fitting_consequent: int) -> None:
        """Refuse if they are too many. Consequents of up to `fitting_consequent` items did fit."""
        settings = self._settings
        most_items = ITEMS_PER_ITEMSET * settings.max_itemsets
        if self._n_rules > settings.max_rules:
            excess = f"more than {settings.max_rules:,} rules"
            option = "--max-rules"
        elif self._n_items > most_items:
            excess = f"rules with more than {most_items:,} items in all"
            option = "--max-itemsets"
        else:
            return
        raise TooManyRules(
            f"the {settings.keep} itemsets have {excess}, "
            "since an itemset of n items has 2^n - 2 rules",
            set_by(option),
            fitting_consequent,
        )

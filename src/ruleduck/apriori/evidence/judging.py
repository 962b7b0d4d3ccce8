"""Tests a run's rules. A longer rule needs a pass over the baskets, so most are ruled out first.

It is ruled out, from the counts at hand:

1. if its confidence is not clearly above that of every more general rule;
2. or if the sizes of the baskets would give its count with no two of its items related;
3. or if it fails the test with sizes left aside, since those can only raise the bar.

Erring that way is safe, as a rule that is ruled out is not significant.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Protocol

import numpy as np
import pyarrow as pa

from ruleduck.apriori.baskets import Baskets
from ruleduck.apriori.evidence.by_class import ClassCounter, CountsByClass
from ruleduck.apriori.evidence.g_test import z_of_luck, z_scores
from ruleduck.apriori.evidence.questions import Answers, Questions
from ruleduck.apriori.rule_tables import RuleTables
from ruleduck.apriori.workers import in_parallel
from ruleduck.arrays import Flags, Floats, Ints, concatenated_fields, distinct, paired, to_numpy

# A confidence is clearly above another if it is so many standard errors above it.
CLEAR_LEAD = 3
# These keep the arrays of one step in the processor's cache.
RULES_PER_GLANCE = 1 << 16
RULES_PER_BATCH = 1 << 13
# The chance of many rare items together can be too small for a float.
SMALLEST_EXPECTED = 1e-30


class Subsets(Protocol):
    """Numbers the frequent itemsets, starting with the empty one of each segment.

    Two share a number only if they have the same baskets. The methods take the ids of some itemsets
    of one size, and a row of codes for each.
    """

    @property
    def counts(self) -> Ints:
        """The count of each number."""

    def numbers(self, ids: Ints, codes: Ints) -> Ints: ...

    def numbers_without(self, ids: Ints, codes: Ints, dropped: Ints) -> Ints: ...


@dataclass(frozen=True)
class Judged:
    """The rules for which the sizes of the baskets were looked at."""

    itemset_ids: Ints
    consequent_ids: Ints
    expected_counts: Floats
    z: Floats
    is_beyond_luck: Flags


@dataclass(frozen=True)
class _Rules:
    """Rules of one shape, with a row of each array for each."""

    itemset_ids: Ints
    antecedent_ids: Ints
    consequent_ids: Ints
    general_counts: Floats
    """The counts that the best more general rules would give them."""
    antecedents: Ints
    consequents: Ints
    z_of_luck: Floats

    def __getitem__(self, chosen: Ints) -> "_Rules":
        return _Rules(**{name: array[chosen] for name, array in vars(self).items()})

    @property
    def are_pairs(self) -> bool:
        return bool(self.antecedents.shape[1] == self.consequents.shape[1] == 1)

    def judged(self, answers: Answers) -> Judged:
        is_beyond_luck = answers.z > self.z_of_luck
        return Judged(self.itemset_ids, self.consequent_ids, *answers, is_beyond_luck)


class _Screened(NamedTuple):
    ruled_out: list[Judged]
    rules: _Rules
    questions: Questions


def judge(baskets: Baskets, tables: RuleTables, subsets: Subsets) -> Judged | None:
    """Test a run's rules. None means that it has none that is worth testing."""
    threads = baskets.settings.threads
    batches = _Picker(baskets, tables).batches()
    if not batches:
        return None
    is_needed = np.zeros(len(baskets.items), bool)
    for rules in batches:
        is_needed[rules.antecedents] = is_needed[rules.consequents] = True
    counter = ClassCounter(baskets, np.flatnonzero(is_needed))

    tester = _Tester(tables, subsets, counter)
    screened = list(in_parallel(tester.screen, batches, threads))
    itemsets = (each for part in screened for each in part.questions.itemsets())
    by_class = counter.count(itemsets, len(subsets.counts))
    answered = in_parallel(partial(tester.answer, by_class), screened, threads)
    ruled_out = [judged for part in screened for judged in part.ruled_out]
    return Judged(**concatenated_fields([*answered, *ruled_out]))


class _Picker:
    """Picks out the rules of two items, and the longer ones that have a clear lead."""

    def __init__(self, baskets: Baskets, tables: RuleTables) -> None:
        self._baskets = baskets
        self._tables = tables
        self._counts = to_numpy(tables.itemsets["count"])
        self._sizes = tables.sizes
        self._n_items = baskets.n_frequent_items
        self._coder = baskets.items.coder()

    def batches(self) -> list[_Rules]:
        threads = self._baskets.settings.threads
        parts = self._tables.rules.to_batches(RULES_PER_GLANCE)
        picked = [*in_parallel(self._pick, parts, threads)]
        columns = [np.concatenate(column) for column in zip(*picked, strict=True)]
        return list(in_parallel(self._with_items, self._by_shape(columns), threads))

    def _pick(self, rules: pa.RecordBatch) -> list[Ints]:
        ids = [to_numpy(rules[side]) for side in ("itemset_id", "antecedent_id", "consequent_id")]
        itemsets, antecedents, _ = ids
        general_confidences = to_numpy(rules["best_general_confidence"])
        general_counts = self._counts.take(antecedents) * general_confidences
        leads = self._counts.take(itemsets) - general_counts
        is_clear = leads > CLEAR_LEAD * np.sqrt(general_counts * (1 - general_confidences))
        chosen = np.flatnonzero(is_clear | (self._sizes.take(itemsets) == 2))
        return [column.take(chosen) for column in (*ids, general_counts)]

    def _by_shape(self, columns: list[Ints]) -> Iterator[list[Ints]]:
        _, antecedents, consequents, _ = columns
        shapes = paired(self._sizes.take(antecedents), self._sizes.take(consequents))
        for shape in distinct(shapes):
            of_shape = np.flatnonzero(shapes == shape)
            for start in range(0, len(of_shape), RULES_PER_BATCH):
                rows = of_shape[start : start + RULES_PER_BATCH]
                yield [column.take(rows) for column in columns]

    def _with_items(self, columns: list[Ints]) -> _Rules:
        itemset_ids, antecedent_ids, consequent_ids, general_counts = columns
        antecedents, consequents = self._codes(antecedent_ids), self._codes(consequent_ids)
        size = antecedents.shape[1] + consequents.shape[1]
        n_items = self._n_items.take(self._baskets.items.segments.take(antecedents[:, 0]))
        different = distinct(n_items)
        of_different = np.array([z_of_luck(each, size) for each in different.tolist()])
        return _Rules(
            itemset_ids=itemset_ids,
            antecedent_ids=antecedent_ids,
            consequent_ids=consequent_ids,
            general_counts=general_counts.astype(float),
            antecedents=antecedents,
            consequents=consequents,
            z_of_luck=of_different.take(np.searchsorted(different, n_items)),
        )

    def _codes(self, itemset_ids: Ints) -> Ints:
        codes, _ = self._tables.codes(itemset_ids, self._coder)
        return codes.reshape(len(itemset_ids), -1)


class _Tester:
    def __init__(self, tables: RuleTables, subsets: Subsets, counter: ClassCounter) -> None:
        self._counts = to_numpy(tables.itemsets["count"])
        self._subsets = subsets
        self._subset_counts = subsets.counts
        self._classes = counter.classes
        self._item_of_code = counter.item_of_code

    def screen(self, rules: _Rules) -> _Screened:
        """Rule out what needs no pass. Pairs need none, so they all go on."""
        if rules.are_pairs:
            return _Screened([], rules, self._questions(rules))

        ruled_out = []

        def passing(rules: _Rules, answers: Answers) -> Ints:
            """A rule that fails keeps the expected count that ruled it out."""
            has_failed = answers.z <= rules.z_of_luck
            failed = np.flatnonzero(has_failed)
            expected_counts = np.maximum(answers.expected_counts, rules.general_counts)
            of_failed = Answers(expected_counts[failed], answers.z[failed])
            ruled_out.append(rules[failed].judged(of_failed))
            return np.flatnonzero(~has_failed)

        rules = rules[passing(rules, self._against_unrelated_items(rules))]
        questions = self._questions(rules)
        for place in reversed(questions.places):  # A side's commonest item fails most often.
            passed = passing(rules, questions.answers_at(place, self._subset_counts))
            rules, questions = rules[passed], questions[passed]
        return _Screened(ruled_out, rules, questions)

    def answer(self, by_class: CountsByClass, screened: _Screened) -> Judged:
        answers = screened.questions.answers(self._subset_counts, self._classes, by_class)
        return screened.rules.judged(answers)

    def _against_unrelated_items(self, rules: _Rules) -> Answers:
        antecedent_counts = self._counts.take(rules.antecedent_ids)
        consequent_counts = self._counts.take(rules.consequent_ids)
        items = self._item_of_code.take(np.hstack([rules.antecedents, rules.consequents]))
        n_on_left = rules.antecedents.shape[1]
        of_antecedents, expected = self._classes.expected_of_unrelated(items, n_on_left)
        # An antecedent whose items avoid each other leaves the rule fewer baskets to be in.
        expected *= antecedent_counts / np.maximum(of_antecedents, antecedent_counts)
        expected = np.clip(expected, SMALLEST_EXPECTED, consequent_counts)
        counts = self._counts.take(rules.itemset_ids)
        return Answers(expected, z_scores(counts, antecedent_counts, consequent_counts, expected))

    def _questions(self, rules: _Rules) -> Questions:
        antecedents, consequents = rules.antecedents, rules.consequents
        of_sides = [
            *self._without_each(rules.antecedent_ids, antecedents),
            *self._without_each(rules.consequent_ids, consequents),
        ]
        of_rules = self._without_each(rules.itemset_ids, np.hstack([antecedents, consequents]))
        return Questions(
            antecedents=self._item_of_code.take(antecedents),
            consequents=self._item_of_code.take(consequents),
            counts=self._counts.take(rules.itemset_ids),
            antecedent_numbers=self._subsets.numbers(rules.antecedent_ids, antecedents),
            consequent_numbers=self._subsets.numbers(rules.consequent_ids, consequents),
            rest_of_side_numbers=np.column_stack(of_sides),
            rest_of_rule_numbers=np.column_stack(of_rules),
        )

    def _without_each(self, ids: Ints, codes: Ints) -> list[Ints]:
        return [self._subsets.numbers_without(ids, codes, dropped) for dropped in codes.T]

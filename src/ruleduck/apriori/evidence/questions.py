"""Tests rules, an item at a time.

Each item must earn its place. It is tested against the rule's other side, among the baskets that
hold the rest of its own side, and the rule's z is the least of those. So {gin, milk} => {tonic}
fails, as among the baskets with gin, milk says nothing about tonic. {gin} => {tonic, milk} fails
in the same way. For a rule of two items there is no rest, and the one test is among all baskets.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ruleduck.apriori.evidence.g_test import z_scores
from ruleduck.apriori.evidence.sizes import ByClass, Holders, SizeClasses
from ruleduck.arrays import Floats, Ints


class Answers(NamedTuple):
    expected_counts: Floats
    z: Floats
    """It takes every basket for a witness of its own."""


class _Sides(NamedTuple):
    """A rule as one of its items sees it."""

    own_numbers: Ints
    own: Ints
    other: Ints
    place_in_own: int


@dataclass(frozen=True)
class Questions:
    """Rules of one shape, with a row of each array for each.

    The itemsets that their tests need are known by *numbers*, which index a table of counts.
    An item's *place* counts through the antecedent, and on through the consequent.
    """

    antecedents: Ints
    consequents: Ints
    counts: Ints
    antecedent_numbers: Ints
    consequent_numbers: Ints
    rest_of_side_numbers: Ints
    """A column for each place, with the number of that item's side without it."""
    rest_of_rule_numbers: Ints
    """A column for each place, with the number of all the rule's other items."""

    def __getitem__(self, chosen: Ints) -> "Questions":
        return Questions(**{name: array[chosen] for name, array in vars(self).items()})

    @property
    def size(self) -> int:
        return int(self.rest_of_rule_numbers.shape[1])

    @property
    def places(self) -> range:
        """The places to test. The second item of a pair would repeat the test of the first."""
        return range(1 if self.size == 2 else self.size)

    def itemsets(self) -> Iterator[tuple[Ints, Ints]]:
        """Yield the numbers of the itemsets that the tests need, each with a row of its items."""
        yield self.antecedent_numbers, self.antecedents
        yield self.consequent_numbers, self.consequents
        for place in self.places:
            sides = self._sides(place)
            rest = np.delete(sides.own, sides.place_in_own, axis=1)
            yield self.rest_of_side_numbers[:, place], rest
            yield self.rest_of_rule_numbers[:, place], np.hstack([rest, sides.other])

    def answers(
        self, counts: Ints, classes: SizeClasses, by_class: Callable[[Ints], ByClass]
    ) -> Answers:
        """Test the rules, given the count of each number, and a way to split those by class."""
        by_place = []
        rules = np.hstack([self.antecedents, self.consequents])
        for place in self.places:
            sides = self._sides(place)
            holders = Holders(
                among=by_class(self.rest_of_side_numbers[:, place]),
                with_item=by_class(sides.own_numbers),
                with_others=by_class(self.rest_of_rule_numbers[:, place]),
            )
            item = sides.own[:, sides.place_in_own]
            by_size = classes.expected(holders, item, sides.other, rules)
            by_place.append(self.answers_at(place, counts, by_size))
        expected_counts, z = zip(*by_place, strict=True)
        return Answers(np.max(expected_counts, axis=0), np.min(z, axis=0))

    def answers_at(self, place: int, counts: Ints, by_size: Floats | float = 0) -> Answers:
        """Test one item of each rule against what is expected `by_size`.

        The textbook's expected count holds if that is more. So a rule never passes with a lift
        below 1, and in rows of attributes, which have one size, a pair's test is the textbook's.
        """
        among = counts.take(self.rest_of_side_numbers[:, place])
        with_item = counts.take(self._sides(place).own_numbers)
        with_others = counts.take(self.rest_of_rule_numbers[:, place])
        textbook = with_item * with_others.astype(float) / among
        expected = np.clip(by_size, textbook, np.minimum(with_item, with_others))
        return Answers(expected, z_scores(self.counts, with_item, with_others, expected))

    def _sides(self, place: int) -> _Sides:
        n_on_left = self.antecedents.shape[1]
        if place < n_on_left:
            return _Sides(self.antecedent_numbers, self.antecedents, self.consequents, place)
        return _Sides(
            self.consequent_numbers, self.consequents, self.antecedents, place - n_on_left
        )

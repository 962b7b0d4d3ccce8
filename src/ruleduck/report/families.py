"""Sorts products into families, by the pairs that tie them, and finds the links between those."""

from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple


@dataclass(frozen=True)
class Tie:
    """Two products that go together. `closeness` is their cosine."""

    item: str
    other: str
    count: int
    expected_count: float
    closeness: float

    @property
    def extra(self) -> float:
        return self.count - self.expected_count


@dataclass(eq=False)
class Family:
    members: list[str]
    extra: float = 0
    """The extra baskets of the ties within it."""
    n_ties_to: Counter["Family"] = field(default_factory=Counter)


class Link(NamedTuple):
    """All the ties between two families, the one with the most extra baskets first."""

    ends: tuple[Family, Family]
    ties: list[Tie]

    @property
    def extra(self) -> float:
        return sum(tie.extra for tie in self.ties)


def families_of(ties: Sequence[Tie], findings: Container[frozenset[str]] = ()) -> list[Family]:
    """Give every tied product a family, which may be itself alone. The weightiest come first.

    The closest ties are taken first. Each joins its two families if over half of the pairs between
    them are tied. So a range of colours is one family, but a chain or a staple's partners are not.
    It also joins them if together they are just the items of one of the `findings`: a high least
    confidence may leave a dish with no rule for some pair of its ingredients.

    >>> ties = [Tie(*pair, 9, 1, 0.5) for pair in ("ab", "bc", "ac", "cd", "de")]
    >>> [family.members for family in families_of(ties)]
    [['a', 'b', 'c'], ['d', 'e']]
    >>> [family.members for family in families_of(ties[:2], [frozenset("abc")])]
    [['b', 'a', 'c']]
    """
    family_of = {item: Family([item]) for tie in ties for item in (tie.item, tie.other)}
    for tie in ties:
        one, other = family_of[tie.item], family_of[tie.other]
        one.n_ties_to[other] = other.n_ties_to[one] = 1

    for tie in sorted(ties, key=lambda tie: -tie.closeness):
        one, other = family_of[tie.item], family_of[tie.other]
        if one is other:
            continue
        is_dense = 2 * one.n_ties_to[other] > len(one.members) * len(other.members)
        if is_dense or frozenset(one.members + other.members) in findings:
            smaller, larger = sorted((other, one), key=lambda each: len(each.members))
            _absorb(larger, smaller)
            family_of.update(dict.fromkeys(smaller.members, larger))

    weights: defaultdict[str, float] = defaultdict(float)
    for tie in ties:
        if (family := family_of[tie.item]) is family_of[tie.other]:
            family.extra += tie.extra
            weights[tie.item] += tie.extra
            weights[tie.other] += tie.extra
    families = list(dict.fromkeys(family_of.values()))
    for family in families:
        family.members.sort(key=lambda item: (-weights[item], item))
    return sorted(families, key=lambda family: -family.extra)


def _absorb(family: Family, other: Family) -> None:
    family.members += other.members
    for third, n_ties in other.n_ties_to.items():
        del third.n_ties_to[other]
        if third is not family:
            family.n_ties_to[third] += n_ties
            third.n_ties_to[family] += n_ties


def links_between(families: Sequence[Family], ties: Sequence[Tie]) -> list[Link]:
    """Return every link between two of these families, those with the most extra baskets first."""
    place_of = {item: place for place, family in enumerate(families) for item in family.members}
    by_ends = defaultdict(list)
    for tie in sorted(ties, key=lambda tie: -tie.extra):
        one, other = place_of.get(tie.item), place_of.get(tie.other)
        if one is not None and other is not None and one != other:
            by_ends[min(one, other), max(one, other)].append(tie)
    links = [Link((families[one], families[other]), its) for (one, other), its in by_ends.items()]
    return sorted(links, key=lambda link: -link.extra)

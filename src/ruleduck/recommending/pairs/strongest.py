"""Keeps each item's strongest partners from a stream of pairs, in bounded memory.

Item 0 may keep two partners, and meets three:

>>> def met(*partners):
...     ones = np.ones(len(partners), int)
...     return Pairs(0 * ones, np.array(partners), counts=ones, weighted_counts=1.0 * ones)
>>> strongest = Strongest(most=np.array([2, 2, 2, 2]))
>>> strongest.add(met(1, 2), strengths=np.array([0.3, 0.1]))
>>> strongest.add(met(3), strengths=np.array([0.7]))
>>> strongest.pairs().partners.tolist()
[3, 1]
"""

import numpy as np

from ruleduck.arrays import Floats, Ints
from ruleduck.recommending.pairs.counting import Pairs

KEY_BITS = 63
# The bits of a positive float32, which sort as its values do.
STRENGTH_BITS = 31
# Pairs wait until there are twice as many as can be kept, and at least so many.
FEWEST_WAITING = 1_000_000


class Strongest:
    """Each pair gets a key that sorts by item, then by strength, and then by partner.

    So one sort of plain integers finds every item's cut, and of equally strong partners the
    commoner wins, whatever order they come in.
    """

    def __init__(self, most: Ints) -> None:
        """`most` says how many partners each item keeps."""
        self._most = most
        self._code_bits = len(most).bit_length()
        self._strength_bits = min(KEY_BITS - 2 * self._code_bits, STRENGTH_BITS)
        self._room = max(2 * int(most.sum()), FEWEST_WAITING)
        self._lowest_keys = np.zeros(len(most), np.int64)
        self._parts: list[Pairs] = []
        self._keys: list[Ints] = [np.zeros(0, np.int64)]

    def add(self, pairs: Pairs, strengths: Floats) -> None:
        """Offer some pairs. No strength is negative."""
        bits = strengths.astype(np.float32).view(np.int32) >> (STRENGTH_BITS - self._strength_bits)
        keys = pairs.items.astype(np.int64) << self._strength_bits | bits
        keys = keys << self._code_bits | pairs.partners
        self._hold(pairs, keys)
        if sum(map(len, self._keys)) > self._room:
            self._cut()

    def pairs(self) -> Pairs:
        """Return the pairs that were kept, item by item, each item's strongest first."""
        self._cut()
        (pairs,), (keys,) = self._parts, self._keys
        below_item = (1 << (self._strength_bits + self._code_bits)) - 1
        return pairs[np.argsort(keys ^ below_item)]

    def _hold(self, pairs: Pairs, keys: Ints) -> None:
        strong_enough = np.flatnonzero(keys >= self._lowest_keys[pairs.items])
        self._parts.append(pairs[strong_enough])
        self._keys.append(keys[strong_enough])

    def _cut(self) -> None:
        pairs, keys = Pairs.joined(self._parts), np.concatenate(self._keys)
        self._parts, self._keys = [], []
        n_partners = np.bincount(pairs.items, minlength=len(self._most))
        is_full = n_partners >= self._most
        weakest = (np.cumsum(n_partners) - self._most)[is_full]
        self._lowest_keys[is_full] = np.sort(keys)[weakest]
        self._hold(pairs, keys)

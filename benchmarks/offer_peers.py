"""Two of the best recommenders for baskets, written from their papers, with their grids.

Each takes a matrix of baskets by items, and returns a matrix of weights from item to item. A
cart's scores are the sum of its items' rows.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise, product

import numpy as np
from scipy import linalg, sparse

Weights = sparse.csr_array
# EASE inverts a dense matrix, so it gets only the commonest items.
EASE_ITEMS = 4_000
CARTS_PER_BATCH = 1_000
# It is taken off the score of an item that the cart holds.
HELD = 1e9


def ease(baskets: sparse.csr_array, *, ridge: float) -> Weights:
    """Steck, "Embarrassingly Shallow Autoencoders for Sparse Data" (2019)."""
    n_items = baskets.shape[1]
    commonest = np.argsort(-baskets.sum(axis=0), kind="stable")[:EASE_ITEMS]
    chosen = baskets[:, commonest]
    gram = (chosen.T @ chosen).toarray() + ridge * np.eye(len(commonest), dtype=np.float32)
    inverse = linalg.inv(gram, assume_a="pos")
    weights = -inverse / np.diag(inverse)
    np.fill_diagonal(weights, 0)
    rows, columns = np.repeat(commonest, len(commonest)), np.tile(commonest, len(commonest))
    return sparse.csr_array((weights.ravel(), (rows, columns)), shape=(n_items, n_items))


def rp3beta(baskets: sparse.csr_array, *, alpha: float, beta: float, neighbours: int) -> Weights:
    """Paudel and others, "Updatable, Accurate, Diverse, and Scalable Recommendations" (2017).

    A walk goes from an item to one of its baskets, and on to another item there.
    """
    counts, sizes = (np.maximum(baskets.sum(axis=axis), 1) for axis in (0, 1))
    to_basket = sparse.diags_array(counts**-alpha) @ baskets.T
    to_item = sparse.diags_array(sizes**-alpha) @ baskets @ sparse.diags_array(counts**-beta)
    weights = sparse.csr_array(to_basket @ to_item)
    weights.setdiag(0)
    for start, stop in pairwise(weights.indptr):
        if stop - start > neighbours:
            row = weights.data[start:stop]
            row[np.argpartition(row, -neighbours)[:-neighbours]] = 0
    weights.eliminate_zeros()
    return weights


def grid(**values: tuple[float, ...]) -> list[dict[str, float]]:
    return [dict(zip(values, each, strict=True)) for each in product(*values.values())]


PEERS: dict[str, tuple[Callable[..., Weights], list[dict[str, float]]]] = {
    "EASE": (ease, grid(ridge=(1, 3, 10, 30, 100, 300, 1_000, 3_000))),
    "RP3beta": (
        rp3beta,
        grid(alpha=(0.3, 0.6, 1, 1.3), beta=(0, 0.2, 0.4, 0.6), neighbours=(50, 500)),
    ),
}


def best_items(
    weights: Weights, carts: sparse.csr_array, popularity: np.ndarray, top: int
) -> Iterator[np.ndarray]:
    """Yield each cart's best items. Popular ones fill a list up."""
    fillers = np.argsort(-popularity, kind="stable")[: top + int(carts.sum(axis=1).max())]
    tie_breaks = popularity[fillers] / popularity.max() * 1e-12
    filler_row = sparse.csr_array((tie_breaks, (0 * fillers, fillers)), (1, len(popularity)))
    for start in range(0, carts.shape[0], CARTS_PER_BATCH):
        batch = carts[start : start + CARTS_PER_BATCH]
        scores = batch @ weights + filler_row[np.zeros(batch.shape[0], int)] - HELD * batch
        for first, stop in pairwise(scores.indptr):
            best = np.argpartition(scores.data[first:stop], -top)[-top:]
            yield scores.indices[first:stop][best]

"""Places the network's cards on a staggered grid, so that no two can overlap.

A library's layout knows nothing of the room that a card takes, so its links run behind cards and
seem to end there. This search makes that costly, and says where it could not be avoided.
"""

import math

import numpy as np

from ruleduck.arrays import Flags, Floats, Ints

CELLS_PER_ITEM = 1.2
N_SWAPS = 400
# Lengths are in columns, and a row is less high than a column is wide.
CELL_SHAPE = (1, 0.8)
NEXT_TO = 1.1
# A card takes up to this share of its cell, on either side of the middle.
HALF_A_CARD = 0.45
# A link costs the square of its length, and these are on the same scale.
COST_OF_OVERRUN = 6
COST_OF_STRANGERS_SIDE_BY_SIDE = 0.1
ROUNDING = 1e-9


def places_of(links: Ints, n_columns: int) -> tuple[Floats, Flags]:
    """Return each item's x and y, and whether each link passes behind no other item.

    A row of `links` holds the numbers of two items, which count from 0.
    """
    if not len(links):
        return np.zeros((0, 2)), np.zeros(0, bool)
    n_items = int(links.max()) + 1
    grid: list[tuple[float, float]] = []
    for row in range(math.ceil(CELLS_PER_ITEM * n_items / (n_columns - 0.5))):
        if row % 2 == 0:
            grid += [(column, row) for column in range(n_columns)]
        else:
            grid += [(column + 0.5, row) for column in range(n_columns - 1)]
    cells = np.array(grid, float)
    places = cells[arrange(cells, links)[:n_items]]
    places[:, 1] = np.unique(places[:, 1], return_inverse=True)[1]  # An empty row closes up.
    return places, _count_overruns(places)[links[:, 0], links[:, 1]] == 0


def arrange(cells: Floats, links: Ints) -> Ints:
    """Choose a cell for each item: linked items near each other, and strangers not side by side.

    This is a tabu search. Each step makes the best swap of two cells' contents, even if that is for
    the worse, and then bars the way back for a while. Blanks, numbered after the items, fill the
    spare cells. The seed is fixed, so the same links always give the same picture.
    """
    n_cells = len(cells)
    n_items = int(links.max()) + 1
    linked, strangers = _relations(links, n_items, n_cells)
    link_costs, stranger_costs = _costs_between(cells)
    is_item = np.arange(n_cells) < n_items
    is_swap = np.triu(np.ones((n_cells, n_cells), bool), 1) & is_item[:, None]
    pauses = np.random.default_rng(0).integers(n_cells // 2, n_cells + 2, N_SWAPS)

    cell_of = np.arange(n_cells)
    barred_until = np.zeros((n_cells, n_cells))  # By item and cell.
    best = cell_of.copy()
    cost = lowest_cost = 0.0
    for step, pause in enumerate(pauses):
        change = _change_by_swap(linked, link_costs, cell_of)
        change += _change_by_swap(strangers, stranger_costs, cell_of)
        goes_back = barred_until[:, cell_of] > step
        is_barred = goes_back | goes_back.T
        is_record = cost + change < lowest_cost - ROUNDING
        is_allowed = is_swap & (is_record | ~is_barred)
        # Rounded, so that ties fall the same way on every machine.
        cheapest = np.where(is_allowed, change.round(6), np.inf).argmin()
        one, other = divmod(int(cheapest), n_cells)

        for item in (one, other):
            barred_until[item, cell_of[item]] = step + pause
        cell_of[[one, other]] = cell_of[[other, one]]
        cost += change[one, other]
        if is_record[one, other]:
            best = cell_of.copy()
            lowest_cost = cost
    return best


def _relations(links: Ints, n_items: int, n_cells: int) -> tuple[Floats, Floats]:
    """Mark with 1 the pairs that are linked, and the strangers, who share not even a neighbour."""
    linked = np.zeros((n_cells, n_cells))
    for one, other in links:
        linked[one, other] = linked[other, one] = 1
    n_shared_neighbours = linked @ linked
    strangers = np.zeros((n_cells, n_cells))
    strangers[:n_items, :n_items] = 1 - np.eye(n_items)
    strangers[(linked > 0) | (n_shared_neighbours > 0)] = 0
    return linked, strangers


def _costs_between(cells: Floats) -> tuple[Floats, Floats]:
    """Return, for each two cells, the cost of a link between them and that of strangers in them."""
    centres = cells * CELL_SHAPE
    lengths = np.linalg.norm(centres[None] - centres[:, None], axis=2)
    link_costs = lengths**2 + COST_OF_OVERRUN * _count_overruns(cells)
    are_side_by_side = (lengths > 0) & (lengths < NEXT_TO)
    return link_costs, np.where(are_side_by_side, COST_OF_STRANGERS_SIDE_BY_SIDE, 0.0)


def _count_overruns(places: Floats) -> Ints:
    """Count, for each two places, the other cards that a line between them would cross."""
    steps = np.linspace(0, 1, 25)[:, None, None, None]
    points = places[:, None] * (1 - steps) + places[None] * steps  # By step, start and end.
    is_on_card = (np.abs(points[..., None, :] - places) < HALF_A_CARD).all(axis=-1)
    n_crossed: Ints = is_on_card.any(axis=0).sum(axis=-1)
    return np.maximum(n_crossed - 2, 0)


def _change_by_swap(related: Floats, costs: Floats, cell_of: Ints) -> Floats:
    """Return, for each two items, how swapping them would change the cost of one relation."""
    between_items = costs[cell_of][:, cell_of]
    if_moved = related @ between_items  # What item i would cost in the cell of item j.
    as_placed = if_moved.diagonal()
    # The two stay as far apart as they were, which `if_moved` leaves out for each of them.
    own_tie = 2 * related * between_items
    change: Floats = if_moved + if_moved.T - as_placed - as_placed[:, None] + own_tie
    return change

"""What a steered run must find, by brute force, and what it did find."""

import oracle
import pyarrow as pa

FLAG_OF = {"closed": 1, "maximal": 2, "generators": 3}


def expected(data, min_count, keep="all", max_size=None, drop_redundant=False, **options):
    """What brute force finds, less whatever the options rule out."""
    left, right, needed = (
        options.pop(each, ()) for each in ("antecedent", "consequent", "containing")
    )

    def is_wanted(items):
        has_sides = all(set(side) & set(items) for side in (left, right) if side)
        is_allowed = not (left and right) or set(items) <= {*left, *right}
        has_sides &= not left or len(set(items) - set(left)) <= (
            options.get("max_consequent") or 99
        )
        return has_sides and is_allowed and set(needed) <= set(items)

    itemsets = {
        items: facts
        for items, facts in oracle.itemsets_of(
            data, min_count, None if keep in ("closed", "maximal") else max_size
        ).items()
        if is_wanted(items) and facts[FLAG_OF.get(keep, 0)] and len(items) <= (max_size or 99)
    }
    found = {
        (before, after): facts
        for (before, after), facts in oracle.rules_of(data, min_count, **options).items()
        if tuple(sorted(before + after)) in itemsets
        and set(before) <= set(left or before)
        and set(after) <= set(right or after)
        and not (drop_redundant and facts[-1])
    }
    return itemsets, found


def stored(run):
    found = oracle.stored_itemsets(run.itemsets), oracle.stored_rules(run.rules)
    assert (run.n_itemsets, run.n_rules) == tuple(map(len, found))
    return found


def in_segments(data):
    return pa.Table.from_pylist(
        [
            {"store": name, "receipt": number, "item": item}
            for name, each in data.items()
            for number, basket in enumerate(each)
            for item in basket or [None]
        ]
    )


def of_segment(run, name):
    itemsets, found = (each.filter(segment=name) for each in (run.itemsets, run.rules))
    return oracle.stored_itemsets(itemsets), oracle.stored_rules(found)


def first(found, k):
    order = sorted(found, key=lambda rule: (-found[rule][0], *found[rule][1:3], rule))
    return {rule: found[rule] for rule in order[:k]}

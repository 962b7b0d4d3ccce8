"""Finds the items and the segment of a run that a user named."""

import fnmatch
import glob
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from ruleduck.db.templates import render
from ruleduck.errors import InputError, listed, quoted, suggestion
from ruleduck.store.location import OpenStore

# Looking for a near miss among more names than this takes longer than recommending does.
MOST_NAMES_COMPARED = 4_000


def matching(pattern: str, names: Collection[str]) -> list[str]:
    """Return the names that match. A star is a wildcard, unless the pattern is itself a name."""
    if pattern in names or "*" not in pattern:
        return [pattern] if pattern in names else []
    only_stars_are_wild = "*".join(map(glob.escape, pattern.split("*")))
    return list(filter(re.compile(fnmatch.translate(only_stars_are_wild)).match, names))


class Items:
    """A run's stored items, which go by value or by label."""

    def __init__(self, store: OpenStore, run_id: int, settings: Mapping[str, Any]) -> None:
        rows = store.session.rows(render("results/run_items", schema=store.schema), run_id=run_id)
        self.labels: dict[str, str] = {row["item"]: row["label"] for row in rows}
        """The label of each item, by its value."""
        self._ids: dict[str, int] = {row["item"]: row["item_id"] for row in rows}
        self._fold = str.lower if settings.get("ignore_case") else str
        self._by_name = self._index()

    def _index(self) -> dict[str, list[str]]:
        """Map each name to the items that it means. A value wins over any label spelled alike."""
        by_label = defaultdict(list)
        for item, label in self.labels.items():
            by_label[self._fold(label)].append(item)
        by_value = {self._fold(item): [item] for item in self.labels}
        return {**by_label, **by_value}

    def add_rare(self, labels: Mapping[str, str]) -> None:
        """Add the source's labels, as the run has only its frequent items'. They get no ids."""
        self.labels = {**labels, **self.labels}
        self._by_name = self._index()

    def values_of(self, names: Iterable[str]) -> list[str]:
        """Return the items' values, sorted. An unknown name is kept, as it may be a rare item."""
        values = set()
        for name in names:
            items = self._by_name.get(self._fold(name), [name])
            if len(items) > 1:
                raise InputError(
                    f"{quoted(name)} is the label of {listed(items)}; give one of them"
                )
            values.add(items[0])
        return sorted(values)

    def ids_of(self, pattern: str) -> list[int]:
        """Return the ids of all that match."""
        names = matching(self._fold(pattern), self._by_name)
        return [self._ids[item] for name in names for item in self._by_name[name]]

    def hint(self, name: str) -> str:
        """Suggest what a name that the run does not know may have meant."""
        found = item_hint(name, self.labels)
        return found or "`ruleduck itemsets --max-size 1` lists its items"


def item_hint(name: str, labels: Mapping[str, str]) -> str | None:
    """Suggest what a name may have meant, given each item's label, or return None if nothing.

    Items that share a name have their value added to it. They are suggested in the order given.

    >>> item_hint("buns", {"7": "buns (7)", "12": "buns (12)", "3": "bun"})
    'did you mean one of "buns (7)", "buns (12)"?'
    """
    namesakes = [label for item, label in labels.items() if label == f"{name} ({item})"]
    if len(namesakes) > 1:
        return f"did you mean one of {listed(namesakes, most=3)}?"
    names = list(dict.fromkeys([*labels.values(), *labels]))
    if len(names) > MOST_NAMES_COMPARED:
        names = [each for each in names if name.lower() in each.lower()][:MOST_NAMES_COMPARED]
    return suggestion(name, names) if names else None


def segments_of(store: OpenStore, run_id: int) -> list[dict[str, Any]]:
    """Return the run's rows of `segments`, each with `n_segments`."""
    return store.session.rows(render("results/segments", schema=store.schema), run_id=run_id)


def segment_of(store: OpenStore, run_id: int, name: str | None) -> dict[str, Any]:
    """Return one of `segments_of` by its name. A run that has only one needs no name."""
    by_name = {row["segment"]: row for row in segments_of(store, run_id)}
    if not by_name:
        raise InputError(f"run {run_id} has no baskets")
    names = [each for each in by_name if each]
    if name is None:
        if len(by_name) > 1:
            raise InputError(
                f"run {run_id} has several segments; give --segment, one of {listed(names)}"
            )
        (only,) = by_name.values()
        return only
    if name not in by_name:
        hint = suggestion(name, names) if names else "it was not mined with --by"
        raise InputError(f"run {run_id} has no segment {quoted(name)}; {hint}")
    return by_name[name]

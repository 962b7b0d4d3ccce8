"""Finds the items and the segment of a run that a user named."""

import fnmatch
import glob
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from ruleduck.db.templates import render
from ruleduck.errors import InputError, listed, quoted, suggestion
from ruleduck.store.location import OpenStore

# Looking for a near miss among more names than this takes longer than recommending does.
MOST_NAMES_COMPARED = 4_000


class Items:
    """A run's stored items, which go by value or by label."""

    def __init__(self, store: OpenStore, run_id: int, settings: Mapping[str, Any]) -> None:
        rows = store.session.rows(render("results/run_items", schema=store.schema), run_id=run_id)
        self.labels: dict[str, str] = {row["item"]: row["label"] for row in rows}
        self._ids: dict[str, int] = {row["item"]: row["item_id"] for row in rows}
        self._fold = str.lower if settings.get("ignore_case") else str
        self._index()

    def _index(self) -> None:
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for item, label in self.labels.items():
            self._by_name[self._fold(label)].append(item)
        self._by_name.update({self._fold(item): [item] for item in self.labels})

    def add_rare(self, labels: Mapping[str, str]) -> None:
        """The source's labels, of which the run keeps only the frequent items'. They get no ids."""
        self.labels = {**labels, **self.labels}
        self._index()

    def values_of(self, names: Iterable[str]) -> list[str]:
        """Sorted. A name that the run does not know stays as it is: it may be a rare item."""
        found = {name: self._by_name.get(self._fold(name), [name]) for name in names}
        for name, items in found.items():
            if len(items) > 1:
                raise InputError(
                    f"{quoted(name)} is the label of {listed(items)}; give one of them"
                )
        return sorted({items[0] for items in found.values()})

    def ids_of(self, pattern: str) -> list[int]:
        """A star is a wildcard, unless an item has that very name."""
        name = self._fold(pattern)
        names = [name]
        if name not in self._by_name and "*" in name:
            wildcard = re.compile(fnmatch.translate("*".join(map(glob.escape, name.split("*")))))
            names = list(filter(wildcard.match, self._by_name))
        return [self._ids[item] for each in names for item in self._by_name.get(each, ())]

    def knows(self, name: str) -> bool:
        return self._fold(name) in self._by_name

    def hint(self, name: str) -> str:
        names = list(dict.fromkeys([*self.labels.values(), *self.labels]))
        if len(names) > MOST_NAMES_COMPARED:
            names = [each for each in names if name.lower() in each.lower()]
            if not 0 < len(names) <= MOST_NAMES_COMPARED:
                return "`ruleduck itemsets --max-size 1` lists its items"
        return suggestion(name, names)


def segment_of(store: OpenStore, run_id: int, name: str | None) -> dict[str, Any]:
    """A row of `segments`, with `n_segments`. A run that has only one needs no name."""
    sql = render("results/segments", schema=store.schema)
    rows = {row["segment"]: row for row in store.session.rows(sql, run_id=run_id)}
    names = [each for each in rows if each]
    if not rows:
        raise InputError(f"run {run_id} has no baskets")
    if name is None and len(rows) > 1:
        raise InputError(
            f"run {run_id} has several segments; give --segment, one of {listed(names)}"
        )
    if name is not None and name not in rows:
        hint = suggestion(name, names) if names else "it was not mined with --by"
        raise InputError(f"run {run_id} has no segment {quoted(name)}; {hint}")
    return next(iter(rows.values())) if name is None else rows[name]

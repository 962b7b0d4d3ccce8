"""What a page is about: a run of baskets, or one segment of it, while its store is open."""

import shlex
from functools import cached_property
from pathlib import Path
from typing import Any

from ruleduck.db.templates import render
from ruleduck.report.plotly_json import Row
from ruleduck.report.words import clipped
from ruleduck.results.names import segment_of, segments_of
from ruleduck.results.stored import StoredRun
from ruleduck.store.location import OpenStore

UNNAMED = "(none)"


class Scope:
    def __init__(self, run: StoredRun, opened: OpenStore, segment: str | None) -> None:
        self.run = run
        self.opened = opened
        self.segments = sorted(segments_of(opened, run.run_id), key=lambda row: -row["n_baskets"])
        self.chosen = None if segment is None else self._segment(segment)
        self.mixes_segments = "by" in run.settings and self.chosen is None
        self.other_labels: dict[str, str] = {}
        """Those of items that only an earlier run has."""

    def _segment(self, name: str) -> Row:
        """The segment of NULLs is chosen by the name that the page gives it."""
        unnamed = [each for each in self.segments if not each["segment"]]
        is_taken = any(each["segment"] == name for each in self.segments)
        if name == UNNAMED and "by" in self.run.settings and unnamed and not is_taken:
            return unnamed[0]
        return segment_of(self.opened, self.run.run_id, name)

    @property
    def only_segment(self) -> list[str | None] | None:
        """The chosen segment for a query. It is in a list, as NULL is a segment's name too."""
        return [self.chosen["segment"]] if self.chosen and "by" in self.run.settings else None

    @cached_property
    def products(self) -> dict[str, Row]:
        """Every product that the run knows, by its code, the commonest first."""
        rows = self.rows("report/products", {"kind": self.run.kind}, segment=self.only_segment)
        return {row["item"]: row for row in rows}

    @cached_property
    def levels(self) -> list[str]:
        """The columns of the products' `categories`."""
        depth = max((len(row["categories"]) for row in self.products.values()), default=0)
        return list(self.run.settings.get("hierarchy", []))[:depth]

    def label(self, item: str) -> str:
        product = self.products.get(item)
        return clipped(product["label"] if product else self.other_labels.get(item, item))

    def name(self, item: str) -> str:
        """The label, without the code that it has if other products share the name."""
        return self.label(item).removesuffix(f" ({item})")

    def command(self, name: str, *arguments: str) -> str:
        """Write a command that reads the same from the store, whose folder is not to be shown."""
        place = self.run.location.place
        store = place.name if isinstance(place, Path) else "STORE"
        return shlex.join(["ruleduck", name, store, *arguments, "--run", str(self.run.run_id)])

    def rows(self, step: str, options: Row | None = None, **values: Any) -> list[Row]:
        sql = render(step, schema=self.opened.schema, **(options or {}))
        values["run_id"] = self.run.run_id
        rows: list[Row] = self.opened.session.run(sql, values, step=step).to_pylist()
        return rows


def segment_name(segment: str | None) -> str:
    return clipped(segment or UNNAMED, 80)

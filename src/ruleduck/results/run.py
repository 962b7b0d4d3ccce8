"""One mining run, and the way to its results."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, fields
from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ruleduck.errors import InputError
from ruleduck.journal import Journal
from ruleduck.options import Names, flag_name, texts
from ruleduck.results import best, explanation, mlxtend
from ruleduck.results.names import segment_of
from ruleduck.results.rows import Patterns, Query, Rows, held_rows, stored_rows
from ruleduck.session import Connection, Session
from ruleduck.settings.mining import Settings
from ruleduck.sources.keys import key_names
from ruleduck.sources.lines import Lines, open_lines
from ruleduck.sources.places import OWN_DATABASE, PIPED_DATA, PYTHON_DATA, source_at
from ruleduck.store.filters import ItemsetFilter, RuleChoice, RuleFilter
from ruleduck.store.location import Store
from ruleduck.templates import render
from ruleduck.workspace import open_workspace

if TYPE_CHECKING:
    import pandas

    from ruleduck.report.plots import MiningPlots


@dataclass(frozen=True)
class Run:
    """A row of `runs`, and the way to its results."""

    run_id: int
    job: str
    n_baskets: int
    min_count: int | None
    n_itemsets: int
    n_rules: int
    kind: str = field(repr=False)
    status: str = field(repr=False)
    started_at: datetime = field(repr=False)
    finished_at: datetime = field(repr=False)
    as_of: date | None = field(repr=False)
    source: str = field(repr=False)
    settings: dict[str, Any] = field(repr=False)
    n_rows: int = field(repr=False)
    n_skipped_rows: int = field(repr=False)
    n_empty_baskets: int = field(repr=False)
    notices: list[str] = field(repr=False)
    error: str | None = field(repr=False)
    _store: Store = field(repr=False, compare=False)
    _data: Any = field(repr=False, compare=False)

    @classmethod
    def from_row(cls, store: Store, row: Mapping[str, Any], data: Any = None) -> "Run":
        values = {**row, "settings": json.loads(row["settings"]), "_store": store, "_data": data}
        return cls(**{each.name: values[each.name] for each in fields(cls)})

    @property
    def store(self) -> Path | Connection:
        """The file that holds the results, or the connection to their database."""
        return self._store.shared()

    @property
    def rules(self) -> Patterns:
        return Patterns(self._store, self.run_id, RuleFilter())

    @property
    def best_rules(self) -> Patterns:
        """The rules to read first, for each segment: this run's rows of the view."""
        return self.rules.filter(best=True)

    def first_screen(self, most: int = 10) -> list[dict[str, Any]]:
        """The best rules as `ruleduck mine` prints them: one list for all segments."""
        return best.first_screen(self._store, self.run_id, int(most))

    @property
    def rule_segments(self) -> Rows:
        """Where each rule of a job's latest run is stronger or weaker."""
        if "by" not in self.settings:
            raise InputError(f"run {self.run_id} has no segments to compare; mine with --by")
        if not stored_rows(self._store, "latest_runs WHERE run_id = $id", id=self.run_id):
            raise InputError(f"run {self.run_id} is not its job's latest, which alone is compared")
        return stored_rows(
            self._store,
            "rule_segments WHERE run_id = $id ORDER BY rule ASC, rule_id ASC, segment ASC",
            id=self.run_id,
        )

    @property
    def itemsets(self) -> Patterns:
        return Patterns(self._store, self.run_id, ItemsetFilter())

    @property
    def levels(self) -> Rows:
        return stored_rows(
            self._store, "levels WHERE run_id = $id ORDER BY size ASC", id=self.run_id
        )

    @property
    def segments(self) -> Rows:
        return stored_rows(
            self._store, "segments WHERE run_id = $id ORDER BY segment_id ASC", id=self.run_id
        )

    @property
    def left_out(self) -> Rows:
        """How many rows and baskets were not mined, by reason."""
        return stored_rows(
            self._store, "left_out WHERE run_id = $id ORDER BY reason", id=self.run_id
        )

    def baskets(
        self,
        items: Names,
        *,
        segment: str | None = None,
        limit: int | None = None,
        source: Any = None,
    ) -> Rows:
        """The baskets that hold all of these items, read from the source as it is now.

        `source` stands in for one that has moved, or that needs a password.
        """
        wanted = ItemsetFilter(containing=items, segment=segment, limit=limit)
        if not wanted.containing:
            raise InputError("give at least one --item")
        if segment is not None and "by" not in self.settings:
            raise InputError("--segment needs a run that was mined with --by")

        @contextmanager
        def open_query() -> Iterator[Query]:
            with self._lines(source) as (workspace, lines):
                names = {name: column for column, name in key_names(lines.settings).items()}
                sql = render("read/baskets", lines=lines, key_names=names, filter=wanted)
                yield workspace, sql, wanted.values()

        return Rows(open_query)

    def explain(
        self, rule: str | None = None, *, source: Any = None, **options: Any
    ) -> explanation.Explanation:
        """The evidence for a rule: by its text or id, or by `antecedent` and `consequent`.

        It also takes `segment`, and a `limit` to the baskets that are shown.
        """
        choice = RuleChoice.from_keywords({"rule": rule, **options})

        def overlaps(items: list[str], segment: str | None) -> list[dict[str, Any]]:
            with self._lines(source) as (workspace, lines):
                sql = render("read/overlaps", lines=lines)
                return workspace.rows(sql, items=items, segment=segment)

        def baskets(items: list[str], segment: str | None) -> list[dict[str, Any]]:
            segment = segment if "by" in self.settings else None
            return list(self.baskets(items, segment=segment, limit=choice.limit, source=source))

        reading = explanation.Source(overlaps, baskets)
        return explanation.explain(self._store, self.run_id, self.settings, choice, reading)

    def recommend(
        self,
        item: Any = (),
        *,
        carts: Any = None,
        top: int = 5,
        segment: str | None = None,
        **options: Any,
    ) -> Rows:
        """What to offer with the items of one cart, or for each of `carts`.

        `carts` is any source that `mine` reads, with the same options; `item` is then its column.
        """
        from ruleduck.recommending.offers import for_cart, for_carts
        from ruleduck.recommending.options import Offering

        offering, run = (
            Offering(top=top, segment=segment),
            (self._store, self.run_id, self.settings),
        )
        if carts is not None:
            columns = texts(item)
            if len(columns) > 1:
                raise InputError("with --carts, --item names the one column that holds the items")
            options["item"] = next(iter(columns), None)
            return held_rows(for_carts(*run, carts, offering, options))
        for name, value in options.items():
            if value not in (None, (), False):
                Settings.from_keywords({name: value})
                raise InputError(f"{flag_name(name)} says how to read --carts, which is not given")
        return held_rows(for_cart(*run, item, offering))

    def to_mlxtend(
        self, segment: str | None = None
    ) -> tuple["pandas.DataFrame", "pandas.DataFrame"]:
        """The frames that mlxtend's `apriori(use_colnames=True)` and `association_rules` give."""
        if "by" in self.settings or segment is not None:
            with self._store.reading() as store:
                segment = segment_of(store, self.run_id, segment)["segment"]
        return mlxtend.frames(
            *(each.filter(segment=segment) for each in (self.itemsets, self.rules))
        )

    @property
    def plots(self) -> "MiningPlots":
        """The report's plots, as Plotly figures."""
        from ruleduck.report.plots import MiningPlots

        return MiningPlots(self, self._store)

    def report(
        self,
        output: str | os.PathLike[str] = "report.html",
        *,
        title: str | None = None,
        segment: str | None = None,
    ) -> Path:
        """Write one HTML page that opens offline. `segment` is for runs mined with `by`."""
        from ruleduck.report import pages

        return pages.write(self, self._store, output, title, segment)

    def _repr_html_(self) -> str:
        from ruleduck.report import pages

        return pages.summary(self, self._store)

    @contextmanager
    def _lines(self, source: Any) -> Iterator[tuple[Session, Lines]]:
        settings = Settings.from_keywords(self.settings)
        if settings.products == PYTHON_DATA:
            raise InputError(f"run {self.run_id} had its products as {PYTHON_DATA}, which is gone")
        with (
            open_workspace(settings) as workspace,
            open_lines(self._source(source), settings, workspace, Journal()) as lines,
        ):
            yield workspace, lines

    def _source(self, given: Any) -> Any:
        if given is not None or self._data is not None:
            return self._data if given is None else given
        if self.source in (PYTHON_DATA, PIPED_DATA):
            raise InputError(
                f"run {self.run_id} mined {self.source}, which cannot be read again; give --source"
            )
        return self._store.place if self.source == OWN_DATABASE else source_at(self.source)

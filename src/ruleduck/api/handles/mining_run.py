"""The run that `mine` returns."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any, cast

from ruleduck.api.handles.recommender import Items, Recommender
from ruleduck.db.session import Session
from ruleduck.db.workspace import open_workspace
from ruleduck.errors import InputError
from ruleduck.journal import Journal
from ruleduck.lines.guessing import as_it_was_read
from ruleduck.lines.pipeline import Lines, open_lines
from ruleduck.privacy import variables
from ruleduck.results import best, explanation, mlxtend
from ruleduck.results.baskets import baskets_with
from ruleduck.results.differences import differences_of
from ruleduck.results.names import segment_of
from ruleduck.results.patterns import Itemsets, Rules
from ruleduck.results.row_types import BestRule, Rule
from ruleduck.results.rows import Rows
from ruleduck.results.stored import rows_of
from ruleduck.settings.filters import ItemsetFilter, RuleFilter, WhichRule
from ruleduck.settings.mining import INCIDENTAL, Settings
from ruleduck.settings.options import flag_name, texts
from ruleduck.settings.signatures import SourceLike, arguments, method_takes
from ruleduck.sources.source import (
    OWN_DATABASE,
    PIPED_DATA,
    PYTHON_DATA,
    Source,
    parse_source,
    source_at,
)

if TYPE_CHECKING:
    import pandas

    from ruleduck.report.plot_methods import MiningPlots


@arguments
class _ExplainArguments(WhichRule):
    rule: str | None = None
    _: KW_ONLY
    source: SourceLike | None = None


@dataclass(frozen=True)
class Run(Recommender):
    """A run of `mine`, and the way to its results."""

    _unstored: Mapping[str, Any] = field(default_factory=dict, repr=False, compare=False)
    """The `source` and `products` that it was given, where the store cannot name them."""

    @property
    def rules(self) -> Rules[Rule]:
        return Rules(self.location, self.run_id, RuleFilter())

    @property
    def best_rules(self) -> Rules[BestRule]:
        """The rules to read first, for each segment: this run's rows of the view."""
        return Rules(self.location, self.run_id, RuleFilter(best=True))

    def first_screen(self, most: int = 10) -> list[BestRule]:
        """Return the best rules as `ruleduck mine` prints them: one list for all segments."""
        return cast(list[BestRule], best.first_screen(self.location, self.run_id, int(most)))

    @property
    def rule_segments(self) -> Rows:
        """Where each rule of a job's latest run is stronger or weaker."""
        if "by" not in self.settings:
            raise InputError(f"run {self.run_id} has no segments to compare; mine with --by")
        if not rows_of(self, "latest_runs"):
            raise InputError(f"run {self.run_id} is not its job's latest, which alone is compared")
        return rows_of(self, "rule_segments", "rule", "rule_id", "segment")

    @property
    def segment_differences(self) -> Rows:
        """The items and pairs that are stronger in a segment than elsewhere, the surest first."""
        if "by" not in self.settings:
            raise InputError(f"run {self.run_id} has no segments to compare; mine with --by")
        return differences_of(self)

    @property
    def itemsets(self) -> Itemsets:
        return Itemsets(self.location, self.run_id, ItemsetFilter())

    @property
    def items(self) -> Rows:
        """The frequent items, with their columns from `--products` or `--hierarchy`."""
        return rows_of(self, "item_history", "segment", "item")

    @property
    def levels(self) -> Rows:
        return rows_of(self, "levels", "size")

    @property
    def segments(self) -> Rows:
        return rows_of(self, "segments", "segment_id")

    def baskets(
        self,
        items: Items,
        *,
        segment: str | None = None,
        limit: int | None = None,
        source: SourceLike | None = None,
    ) -> Rows:
        """Return the baskets that hold all of these items, read from the source as it is now.

        `source` stands in for one that has moved, or that needs a password.
        """
        wanted = ItemsetFilter(containing=texts(items), segment=segment, limit=limit)
        if not wanted.containing:
            raise InputError("give at least one --item")
        if segment is not None and "by" not in self.settings:
            raise InputError("--segment needs a run that was mined with --by")
        return baskets_with(partial(self._lines, self._stand_in(source)), wanted, self.location)

    @method_takes(_ExplainArguments)
    def explain(
        self, rule: str | None = None, *, source: SourceLike | None = None, **options: Any
    ) -> explanation.Explanation:
        """Show the evidence for a rule: by its text or id, or by `antecedent` and `consequent`.

        It also takes `segment`, and a `limit` to the baskets that are shown.
        """
        choice = WhichRule.from_keywords({"rule": rule, **options})
        reading = partial(self._lines, self._stand_in(source))
        return explanation.explain(self.location, self.run_id, self.settings, choice, reading)

    def to_mlxtend(
        self, segment: str | None = None
    ) -> tuple["pandas.DataFrame", "pandas.DataFrame"]:
        """Return the frames of mlxtend's `apriori(use_colnames=True)` and `association_rules`."""
        if "by" in self.settings or segment is not None:
            with self.location.reading() as store:
                segment = segment_of(store, self.run_id, segment)["segment"]
        itemsets = self.itemsets.filter(segment=segment)
        return mlxtend.frames(itemsets, self.rules.filter(segment=segment), self.item_type)

    @property
    def plots(self) -> "MiningPlots":
        """The report's plots, as Plotly figures."""
        from ruleduck.report.plot_methods import MiningPlots

        return MiningPlots(self)

    def _stand_in(self, given: object) -> Source | None:
        """Parse a source that was given in place of the run's own, and guard it from outputs."""
        if given is None:
            return None
        source = parse_source(given)
        self.location.note_input(source, {})
        return source

    @contextmanager
    def _lines(self, source: Source | None) -> Iterator[tuple[Session, Lines]]:
        """Read the run's lines again as it read them, from `source` or else from its own."""
        stored = self._filled(*self.settings.keys() - INCIDENTAL)
        settings, kept = as_it_was_read(stored, self.guessed)
        if "products" in self._unstored:
            settings = replace(settings, products=self._unstored["products"])
        elif settings.products == PYTHON_DATA:
            raise InputError(f"run {self.run_id} had its products as {PYTHON_DATA}, which is gone")
        with (
            self._hiding_variables(settings),
            open_workspace(settings) as workspace,
            open_lines(source or self._own_source(), settings, workspace, Journal(), kept) as lines,
        ):
            yield workspace, lines

    @contextmanager
    def _hiding_variables(self, settings: Settings) -> Iterator[None]:
        """Keep the values of a job's variables out of messages, and say if one has changed."""
        written = {name: self.settings.get(name, self.source) for name in self.variables}
        for name in sorted(written.keys() & {"table", "query", "where"}):
            if variables.digest(getattr(settings, name), written[name]) != self.variables[name]:
                Journal().notice(
                    f"A variable in {flag_name(name)} has another value than in run "
                    f"{self.run_id}, so these may be other baskets."
                )
        secrets = variables.Secrets(text for each in written.values() for text in texts(each))
        with variables.hiding(secrets):
            yield

    def _own_source(self) -> Source:
        held: Source | None = self._unstored.get("source")
        if held is not None:
            return held
        if self.source in (PYTHON_DATA, PIPED_DATA):
            raise InputError(
                f"run {self.run_id} mined {self.source}, which cannot be read again; give --source"
            )
        if self.source == OWN_DATABASE:
            return parse_source(self.location.place)
        return source_at(self._value_of("source"))

"""Reads a source as examples: settles its columns and its target, and has the rows coded."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

from ruleduck.db.session import Session
from ruleduck.db.workspace import open_workspace
from ruleduck.errors import InputError, LimitError, counted, listed, quoted
from ruleduck.journal import Journal, LeftOut
from ruleduck.learning.examples import column_types
from ruleduck.learning.examples.coded import Column, Examples
from ruleduck.learning.examples.conditions import sql_column
from ruleduck.learning.examples.from_rows import code_rows
from ruleduck.learning.examples.lookalikes import check_text, look_of
from ruleduck.learning.examples.roles import Roles, find_roles
from ruleduck.learning.examples.survey import Survey, survey
from ruleduck.learning.examples.target import classes_of
from ruleduck.learning.examples.values_and_cuts import choose_columns
from ruleduck.settings.learning import ExampleSettings
from ruleduck.settings.resources import in_bytes
from ruleduck.sources import user_sql
from ruleduck.sources.columns import is_code
from ruleduck.sources.relation import Relation, keep, planning
from ruleduck.sources.source import Source

# Wide tables get fewer ranges for each column, since the search pays for every one.
USUAL_BINS = 128
FEWEST_BINS = 16
BINS_OF_ALL_COLUMNS = 6400
MOST_KNOWN = 30
AMPLE_MEMORY = 10**9


@dataclass(frozen=True)
class Reading:
    examples: Examples
    target: Survey | None
    n_rows: int
    n_skipped_rows: int
    """The rows with no target."""
    notation: dict[str, str]
    """The values of `--decimal` and `--date-order` that the text was found to need."""


def read_examples(
    source: Source,
    settings: ExampleSettings,
    journal: Journal,
    *,
    is_class: bool | None,
    known: Sequence[str] = (),
    with_amounts: bool = False,
) -> Reading:
    """`is_class` says whether the target is a class, or is None to let its values decide."""
    if len(known) > MOST_KNOWN:
        raise LimitError(f"--known is given {len(known)} times; the most is {MOST_KNOWN}")
    journal.starting("Reading rows")
    with open_workspace(settings) as workspace, source.open(settings, workspace, journal) as unread:
        outline = unread.outline
        roles = find_roles(outline, settings)
        if is_class is None and roles.is_target_category:
            is_class = True
        if gaps := [name for name in roles.used if name in outline.gaps]:
            journal.notice(f"Some files have no {listed(gaps)}, so it is missing in their rows.")
        in_known = user_sql.named_columns("\n".join(known), outline.columns())
        needed = list(dict.fromkeys([*roles.used, *in_known]))
        relation = unread.read_by_column(workspace, needed)

        with planning(workspace, len(needed)):
            rows = _TypedRows(relation, needed, settings, journal)
            journal.starting("Choosing conditions")
            target = rows.settle_target(roles.target, is_class) if roles.target else None
            classes = classes_of(target, is_class, journal) if target else ()
            columns = rows.settle_features(roles)
            _leave_room_for_examples(workspace, settings)
            examples = code_rows(
                rows.relation,
                rows.n_rows,
                columns,
                target,
                classes,
                known,
                with_amounts=with_amounts and not classes,
            )
    n_skipped_rows = rows.n_rows - target.n_filled if target else 0
    return Reading(examples, target, rows.n_rows, n_skipped_rows, rows.notation)


class _TypedRows:
    """The rows, whose columns get their types as more becomes known of them.

    A text file's columns are typed at once. Text in a database or a data frame is meant as text,
    unless a survey shows that it holds many numbers or dates.
    """

    def __init__(
        self, relation: Relation, names: Sequence[str], settings: ExampleSettings, journal: Journal
    ) -> None:
        self._settings = settings
        self._journal = journal
        self._is_file = relation.is_text
        self.n_rows = relation.count()
        """How many the source has, with or without a target."""
        if not self.n_rows:
            raise InputError(f"{relation.name} has no rows to learn from")
        self.relation, self.notation = column_types.with_types(relation, names, settings)
        if self._is_file:  # The numbers are read from their text just once.
            table = keep(relation.session, f"FROM {self.relation.sql}")
            self.relation = Relation(relation.session, relation.name, table)

    def settle_target(self, name: str, is_class: bool | None) -> Survey:
        """Survey the target, and leave out the rows that have none."""
        surveys = self._survey([name], categories=[name], bins=2)
        if not is_class and self._read_lookalikes(surveys.values()):
            surveys = self._survey([name], categories=[name], bins=2)
        target = surveys[name]
        if not target.n_filled:
            raise InputError(f"the target {quoted(name)} is missing in every row")
        if n_skipped := self.n_rows - target.n_filled:
            self.relation = self.relation.where(f"{sql_column(name, target.kind)} IS NOT NULL")
            self._journal.left_out.append(LeftOut("no_target", n_skipped))
            self._journal.notice(f"Skipped {counted(n_skipped, 'row')} with no target.")
        if not is_class:
            self._check_text(target)
        return target

    def settle_features(self, roles: Roles) -> list[Column]:
        """Survey the other columns, and choose the values or the cuts of each."""
        bins = self._settings.bins or _usual_bins(len(roles.features))
        surveys = self._survey(roles.features, roles.categories, bins)
        may_have_order = [name for name in roles.features if name not in roles.categories]
        if retyped := self._read_lookalikes(surveys[name] for name in may_have_order):
            surveys |= self._survey(retyped, categories=(), bins=bins)
        for name in may_have_order:
            self._check_text(surveys[name])
        serial_numbers = {name for name, each in surveys.items() if each.is_serial_number}
        categories = roles.categories | serial_numbers.difference(self._settings.column)
        return choose_columns(surveys.values(), categories, self._journal)

    def _survey(
        self, names: Sequence[str], categories: Collection[str], bins: int
    ) -> dict[str, Survey]:
        return survey(self.relation, names, categories, self.n_rows, bins)

    def _check_text(self, column: Survey) -> None:
        check_text(self.relation, column, self._is_file, self._settings, self._journal)

    def _read_lookalikes(self, columns: Iterable[Survey]) -> list[str]:
        """Type text that plainly holds numbers or dates, and return the names of its columns."""
        if self._is_file:
            return []
        names = [
            each.name
            for each in columns
            if look_of(each, self._settings) and not is_code(each.name)
        ]
        if not names:
            return []
        as_file = replace(self.relation, is_text=True)
        typed, notation = column_types.with_types(as_file, names, self._settings)
        self.relation = replace(typed, is_text=False)
        self.notation |= notation
        types = typed.columns()
        if retyped := [name for name in names if types[name] != "VARCHAR"]:
            self._journal.notice(
                f"Read the text in {listed(retyped)} as numbers or dates; see --keep-text."
            )
        return retyped


def _usual_bins(n_columns: int) -> int:
    share = BINS_OF_ALL_COLUMNS // max(n_columns, 1)
    return min(max(share, FEWEST_BINS), USUAL_BINS)


def _leave_room_for_examples(workspace: Session, settings: ExampleSettings) -> None:
    """The coded rows leave DuckDB while it still holds them, so it gets half of the memory."""
    if settings.memory_limit and in_bytes(settings.memory_limit) >= AMPLE_MEMORY:
        workspace.run(f"SET memory_limit = '{in_bytes(settings.memory_limit) // 2}B'")

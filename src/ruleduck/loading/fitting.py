"""Gives new rows the types of a table's columns, and makes room for them there."""

import re
from collections.abc import Collection
from dataclasses import replace

import pyarrow as pa

from ruleduck.db.templates import identifier, render
from ruleduck.errors import InputError, quoted
from ruleduck.journal import Journal
from ruleduck.loading.column_names import PLACE
from ruleduck.loading.row_ids import RowIds
from ruleduck.loading.table import LoadedTable
from ruleduck.loading.widening import LARGEST_EXACT_DOUBLE, WHOLE_TYPES, wider_type
from ruleduck.settings.source import LoadSettings
from ruleduck.sources import values
from ruleduck.sources.columns import SOURCE_FILE, bare
from ruleduck.sources.relation import Relation, is_time_type, keep

NAMED_LIKE_A_DATE = re.compile("date|day|time", re.IGNORECASE)


class Fitting:
    """The new rows as they are to go into one table.

    A column is *bound* while the table has values in it, since the new ones must go with those.
    """

    def __init__(
        self, table: LoadedTable, written: Relation, settings: LoadSettings, journal: Journal
    ) -> None:
        """`written` has the table's names, and its text has not been given types."""
        self._table, self._written = table, written
        self._settings, self._journal = settings, journal
        in_both = [name for name in written.columns() if name in table.types]
        self._shared = [name for name in in_both if name != SOURCE_FILE]
        self._bound = {name for name in self._shared if table.has_value(name)}
        self.rows = self._typed()

    def comparable_types(self) -> dict[str, str]:
        """Return the columns that old and new rows both have, each with a type for both."""
        types = self._new_types()
        if not self._table.exists:
            return {name: type_name for name, type_name in types.items() if name != SOURCE_FILE}
        for name in self._bound:
            types[name] = self._common_type(name, types[name]) or "VARCHAR"
        return {name: types[name] for name in self._shared}

    def make_room(self, going: RowIds | None) -> None:
        """Create or alter the table, given the rows that it is about to lose."""
        table = self._table
        if going:
            self._unbind(table.columns_emptied(self._bound, by=going))
        table.spellings.forget(set(self._shared) - self._bound)
        if table.exists:
            self._alter()
        else:
            table.create(self._new_types())
        if self._written.is_text:
            self._remember_spellings()
            self._notice_stray_dates()

    def rows_without(self, left_out: RowIds | None) -> Relation:
        """Return the rows as they go into the table, in their order."""
        rows = self.rows
        if left_out:
            others = f"FROM {rows.sql} ANTI JOIN {left_out.sql} AS gone ON gone.id = {PLACE}"
            rows = replace(rows, sql=f"({others} ORDER BY {PLACE})")
        return rows.select({name: identifier(name) for name in self._new_types()})

    def _new_types(self) -> dict[str, str]:
        return {name: type_name for name, type_name in self.rows.columns().items() if name != PLACE}

    # Reading text.

    def _typed(self) -> Relation:
        """Return the rows with types, read along with what earlier files had in their columns."""
        if not self._written.is_text:
            return self._written
        old_types, written_types = self._table.types, self._written.columns()
        texts = [name for name in self._bound if written_types[name] == "VARCHAR"]
        open_to_doubt = [name for name in texts if self._has_several_readings(old_types[name])]
        rows = self._typed_with_earlier(open_to_doubt)

        # Earlier whole numbers have a say only if the new file has fractions among them.
        types = rows.columns()
        widened = [n for n in texts if old_types[n] in WHOLE_TYPES and types[n] == "DOUBLE"]
        return self._typed_with_earlier(open_to_doubt + widened) if widened else rows

    def _typed_with_earlier(self, columns: Collection[str]) -> Relation:
        """Give the rows types, as if the earlier spellings of these columns were further rows."""
        written, table = self._written, self._table
        stay_text = [name for name in self._bound if table.types[name] == "VARCHAR"]
        settings = replace(self._settings, keep_text=[*self._settings.keep_text, *stay_text])
        if not columns:
            return values.typed(written, settings)

        selects, sure_decimals = [f"FROM {written.sql}"], set(written.sure_decimals)
        for name in columns:
            is_whole = table.types[name] in WHOLE_TYPES
            spellings = table.whole_spellings(name) if is_whole else table.spellings.of(name)
            if table.types[name] == "DOUBLE":  # Their marks were not in doubt when they came.
                sure_decimals.update(spellings["spelling"].to_pylist())
            select = f"SELECT spelling AS {identifier(name)} FROM spellings"
            selects.append(f"FROM {keep(written.session, select, tables={'spellings': spellings})}")
        together = replace(
            written,
            name=f"{written.name}, with what {table.name} has already,",
            sql=f"({' UNION ALL BY NAME '.join(selects)})",
            sure_decimals=frozenset(sure_decimals),
        )
        typed = values.typed(together, settings)
        return replace(written, sql=f"(FROM {typed.sql} WHERE {PLACE} IS NOT NULL)")

    def _has_several_readings(self, type_name: str) -> bool:
        """Whether text of this type can be read in several ways, and no option has chosen one."""
        if type_name == "DOUBLE":
            return self._settings.decimal is None
        return is_time_type(type_name) and self._settings.date_order is None

    def _unbind(self, columns: Collection[str]) -> None:
        """Let these columns take any type, as no value of their old one will be left."""
        self._bound.difference_update(columns)
        types = self._new_types()
        texts = [name for name in columns if types[name] == "VARCHAR"]
        if self._written.is_text and values.casts(self._written, texts, self._settings):
            self.rows = self._typed()

    def _remember_spellings(self) -> None:
        written, spellings = self._written, self._table.spellings
        written_types = written.columns()
        for name, type_name in self._new_types().items():
            if written_types[name] == "VARCHAR" and self._has_several_readings(type_name):
                is_number = type_name == "DOUBLE"
                sql = render(
                    "loading/spellings", rows=written.sql, column=name, is_number=is_number
                )
                spellings.add(name, written.session.run(sql, tables={"known": spellings.of(name)}))

    def _notice_stray_dates(self) -> None:
        for name, type_name in self._new_types().items():
            if type_name == "VARCHAR" and NAMED_LIKE_A_DATE.search(name):
                n_dates, stray = values.stray_date(self._written, name, self._settings)
                if n_dates and stray is not None:
                    self._journal.notice(
                        f"Column {quoted(name)} stays text, as {quoted(stray)} is no date."
                    )

    # Changing the table's columns.

    def _alter(self) -> None:
        table, new_types = self._table, self._new_types()
        for name in table.types:
            if name not in new_types:
                self._journal.notice(
                    f"There is no {quoted(name)} in {self.rows.name}, so it is NULL there."
                )

        respellings = {}
        for name, new_type in new_types.items():
            if name not in table.types:
                self._journal.notice(f"Added the column {quoted(name)} to {table.name}.")
                table.add_column(name, new_type)
            elif table.types[name] == new_type or not has_value(self.rows, name):
                continue
            elif name not in self._bound:
                table.empty_column(name, new_type)
            elif common_type := self._common_type(name, new_type):
                self._widen(name, common_type)
            else:
                respellings[name] = self._fractions_as_written(name, new_type)
                self._widen(name, "VARCHAR")
        for name, spellings in respellings.items():  # DuckDB allows no ALTER after an UPDATE.
            table.respell(name, spellings)

    def _widen(self, name: str, type_name: str) -> None:
        table, old_type = self._table, self._table.types[name]
        if type_name == old_type:
            return
        if type_name == "DOUBLE" and old_type in WHOLE_TYPES and self._written.is_text:
            table.spellings.add(name, table.whole_spellings(name))
        self._journal.notice(f"Column {quoted(name)} was {old_type}, and is now {type_name}.")
        table.change_type(name, type_name)

    def _common_type(self, name: str, new_type: str) -> str | None:
        """Return the type that changes no old or new value of a column, if there is one."""
        old_type = self._table.types[name]
        if old_type == new_type or not has_value(self.rows, name):
            return old_type
        wider = wider_type(old_type, new_type)
        if wider == "DOUBLE" and "BIGINT" in (old_type, new_type):
            session, rows = self._table.session, self._table.sql
            if new_type == "BIGINT":
                session, rows = self.rows.session, self.rows.sql
            largest = session.value(render("loading/largest", rows=rows, column=name))
            if largest > LARGEST_EXACT_DOUBLE:
                return None
        return wider

    def _fractions_as_written(self, name: str, new_type: str) -> pa.Table:
        """Return each `number` of a column with its `spelling`, or refuse a clash of types.

        The only clash that can be mended is of fractions that --keep-text now asks to have as text.
        """
        table, old_type = self._table, self._table.types[name]
        advice = (
            "correct the source, give --missing for text that means no value, --decimal or "
            "--date-order if it writes numbers or dates in another way, or load all the files into "
            f"a new table with --keep-text {quoted(name)}"
        )
        if old_type == "DOUBLE" and bare(name) in map(bare, self._settings.keep_text):
            spellings = self._with_numbers(table.spellings.of(name))
            if table.has_only(name, spellings):
                return spellings
            advice = "the table lacks how earlier files wrote it, so load them all into a new table"
        raise InputError(
            f"column {quoted(name)} is {old_type} in {table.name} and {new_type} in "
            f"{self.rows.name}; {advice}"
        )

    def _with_numbers(self, spellings: pa.Table) -> pa.Table:
        """Return each `spelling` with the `number` that it was read as."""
        workspace = self.rows.session
        select = "SELECT spelling, spelling AS number FROM spellings"
        twice = keep(workspace, select, tables={"spellings": spellings})
        written = Relation(workspace, self._table.name, twice, is_text=True)
        read = values.typed(written, LoadSettings(keep_text=["spelling"]))
        return read.fetch(f"SELECT TRY_CAST(number AS DOUBLE) AS number, spelling FROM {read.sql}")


def has_value(rows: Relation, name: str) -> bool:
    return rows.has_row(f"{identifier(name)} IS NOT NULL")

"""Gives new rows the names and types of a table's columns, and makes room for them there.

Text is read as it would be together with all earlier files. The table no longer has their
spellings, so `load_spellings` keeps those that could matter.
"""

import re
from collections.abc import Collection
from dataclasses import replace

import pyarrow as pa

from ruleduck.db.templates import identifier, render
from ruleduck.errors import InputError, quoted
from ruleduck.journal import Journal
from ruleduck.loading.table import LoadedTable
from ruleduck.settings.source import LoadSettings
from ruleduck.sources import values
from ruleduck.sources.columns import SOURCE_FILE, bare
from ruleduck.sources.relation import Relation, keep

# The place of a row among the new ones.
ROW_ID = "ruleduck_id"
WHOLE = ("TINYINT", "SMALLINT", "INTEGER", "BIGINT")
# Along each of these, a value can take a later type and stay what it was.
WIDENINGS = (
    (*WHOLE, "DOUBLE"),
    (*WHOLE, "VARCHAR"),
    (*WHOLE, "DECIMAL"),
    ("FLOAT", "DOUBLE"),
    ("DATE", "TIMESTAMP"),
)
LARGEST_EXACT_DOUBLE = 2**53


def table_names(names: Collection[str], known: Collection[str]) -> dict[str, str]:
    """The table's name for each column. No two columns get the same one.

    >>> table_names(["unit_price", "QTY"], ["Unit Price", "qty"])
    {'unit_price': 'Unit Price', 'QTY': 'qty'}
    >>> table_names(["unit_price", "UnitPrice"], ["Unit Price"])
    {'unit_price': 'unit_price', 'UnitPrice': 'UnitPrice'}
    """
    found: dict[str, str] = {}
    for spell in (str.lower, bare):
        mine: dict[str, list[str]] = {}
        theirs: dict[str, list[str]] = {}
        for name in set(names) - set(found):
            mine.setdefault(spell(name), []).append(name)
        for name in set(known) - set(found.values()):
            theirs.setdefault(spell(name), []).append(name)
        for spelling, (name, *rivals) in mine.items():
            if not rivals and len(theirs.get(spelling, ())) == 1:
                found[name] = theirs[spelling][0]
    return {name: found.get(name, name) for name in names}


class Fitting:
    """The new rows as they are to go into one table."""

    def __init__(
        self, table: LoadedTable, written: Relation, settings: LoadSettings, journal: Journal
    ) -> None:
        """`written` has the table's names, and its text has not been given types."""
        self._table, self._written = table, written
        self._settings, self._journal = settings, journal
        self._shared = [name for name in written.columns() if name in table.types]
        self._shared = [name for name in self._shared if name != SOURCE_FILE]
        self._bound = {name for name in self._shared if table.has_value(name)}
        """The columns in which the table has values, which the new ones must go with."""
        self.rows = self._typed()

    def without(self, ids: pa.Table) -> Relation:
        """The rows as they go in, in their order, apart from those that have these ids."""
        rows = self.rows
        if len(ids):
            left_out = keep(rows.session, "FROM ids", tables={"ids": ids})
            select = f"FROM {rows.sql} WHERE {ROW_ID} NOT IN (FROM {left_out}) ORDER BY {ROW_ID}"
            rows = replace(rows, sql=f"({select})")
        return rows.select({name: identifier(name) for name in self._types()})

    def _types(self) -> dict[str, str]:
        return {name: each for name, each in self.rows.columns().items() if name != ROW_ID}

    def comparable_types(self) -> dict[str, str]:
        """The columns that old and new rows both have, each with a type that both can take."""
        types = self._types()
        if not self._table.types:
            return {name: each for name, each in types.items() if name != SOURCE_FILE}
        return {
            name: self._common_type(name, types[name]) or "VARCHAR"
            if name in self._bound
            else types[name]
            for name in self._shared
        }

    def make_room(self, gone: pa.Table) -> None:
        """Create or alter the table, given the ids of the rows that it is about to lose."""
        table = self._table
        if len(gone):  # A type has no say once no value of it is left.
            freed = [name for name in self._bound if not table.has_value(name, without=gone)]
            self._bound.difference_update(freed)
            types = self._types()
            texts = [name for name in freed if types[name] == "VARCHAR"]
            if self._written.is_text and values.casts(self._written, texts, self._settings):
                self.rows = self._typed()
        table.forget_spellings(set(self._shared) - self._bound)
        if table.types:
            self._alter()
        else:
            table.create(self._types())
        if self._written.is_text:
            self._remember_spellings()
            self._notice_stray_dates()

    def _typed(self) -> Relation:
        """The rows with types, read along with what earlier files had in the same columns."""
        written, settings, old_types = self._written, self._settings, self._table.types
        if not written.is_text:
            return written
        texts = [name for name in self._bound if old_types[name] == "VARCHAR"]
        settings = replace(settings, keep_text=[*settings.keep_text, *texts])
        types = written.columns()
        others = [name for name in self._bound if types[name] == "VARCHAR" and name not in texts]
        # Whole numbers are spelled as the table has them, and matter only beside fractions.
        wholes = [name for name in others if old_types[name] in WHOLE]
        widened = [
            n
            for n, cast in values.casts(written, wholes, settings).items()
            if cast.type == "DOUBLE"
        ]

        selects, settled = [f"FROM {written.sql}"], set(written.sure_decimals)
        for name in others:
            if name in widened or self._has_open_reading(old_types[name]):
                spellings = self._spellings(name)
                if old_types[name] == "DOUBLE":  # Their marks were not in doubt when they came.
                    settled.update(spellings[0].to_pylist())
                select = f"SELECT spelling AS {identifier(name)} FROM spellings"
                selects.append(
                    f"FROM {keep(written.session, select, tables={'spellings': spellings})}"
                )
        if len(selects) == 1:
            return values.typed(written, settings)
        together = replace(
            written,
            name=f"{written.name}, with what {self._table.name} has already,",
            sql=f"({' UNION ALL BY NAME '.join(selects)})",
            sure_decimals=frozenset(settled),
        )
        typed = values.typed(together, settings)
        return replace(written, sql=f"(FROM {typed.sql} WHERE {ROW_ID} IS NOT NULL)")

    def _has_open_reading(self, type_name: str) -> bool:
        """Whether text of this type has several readings, and no option has chosen one."""
        if type_name == "DOUBLE":
            return self._settings.decimal is None
        return type_name.startswith(("DATE", "TIMESTAMP")) and self._settings.date_order is None

    def _spellings(self, name: str) -> pa.Table:
        if self._table.types.get(name) not in WHOLE:
            return self._table.spellings(name)
        column = identifier(name)
        return self._table.session.run(
            f"SELECT DISTINCT CAST({column} AS VARCHAR) AS spelling FROM {self._table.sql} "
            f"WHERE {column} IS NOT NULL"
        )

    def _alter(self) -> None:
        table, journal, types = self._table, self._journal, self._types()
        for name in table.types:
            if name not in types:
                journal.notice(
                    f"There is no {quoted(name)} in {self.rows.name}, so it is NULL there."
                )
        respelled = {}
        for name, new in types.items():
            column, old = identifier(name), table.types.get(name)
            if old is None:
                journal.notice(f"Added the column {quoted(name)} to {table.name}.")
                table.alter(f"ADD COLUMN {column} {new}")
            elif old == new:
                continue
            elif name not in self._bound:
                if has_value(self.rows, name):
                    table.alter(f"ALTER COLUMN {column} TYPE {new} USING NULL")
            elif (common := self._common_type(name, new)) != old:
                if common is None:
                    respelled[name], common = self._as_written(name, new), "VARCHAR"
                elif common == "DOUBLE" and old in WHOLE and self._written.is_text:
                    table.add_spellings(name, self._spellings(name))
                journal.notice(f"Column {quoted(name)} was {old}, and is now {common}.")
                table.alter(f"ALTER COLUMN {column} TYPE {common}")
        for name, spellings in respelled.items():  # DuckDB allows no ALTER after an UPDATE.
            table.respell(name, spellings)

    def _common_type(self, name: str, new: str) -> str | None:
        """The type that changes no old or new value of a column, if there is one."""
        old = self._table.types[name]
        if old == new or not has_value(self.rows, name):
            return old
        kinds = {each.partition("(")[0] for each in (old, new)}
        ladder = next((each for each in WIDENINGS if kinds <= set(each)), None)
        if ladder is None:
            return None
        kind = max(kinds, key=ladder.index)
        if kind == "DECIMAL":
            scales = re.findall(r",\s*(\d+)\)", old + new)
            return f"DECIMAL(38,{max(map(int, scales))})"
        if kind == "DOUBLE" and "BIGINT" in kinds:
            session, rows = self._table.session, self._table.sql
            if new == "BIGINT":
                session, rows = self.rows.session, self.rows.sql
            largest = session.value(f"SELECT max(abs({identifier(name)}::HUGEINT)) FROM {rows}")
            if largest > LARGEST_EXACT_DOUBLE:
                return None
        return kind

    def _as_written(self, name: str, new: str) -> pa.Table:
        """Each fraction of a column with its spelling, for --keep-text. Otherwise types clash."""
        table, session, old = self._table, self.rows.session, self._table.types[name]
        advice = (
            "correct the source, give --missing for text that means no value, --decimal or "
            "--date-order if it writes numbers or dates in another way, or load all the files into "
            f"a new table with --keep-text {quoted(name)}"
        )
        if old == "DOUBLE" and bare(name) in map(bare, self._settings.keep_text):
            select = f"SELECT spelling AS {SOURCE_FILE}, spelling AS number FROM spellings"
            known = keep(session, select, tables={"spellings": table.spellings(name)})
            written = Relation(session, table.name, known, is_text=True)
            read = values.typed(written, LoadSettings())
            spellings = read.fetch(
                f"SELECT TRY_CAST(number AS DOUBLE) AS number, {SOURCE_FILE} AS spelling "
                f"FROM {read.sql}"
            )
            if table.has_spellings_for(name, spellings):
                return spellings
            advice = "the table lacks how earlier files wrote it, so load them all into a new table"
        raise InputError(
            f"column {quoted(name)} is {old} in {table.name} and {new} in {self.rows.name}; "
            + advice
        )

    def _remember_spellings(self) -> None:
        texts = self._written.columns()
        for name, type_name in self._types().items():
            if texts[name] == "VARCHAR" and self._has_open_reading(type_name):
                sql = render(
                    "loading/spellings",
                    rows=self._written.sql,
                    column=name,
                    is_number=type_name == "DOUBLE",
                )
                known = {"known": self._table.spellings(name)}
                self._table.add_spellings(name, self.rows.session.run(sql, tables=known))

    def _notice_stray_dates(self) -> None:
        for name, type_name in self._types().items():
            if type_name == "VARCHAR" and re.search("date|day|time", name, re.IGNORECASE):
                n_dates, stray = values.stray_date(self._written, name, self._settings)
                if n_dates and stray is not None:
                    self._journal.notice(
                        f"Column {quoted(name)} stays text, as {quoted(stray)} is no date."
                    )


def has_value(rows: Relation, name: str) -> bool:
    return bool(len(rows.fetch(f"FROM {rows.sql} WHERE {identifier(name)} IS NOT NULL LIMIT 1")))

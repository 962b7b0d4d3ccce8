"""A table that `ruleduck load` fills, and the record of what is in it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from ruleduck.errors import InputError, quoted
from ruleduck.journal import Journal
from ruleduck.session import blaming
from ruleduck.sources.columns import SOURCE_FILE, bare
from ruleduck.sources.relation import Relation
from ruleduck.store import migrate
from ruleduck.store.location import OpenStore
from ruleduck.store.writer import now
from ruleduck.templates import identifier, render

WHOLE = ("TINYINT", "SMALLINT", "INTEGER", "BIGINT")
# Along each of these, a value can take a later type and stay what it was.
WIDENINGS = (
    (*WHOLE, "DOUBLE"),
    (*WHOLE, "VARCHAR"),
    (*WHOLE, "DECIMAL"),
    ("FLOAT", "DOUBLE"),
    ("DATE", "TIMESTAMP"),
)


@dataclass(frozen=True)
class Load:
    digest: str
    n_rows: int


class LoadedTable:
    def __init__(self, store: OpenStore, name: str) -> None:
        self._store, self._session = store, store.session
        self._name, self._key = quoted(name), name.lower()
        self._sql = identifier(store.catalog, "main", name)
        columns = self._session.rows(
            render("sources/loaded_columns"), catalog=store.catalog, name=name
        )
        self.types: dict[str, str] = {row["column_name"]: row["data_type"] for row in columns}
        if self.types and not (SOURCE_FILE in self.types and self._has_record()):
            raise InputError(
                f"table {self._name} exists, and `ruleduck load` did not make it; "
                "give another name to --into"
            )

    def _has_record(self) -> bool:
        return bool(
            migrate.revision_of(self._session, self._store.catalog, "the store")
            and self._session.value(
                f"SELECT count(*) FROM {self._store.schema}.loads WHERE table_name = $name",
                name=self._key,
            )
        )

    def loads(self) -> dict[str, Load]:
        """The sources whose rows are all still in the table."""
        if not self.types:
            return {}
        sql = render("sources/loads", schema=self._store.schema, table=self._sql)
        return {
            row.pop(SOURCE_FILE): Load(**row) for row in self._session.rows(sql, name=self._key)
        }

    def sources_of_text(self) -> dict[str, list[str]]:
        """For each column of text, the sources that have a value in it."""
        return {name: self._sources_with(name) for name, t in self.types.items() if t == "VARCHAR"}

    def _sources_with(self, column: str) -> list[str]:
        sql = f"SELECT DISTINCT {SOURCE_FILE} FROM {self._sql} WHERE {identifier(column)} NOT NULL"
        return [row[SOURCE_FILE] for row in self._session.rows(sql)]

    def rename_source(self, old: str, new: str) -> None:
        change = f"SET {SOURCE_FILE} = $new WHERE {SOURCE_FILE} = $old"
        names = {"old": old, "new": new}
        self._session.run(f"UPDATE {self._sql} {change}", names)
        self._session.run(
            f"UPDATE {self._store.schema}.loads {change} AND table_name = $name",
            {**names, "name": self._key},
        )

    def replace(
        self, rows: Relation, digests: Mapping[str, str], journal: Journal
    ) -> dict[str, tuple[int, int]]:
        """Put in the rows of these sources. Returns how many each has now, and how many it had."""
        rows, session = self._fitted(rows, digests, journal), self._session
        chosen = f"{SOURCE_FILE} IN (SELECT unnest($sources))"
        sources = list(digests)

        def counts() -> dict[str, int]:
            sql = f"SELECT {SOURCE_FILE}, count(*) FROM {self._sql} WHERE {chosen} GROUP BY ALL"
            return dict(tuple(row.values()) for row in session.rows(sql, sources=sources))

        before = counts()
        session.run(f"DELETE FROM {self._sql} WHERE {chosen}", {"sources": sources})
        rows.session.run("SET preserve_insertion_order = true")
        with (
            blaming(f"cannot load {rows.name} into table {self._name}"),
            rows.session.connection.sql(f"FROM {rows.sql}").to_arrow_reader() as stream,
        ):
            insert = f"INSERT INTO {self._sql} BY NAME FROM ruleduck_rows"
            session.run(insert, tables={"ruleduck_rows": stream}, also=rows.session)
        after = counts()

        loads, which = f"{self._store.schema}.loads", {"name": self._key, "sources": sources}
        session.run(f"DELETE FROM {loads} WHERE table_name = $name AND {chosen}", which)
        n_rows = [after.get(source, 0) for source in sources]
        session.run(
            f"INSERT INTO {loads} "
            "SELECT $name, unnest($sources), unnest($digests), unnest($n_rows), $now",
            {**which, "digests": list(digests.values()), "n_rows": n_rows, "now": now()},
        )
        return {source: (after.get(source, 0), before.get(source, 0)) for source in sources}

    def _fitted(self, rows: Relation, replaced: Collection[str], journal: Journal) -> Relation:
        """Make room in the table for the rows, and give their columns the table's names."""
        incoming = rows.columns()
        if not self.types:
            columns = ", ".join(f"{identifier(name)} {type}" for name, type in incoming.items())
            self._session.run(f"CREATE TABLE {self._sql} ({columns})")
            return rows
        spellings = {bare(name): name for name in self.types}
        names = {
            name: name if name in self.types else spellings.get(bare(name), name)
            for name in incoming
        }
        if set(names.values()) & set(self.types) <= {SOURCE_FILE}:
            raise InputError(
                f"{rows.name} shares no column with table {self._name}; give another name to --into"
            )
        for name in set(self.types) - set(names.values()):
            journal.notice(f"There is no {quoted(name)} in {rows.name}, so it is NULL there.")
        for name, type_name in incoming.items():
            column, old = identifier(names[name]), self.types.get(names[name])
            if old is None:
                journal.notice(f"Added the column {quoted(name)} to table {self._name}.")
                self._session.run(f"ALTER TABLE {self._sql} ADD COLUMN {column} {type_name}")
            elif old != type_name and set(self._sources_with(names[name])) <= set(replaced):
                # No value of the old type will be left, so it has no say.
                change = f"ALTER COLUMN {column} TYPE {type_name} USING NULL"
                self._session.run(f"ALTER TABLE {self._sql} {change}")
            elif old != type_name and (new := self._common_type(rows, name, old)) != old:
                journal.notice(f"Column {quoted(name)} was {old}, and is now {new}.")
                self._session.run(f"ALTER TABLE {self._sql} ALTER COLUMN {column} TYPE {new}")
        return rows.select({new: identifier(name) for name, new in names.items()})

    def _common_type(self, rows: Relation, name: str, old: str) -> str:
        new = rows.columns()[name]
        if not rows.session.value(f"SELECT count({identifier(name)}) FROM {rows.sql}"):
            return old
        if old.startswith("DECIMAL") and new.startswith("DECIMAL"):
            scale = max(int(each.rstrip(")").split(",")[1]) for each in (old, new))
            return f"DECIMAL(38,{scale})"
        by_kind = {each.partition("(")[0]: each for each in (old, new)}
        for kinds in WIDENINGS:
            if len(by_kind) == 2 and set(by_kind) <= set(kinds):
                return by_kind[max(by_kind, key=kinds.index)]
        raise InputError(
            f"column {quoted(name)} is {old} in table {self._name} and {new} in {rows.name}; "
            "correct the source, give --missing for text that means no value, or load all the "
            f"files into a new table with --keep-text {quoted(name)}"
        )

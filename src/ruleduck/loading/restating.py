"""Finds the rows that new files restate, and that therefore have to go.

A receipt is known by its store, day and number, as far as there are such columns. A new file is
compared with each source that has some of its receipts. If those are the same sales (`evidence`),
the file replaces them, along with any that it leaves out between them (`verdicts.sql`). What lies
before or after it stays.

The rows of one source, old or new, are called a holder. Holders are numbered in order of age.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from ruleduck.db.templates import render
from ruleduck.errors import InputError, counted, quoted
from ruleduck.loading.columns import ROW_ID
from ruleduck.loading.keys import Key
from ruleduck.loading.parts import Part
from ruleduck.loading.plans import Plan
from ruleduck.loading.sameness import Evidence, Sales, under_one_name, under_two_names
from ruleduck.loading.table import LoadedTable, Record
from ruleduck.settings.source import LoadSettings
from ruleduck.sources.columns import SOURCE_FILE, bare
from ruleduck.sources.relation import Relation, keep, literal

NO_IDS = pa.table({"id": pa.array([], pa.int64())})
# The share of a day's receipts that a correction may drop. Another file may be just an extract.
MOST_VOIDED_BY_SAME_FILE, MOST_VOIDED_BY_OTHER_FILE = 0.5, 0.1


@dataclass
class Restated:
    """What a load takes away. Counts are by the names that the sources are to have."""

    stored_ids: pa.Table = field(default_factory=lambda: NO_IDS)
    """The `rowid`s of the table's rows that go."""
    new_ids: pa.Table = field(default_factory=lambda: NO_IDS)
    """The new rows that are not to go in, since another new file has them too."""
    n_replaced_by: Counter[str] = field(default_factory=Counter)
    n_stored_of: Counter[str] = field(default_factory=Counter)
    n_latest_of: Counter[str] = field(default_factory=Counter)
    """Those of `n_stored_of` that were of the source's last content."""
    n_new_of: Counter[str] = field(default_factory=Counter)
    put_back: set[str] = field(default_factory=set)
    """The parts that hold an earlier content again, all of which the table still has."""


class Comparison:
    """Compares a load's new rows with the table's, and with each other. It changes no table."""

    def __init__(
        self, table: LoadedTable, plan: Plan, rows: Relation, key: Key, settings: LoadSettings
    ) -> None:
        self._table, self._plan, self._rows, self._key = table, plan, rows, key
        self._session, self._overlap = rows.session, settings.overlap
        # With the file in the basket key, equal numbers in two files are two baskets.
        self._looks_at_others = (
            (key.is_dated or key.is_keyed)
            and settings.overlap != "file"
            and bare(SOURCE_FILE) not in map(bare, settings.basket)
        )
        self._stored = {name: number for number, name in enumerate(plan.records, 1)}
        self._names = dict(enumerate(plan.records, 1))
        self._found = Restated()
        self._lines = self._receipts = ""
        self._stored_ids, self._new_ids = [NO_IDS], [NO_IDS]

    def restated(self, parts: Sequence[Part]) -> Restated:
        """`parts` are those that have rows."""
        self._lines = self._stored_lines(parts)
        has_stored = self._session.value(f"SELECT count(*) FROM {self._lines}")
        is_known = any(part.name in self._stored for part in parts)
        if not (has_stored or is_known or self._may_share_sales(parts)):
            return self._found

        numbered = dict(enumerate(self._oldest_first(parts), len(self._stored) + 1))
        self._names |= {number: part.name for number, part in numbered.items()}
        holders = _holders({part.name: (number, 0) for number, part in numbered.items()})
        lines = render("loading/lines", rows=self._rows.sql, key=vars(self._key))
        self._session.run(f"INSERT INTO {self._lines} {lines}", tables=holders)

        # First, so that no file is compared with rows that are going anyway.
        settled = {new for new, part in numbered.items() if self._settle_by_name(part, new)}
        if self._key.is_dated or self._key.is_keyed:
            self._receipts = keep(self._session, self._sql("receipts"))
            for new, part in numbered.items():
                self._compare_with_older(part, new, new in settled)
        self._found.stored_ids = pa.concat_tables(self._stored_ids)
        self._found.new_ids = pa.concat_tables(self._new_ids)
        return self._found

    def _stored_lines(self, parts: Sequence[Part]) -> str:
        """A scratch table with the lines of the stored rows that could be restated."""
        key, rows = self._key, self._rows
        if not self._table.types:
            lines = render("loading/lines", rows=rows.sql, key=vars(key))
            return keep(self._session, f"{lines} LIMIT 0", tables=_holders({}))

        tables, wanted = {}, []
        for part in parts:
            record = self._plan.records.get(part.name)
            if record and (not key.is_dated or self._replaces_by_name(part, record)):
                wanted.append(literal(self._plan.renamed.get(part.name, part.name)))
        conditions = [f"{SOURCE_FILE} IN ({', '.join(wanted)})"] if wanted else []
        if self._overlap != "file" and (key.is_dated or key.is_keyed):
            value = f"hash({key.date if key.is_dated else key.basket})"
            tables["ruleduck_wanted"] = rows.fetch(f"SELECT DISTINCT {value} FROM {rows.sql}")
            conditions.append(f"{value} IN (FROM ruleduck_wanted)")
        condition = " OR ".join(conditions) or "false"

        touched = f"SELECT DISTINCT {SOURCE_FILE} FROM {self._table.sql} WHERE {condition}"
        names = set(self._table.session.run(touched, tables=tables)[0].to_pylist())
        starts = {}
        for name, record in self._plan.records.items():
            if (stored_name := self._plan.renamed.get(name, name)) in names:
                start = self._table.first_latest_id(stored_name, record)
                starts[stored_name] = self._stored[name], start
        chosen = f"(SELECT rowid AS {ROW_ID}, * FROM {self._table.sql} WHERE {condition})"
        lines = render("loading/lines", rows=chosen if starts else _none_of(chosen), key=vars(key))
        with self._table.streaming(lines, tables | _holders(starts)) as stream:
            inputs = {"tables": {"stored": stream}, "also": self._table.session}
            return keep(self._session, "FROM stored", **inputs)

    def _may_share_sales(self, parts: Sequence[Part]) -> bool:
        if len(parts) == 1 or not self._looks_at_others:
            return False
        sql = render("loading/shares_days", rows=self._rows.sql, date=self._key.date)
        return bool(self._session.value(sql))

    def _oldest_first(self, parts: Sequence[Part]) -> list[Part]:
        """The file that goes on longest has the last word, and then the one written last."""
        if len(parts) == 1:
            return list(parts)
        end = f"coalesce(max({self._key.moment}), TIMESTAMP '1970-01-01')"
        found = self._rows.fetch(f"SELECT {SOURCE_FILE}, {end} FROM {self._rows.sql} GROUP BY ALL")
        ends = dict(zip(found[0].to_pylist(), found[1].to_pylist(), strict=True))
        return sorted(parts, key=lambda part: (ends[part.name], part.changed_at))

    def _replaces_by_name(self, part: Part, record: Record) -> bool:
        """Whether a part replaces rows because of where they came from, whatever they hold."""
        is_read_again = part.content_digest is not None and (
            part.content_digest == record.content_digest or part.digest == record.digest
        )
        # Once someone has deleted rows, the last content's can no longer be told from kept ones.
        knows_its_rows = record.is_intact or record.n_latest_rows == record.n_rows
        return self._overlap == "file" or (is_read_again and knows_its_rows)

    def _settle_by_name(self, part: Part, new: int) -> bool:
        """Deal with the cases that need no receipts. Returns whether the part is an old content."""
        record, own = self._plan.records.get(part.name), self._stored.get(part.name, 0)
        if record is None or not record.n_found_rows:
            return False
        key, latest = self._key, f"holder = {own} AND NOT is_earlier"
        if self._replaces_by_name(part, record):
            condition = f"abs(holder) = {own}" if self._overlap == "file" else latest
            self._remove(condition, own, part)
            return False

        is_put_back = (
            self._overlap != "replace"
            and part.digest in (*record.earlier_digests, record.digest)
            and self._session.value(self._sql("contains", part=new, whole=[own, -own]))
        )
        if is_put_back and not key.is_dated:
            self._remove(f"holder = {new}", new, None)
            self._found.put_back.add(part.name)
        elif not key.is_dated and not key.is_keyed:
            # The rows of a database come in any order.
            step = "continues" if part.content_digest else "contains"
            sql = self._sql(step, old=own, new=new, part=own, whole=[new])
            has_grown = record.n_latest_rows and self._session.value(sql)
            if has_grown or self._replaces_in_doubt(_without_key(part, record)):
                self._remove(latest, own, part)
        return bool(is_put_back)

    def _compare_with_older(self, part: Part, new: int, is_put_back: bool) -> None:
        own = self._stored.get(part.name, 0)
        sql = self._sql("suspects", new=new, own=own, is_by_day=self._key.is_by_day)
        for old in self._session.run(sql)[0].to_pylist():
            if old == own or self._looks_at_others:
                self._compare(part, old, new, is_put_back)

    def _compare(self, part: Part, old: int, new: int, is_put_back: bool) -> None:
        """Remove what a new holder restates of an older one."""
        tables: dict[str, Any] = {"old": old, "new": new}
        for step in ("pairs", "differing"):
            tables[step] = self._temporary(step, **tables)
        found = Evidence(**self._session.rows(self._sql("evidence", **tables))[0])

        is_own, has_moved_on = old == self._stored.get(part.name), True
        if is_own:
            record = self._plan.records[part.name]
            has_moved_on = found.n_new_only > 0 or found.n_latest_lines < record.n_latest_rows
            is_torn = record.ends_with_newline and not part.ends_with_newline
            if is_torn and found.has_changed_end and self._overlap != "replace":
                raise InputError(_torn(part))
        sales = (under_one_name if is_own else under_two_names)(found, self._key)
        if is_own and is_put_back:
            sales = Sales.SAME
        question = _same_sales(part, None if is_own else self._names[abs(old)], found, self._key)
        if sales is Sales.OTHER or (
            sales is Sales.UNCLEAR and not self._replaces_in_doubt(question)
        ):
            return

        tables["verdicts"] = self._temporary(
            "verdicts",
            **tables,
            is_by_day=self._key.is_by_day,
            has_moved_on=has_moved_on,
            is_put_back=is_put_back,
            most_voided=MOST_VOIDED_BY_SAME_FILE if is_own else MOST_VOIDED_BY_OTHER_FILE,
        )
        n_doubtful = self._session.value(
            f"SELECT count(*) FROM {tables['verdicts']} WHERE verdict = 'doubtful'"
        )
        question = _missing_rows(part, None if is_own else self._names[abs(old)], n_doubtful)
        keeps = not n_doubtful or is_put_back or not self._replaces_in_doubt(question)
        self._remove(
            f"holder = {old} AND {self._sql('restated', **tables, keeps=keeps)}", old, part
        )
        self._session.run(f"DELETE FROM {self._receipts} WHERE holder = {old}")
        self._session.run(f"INSERT INTO {self._receipts} {self._sql('receipts', holder=old)}")

    def _replaces_in_doubt(self, question: str) -> bool:
        if self._overlap is None:
            raise InputError(question)
        return self._overlap == "replace"

    def _remove(self, condition: str, holder: int, replacing: Part | None) -> None:
        """Take these lines of a holder out of the comparison, and note that their rows go."""
        gone = self._session.run(f"SELECT id, is_earlier FROM {self._lines} WHERE {condition}")
        self._session.run(f"DELETE FROM {self._lines} WHERE {condition}")
        found, name, n_rows = self._found, self._names[abs(holder)], len(gone)
        if replacing is not None:
            found.n_replaced_by[replacing.name] += n_rows
        if holder > len(self._stored):
            self._new_ids.append(gone.select(["id"]))
            found.n_new_of[name] += n_rows
        else:
            self._stored_ids.append(gone.select(["id"]))
            found.n_stored_of[name] += n_rows
            found.n_latest_of[name] += self._session.run(
                "SELECT count(*) FROM gone WHERE NOT is_earlier", tables={"gone": gone}
            )[0][0].as_py()

    def _temporary(self, step: str, **variables: Any) -> str:
        """The rows of a step, in a table that the next comparison replaces."""
        name = f"ruleduck_{step}"
        self._session.run(f"CREATE OR REPLACE TABLE {name} AS {self._sql(step, **variables)}")
        return name

    def _sql(self, step: str, **variables: Any) -> str:
        return render(f"loading/{step}", lines=self._lines, receipts=self._receipts, **variables)


def _holders(sources: Mapping[str, tuple[int, int]]) -> dict[str, pa.Table]:
    """The table that `lines.sql` joins, from each source's number and first latest row."""
    columns = {
        SOURCE_FILE: pa.array(sources, pa.string()),
        "ruleduck_holder": pa.array([number for number, _ in sources.values()], pa.int32()),
        "ruleduck_first_id": pa.array([start for _, start in sources.values()], pa.int64()),
    }
    return {"ruleduck_holders": pa.table(columns)}


def _none_of(rows: str) -> str:
    return f"(FROM {rows} LIMIT 0)"


def _without_key(part: Part, record: Record) -> str:
    return (
        f"{quoted(part.name)} has changed, and has no date or basket to tell what it restates of "
        f"its {counted(record.n_found_rows, 'row')} in the table; give --overlap replace if it "
        "corrects its last content, --overlap keep if all its rows are further sales, or name the "
        "columns with --time or --basket"
    )


def _same_sales(part: Part, other: str | None, found: Evidence, key: Key) -> str:
    shared = counted(found.n_shared, "day" if key.is_by_day else "basket")
    owner = quoted(other) if other else "its earlier content"
    return (
        f"{quoted(part.name)} has {shared} in common with {owner}, and the lines do not show "
        "whether these are the same sales; give --overlap replace if they are, or --overlap keep "
        "if they are further sales"
    )


def _missing_rows(part: Part, other: str | None, n_rows: int) -> str:
    owner = quoted(other) if other else "its earlier content"
    return (
        f"{quoted(part.name)} restates sales of {owner}, but lacks {counted(n_rows, 'row')} among "
        "them; give --overlap replace if what it lacks was voided, or --overlap keep if the file "
        "is only a part, or was cut short"
    )


def _torn(part: Part) -> str:
    return (
        f"{quoted(part.name)} seems to be cut short in its last line; load it when it is complete, "
        "or give --overlap replace if it is"
    )

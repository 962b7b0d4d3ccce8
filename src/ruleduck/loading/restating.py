"""Finds the rows that new files restate, and that therefore have to go.

A receipt is known by its store, day and number, as far as there are such columns. A new file is
compared with each source that has some of its receipts. If those are the same sales (`sameness`),
the file replaces them, along with any that it leaves out between them (`verdicts.sql`). What lies
before or after it stays.

The rows of one source, stored or new, are called a *holder*. Holders are numbered from 1 in order
of age, so the stored ones come first. A file that has changed is two holders: one stored, one new.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from ruleduck.db.templates import literal, render
from ruleduck.errors import InputError
from ruleduck.loading import doubts
from ruleduck.loading.column_names import PLACE
from ruleduck.loading.keys import Key
from ruleduck.loading.outcomes import Tally
from ruleduck.loading.parts import Part
from ruleduck.loading.plans import Plan
from ruleduck.loading.records import Record
from ruleduck.loading.row_ids import RowIds
from ruleduck.loading.sameness import FEW_RECEIPTS, Evidence, Sales, under_one_name, under_two_names
from ruleduck.loading.table import LoadedTable
from ruleduck.settings.source import LoadSettings
from ruleduck.sources.columns import SOURCE_FILE, bare
from ruleduck.sources.relation import Relation, keep

# The share of a day's receipts that a correction may drop. Another file may be just an extract.
MOST_VOIDED_BY_SAME_FILE = 0.5
MOST_VOIDED_BY_OTHER_FILE = 0.1
NO_HOLDER = 0


@dataclass(frozen=True)
class Restated:
    """The rows that a load takes away, where there are any."""

    stored_ids: RowIds | None = None
    """The `rowid`s of the table's rows that go."""
    new_ids: RowIds | None = None
    """The places of the new rows that are not to go in, since others say the same."""


@dataclass
class _Newcomer:
    """A part that has rows, as it is compared."""

    part: Part
    holder: int
    record: Record | None
    """What was loaded under its name before."""
    own: int
    """The holder of those stored rows, or `NO_HOLDER`."""
    is_last: bool
    """Whether no other part is compared after it."""
    is_put_back: bool = False
    """Whether it is an earlier content of its file, all of which the table still has."""


class Comparison:
    """Compares a load's new rows with the table's, and with each other, in the workspace."""

    def __init__(
        self,
        table: LoadedTable,
        plan: Plan,
        rows: Relation,
        key: Key,
        settings: LoadSettings,
        tally: Tally,
    ) -> None:
        """What it finds is counted in `tally`."""
        self._table, self._plan, self._rows, self._key = table, plan, rows, key
        self._overlap, self._tally = settings.overlap, tally
        self._workspace = rows.session
        # With the file in the basket key, equal numbers in two files are two baskets.
        is_keyed_by_file = bare(SOURCE_FILE) in map(bare, settings.basket)
        self._looks_at_other_sources = (
            key.finds_receipts and settings.overlap != "file" and not is_keyed_by_file
        )
        self._stored_holders = {name: holder for holder, name in enumerate(plan.records, 1)}
        self._names = dict(enumerate(plan.records, 1))
        # These are the scratch tables that the templates of the same names fill.
        self._lines = self._receipts = self._removed = ""

    def restated(self, parts: Sequence[Part]) -> Restated:
        """Find what these parts restate. Each of them has rows."""
        self._lines = self._keep_stored_lines(parts)
        if not self._may_restate(parts):
            return Restated()

        newcomers = self._newcomers(parts)
        self._names |= {each.holder: each.part.name for each in newcomers}
        holders = self._holders({each.part.name: each.holder for each in newcomers})
        insert = f"INSERT INTO {self._lines} {self._lines_of(self._rows.sql)}"
        self._workspace.run(insert, tables=holders)
        self._removed = keep(
            self._workspace, self._sql("removed", condition="false", replaced_by=NO_HOLDER)
        )

        # This comes first, so that no file is compared with rows that are going anyway.
        for newcomer in newcomers:
            self._settle_by_name(newcomer)
        if self._key.finds_receipts:
            self._receipts = keep(self._workspace, self._sql("receipts", holder=None))
            for newcomer in newcomers:
                for old in self._suspects(newcomer):
                    self._compare(old, newcomer)
        self._drop_compared()
        return self._count_removed()

    # Gathering the lines.

    def _keep_stored_lines(self, parts: Sequence[Part]) -> str:
        """Copy the lines of the stored rows that could be restated to a scratch table."""
        if not self._table.exists:
            no_lines = f"{self._lines_of(self._rows.sql)} LIMIT 0"
            return keep(self._workspace, no_lines, tables=self._holders({}))

        condition, tables = self._could_be_restated(parts)
        touched = self._table.sources_where(condition, tables)
        holders, first_latest_ids = {}, {}
        for name, record in self._plan.records.items():
            stored_name = self._plan.stored_name(name)
            if stored_name in touched:
                holders[stored_name] = self._stored_holders[name]
                first_latest_ids[stored_name] = self._table.first_latest_id(stored_name, record)
        tables |= self._holders(holders, first_latest_ids)
        if not holders:  # This spares the table a second scan.
            condition = "false"

        chosen = f"(SELECT rowid AS {PLACE}, * FROM {self._table.sql} WHERE {condition})"
        with self._table.streaming(self._lines_of(chosen), tables) as stream:
            store = self._table.session
            return keep(self._workspace, "FROM stored", tables={"stored": stream}, also=store)

    def _could_be_restated(self, parts: Sequence[Part]) -> tuple[str, dict[str, pa.Table]]:
        """Return a condition on the stored rows, and the tables that it reads.

        It takes the rows on the new rows' days, or else with their baskets, and all the rows of
        any source that is compared as a whole.
        """
        key, conditions, tables = self._key, [], {}
        whole_sources = [
            literal(self._plan.stored_name(part.name))
            for part in parts
            if (record := self._plan.records.get(part.name))
            and (not key.is_dated or self._replaces_by_name(part, record))
        ]
        if whole_sources:
            conditions.append(f"{SOURCE_FILE} IN ({', '.join(whole_sources)})")
        if key.finds_receipts and self._overlap != "file":
            value = f"hash({key.date if key.is_dated else key.basket})"
            distinct = f"SELECT DISTINCT {value} FROM {self._rows.sql}"
            tables["ruleduck_wanted"] = self._rows.fetch(distinct)
            conditions.append(f"{value} IN (FROM ruleduck_wanted)")
        return " OR ".join(conditions) or "false", tables

    def _lines_of(self, rows: str) -> str:
        return render("loading/lines", rows=rows, key=vars(self._key))

    def _holders(
        self, holders: Mapping[str, int], first_latest_ids: Mapping[str, int] | None = None
    ) -> dict[str, pa.Table]:
        """Make the table that `lines.sql` joins. Without the ids, all rows are latest ones."""
        values = {
            "names": list(holders),
            "holders": list(holders.values()),
            "first_ids": [first_latest_ids[name] if first_latest_ids else 0 for name in holders],
        }
        return {"ruleduck_holders": self._workspace.run(render("loading/holders"), values)}

    def _may_restate(self, parts: Sequence[Part]) -> bool:
        """Whether there is anything to compare. Most nights, a new file has a day to itself."""
        if self._workspace.value(f"SELECT count(*) FROM {self._lines}"):
            return True
        if len(parts) == 1 or not self._looks_at_other_sources:
            return False
        sql = render("loading/shares_days", rows=self._rows.sql, date=self._key.date)
        return bool(self._workspace.value(sql))

    def _newcomers(self, parts: Sequence[Part]) -> list[_Newcomer]:
        ordered = self._oldest_first(parts)
        return [
            _Newcomer(
                part,
                holder,
                record=self._plan.records.get(part.name),
                own=self._stored_holders.get(part.name, NO_HOLDER),
                is_last=part is ordered[-1],
            )
            for holder, part in enumerate(ordered, len(self._stored_holders) + 1)
        ]

    def _oldest_first(self, parts: Sequence[Part]) -> list[Part]:
        """The file that goes on longest has the last word, and then the one written last."""
        if len(parts) == 1:
            return list(parts)
        sql = render("loading/ends", rows=self._rows.sql, moment=self._key.moment)
        ends = {row[SOURCE_FILE]: row["last_moment"] for row in self._workspace.rows(sql)}
        return sorted(parts, key=lambda part: (ends[part.name], part.changed_at))

    # Comparing a file with what its name held before, as a whole.

    def _replaces_by_name(self, part: Part, record: Record) -> bool:
        """Whether a part replaces rows because of where they came from, whatever they hold."""
        is_read_again = part.is_data_file and (
            part.content_digest == record.content_digest or part.digest == record.digest
        )
        # Once someone has deleted rows, the last content's can no longer be told from kept ones.
        knows_its_rows = record.is_intact or record.n_latest_rows == record.n_rows
        return self._overlap == "file" or (is_read_again and knows_its_rows)

    def _settle_by_name(self, new: _Newcomer) -> None:
        """Deal with the cases that need no receipts."""
        part, record = new.part, new.record
        if record is None or not record.n_found_rows:
            return
        latest_lines = f"holder = {new.own} AND NOT is_earlier"
        if self._overlap == "file":
            self._remove(f"abs(holder) = {new.own}", replaced_by=new.holder)
            return
        if self._replaces_by_name(part, record):
            self._remove(latest_lines, replaced_by=new.holder)
            return

        new.is_put_back = (
            self._overlap != "replace"
            and part.digest in (*record.earlier_digests, record.digest)
            and self._holds("contains", part=new.holder, whole=[new.own, -new.own])
        )
        if new.is_put_back and not self._key.is_dated:
            self._remove(f"holder = {new.holder}", replaced_by=NO_HOLDER)
            self._tally.put_back.add(part.name)
        elif not self._key.finds_receipts:
            has_grown = record.n_latest_rows > 0 and self._has_grown(new)
            if has_grown or self._replaces_in_doubt(doubts.without_key(part, record)):
                self._remove(latest_lines, replaced_by=new.holder)

    def _has_grown(self, new: _Newcomer) -> bool:
        if new.part.is_data_file:
            return self._holds("continues", old=new.own, new=new.holder)
        # The rows of a database come in any order.
        return self._holds("contains", part=new.own, whole=[new.holder])

    # Comparing receipts.

    def _suspects(self, new: _Newcomer) -> list[int]:
        """Return the older holders that a new one may restate."""
        sql = self._sql(
            "suspects",
            new=new.holder,
            own=new.own,
            is_by_day=self._key.is_by_day,
            few_receipts=FEW_RECEIPTS,
        )
        holders = [row["holder"] for row in self._workspace.rows(sql)]
        return [old for old in holders if old == new.own or self._looks_at_other_sources]

    def _compare(self, old: int, new: _Newcomer) -> None:
        """Remove what a new holder restates of an older one."""
        sides = {"old": old, "new": new.holder}
        pairs = self._keep_until_next("pairs", **sides)
        differing = self._keep_until_next("differing", pairs=pairs, **sides)
        sql = self._sql("evidence", new=new.holder, pairs=pairs, differing=differing)
        (row,) = self._workspace.rows(sql)
        evidence = Evidence(**row)
        if not self._are_same_sales(old, new, evidence):
            return

        is_own = old == new.own
        missing = self._keep_until_next(
            "missing",
            new=new.holder,
            pairs=pairs,
            differing=differing,
            is_by_day=self._key.is_by_day,
        )
        verdicts = self._keep_until_next(
            "verdicts",
            pairs=pairs,
            missing=missing,
            is_by_day=self._key.is_by_day,
            has_moved_on=not is_own or _has_moved_on(new, evidence),
            is_put_back=new.is_put_back,
            most_voided=MOST_VOIDED_BY_SAME_FILE if is_own else MOST_VOIDED_BY_OTHER_FILE,
        )
        keeps_doubtful = self._keeps_doubtful(verdicts, old, new)
        condition = self._sql(
            "restated", old=old, pairs=pairs, verdicts=verdicts, keeps_doubtful=keeps_doubtful
        )
        if new.is_last:  # Nothing looks at this holder's lines again.
            self._note_removed(condition, replaced_by=new.holder)
        else:
            self._remove(condition, replaced_by=new.holder)
            self._sum_up_receipts_again(old)

    def _are_same_sales(self, old: int, new: _Newcomer, evidence: Evidence) -> bool:
        if old == new.own:
            self._refuse_torn_last_line(new, evidence)
            sales = Sales.SAME if new.is_put_back else under_one_name(evidence, self._key)
        else:
            sales = under_two_names(evidence, self._key)
        if sales is Sales.UNCLEAR:
            doubt = doubts.same_sales(new.part, self._other_name(old, new), evidence, self._key)
            return self._replaces_in_doubt(doubt)
        return sales is Sales.SAME

    def _refuse_torn_last_line(self, new: _Newcomer, evidence: Evidence) -> None:
        had_newline = new.record is not None and new.record.ends_with_newline
        has_lost_newline = had_newline and not new.part.ends_with_newline
        if has_lost_newline and evidence.has_changed_end and self._overlap != "replace":
            raise InputError(doubts.torn_last_line(new.part))

    def _keeps_doubtful(self, verdicts: str, old: int, new: _Newcomer) -> bool:
        """Whether the old lines stay of which it cannot be told why the new file lacks them."""
        sql = f"SELECT count(*) FROM {verdicts} WHERE verdict = 'doubtful'"
        n_doubtful = self._workspace.value(sql)
        if not n_doubtful or new.is_put_back:
            return True
        doubt = doubts.missing_rows(new.part, self._other_name(old, new), n_doubtful)
        return not self._replaces_in_doubt(doubt)

    def _other_name(self, old: int, new: _Newcomer) -> str | None:
        return None if old == new.own else self._names[abs(old)]

    def _replaces_in_doubt(self, doubt: str) -> bool:
        """Let --overlap settle a doubt. Without it, the load stops."""
        if self._overlap is None:
            raise InputError(doubt)
        return self._overlap == "replace"

    # Removing lines.

    def _note_removed(self, condition: str, replaced_by: int) -> None:
        """Note that the rows of these lines go."""
        select = self._sql("removed", condition=condition, replaced_by=replaced_by)
        self._workspace.run(f"INSERT INTO {self._removed} {select}")

    def _remove(self, condition: str, replaced_by: int) -> None:
        """Note that the rows of these lines go, and take them out of the comparison."""
        self._note_removed(condition, replaced_by)
        self._workspace.run(f"DELETE FROM {self._lines} WHERE {condition}")

    def _sum_up_receipts_again(self, holder: int) -> None:
        self._workspace.run(f"DELETE FROM {self._receipts} WHERE holder = {holder}")
        self._workspace.run(f"INSERT INTO {self._receipts} {self._sql('receipts', holder=holder)}")

    def _drop_compared(self) -> None:
        """Free the lines and receipts, which take some memory even where they are spilled."""
        for table in filter(None, (self._lines, self._receipts)):
            self._workspace.run(f"DROP TABLE {table}")
            self._workspace.scratch_tables.remove(table)

    def _count_removed(self) -> Restated:
        """Add the removed rows to the tally, and return their ids."""
        tally, last_stored = self._tally, len(self._stored_holders)
        for row in self._workspace.rows(render("loading/removed_counts", removed=self._removed)):
            name = self._names[row["holder"]]
            if row["replaced_by"] != NO_HOLDER:
                tally.n_replaced_by[self._names[row["replaced_by"]]] += row["n_rows"]
            if row["holder"] > last_stored:
                tally.n_left_out[name] += row["n_rows"]
            else:
                tally.n_deleted[name] += row["n_rows"]
                tally.n_latest_deleted[name] += row["n_latest_rows"]
        return Restated(
            stored_ids=self._ids(f"holder <= {last_stored}", tally.n_deleted.total()),
            new_ids=self._ids(f"holder > {last_stored}", tally.n_left_out.total()),
        )

    def _ids(self, condition: str, count: int) -> RowIds | None:
        sql = f"(SELECT id FROM {self._removed} WHERE {condition})"
        return RowIds(self._workspace, sql, count) if count else None

    # Running the templates.

    def _sql(self, step: str, **variables: Any) -> str:
        return render(f"loading/{step}", lines=self._lines, receipts=self._receipts, **variables)

    def _holds(self, step: str, **variables: Any) -> bool:
        return bool(self._workspace.value(self._sql(step, **variables)))

    def _keep_until_next(self, step: str, **variables: Any) -> str:
        """Put the rows of a step in a table that the next comparison replaces, and name it."""
        name = f"ruleduck_{step}"
        self._workspace.run(f"CREATE OR REPLACE TABLE {name} AS {self._sql(step, **variables)}")
        return name


def _has_moved_on(new: _Newcomer, evidence: Evidence) -> bool:
    """Whether a file has new receipts or has dropped whole days, as a rolling export does."""
    n_latest_rows = new.record.n_latest_rows if new.record else 0
    return evidence.n_new_only > 0 or evidence.n_latest_lines < n_latest_rows

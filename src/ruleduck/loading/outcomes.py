"""Works out what became of each part, and what the table's records are afterwards."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ruleduck.loading.parts import Part
from ruleduck.loading.plans import Plan, may_discard
from ruleduck.loading.records import Record, next_record


@dataclass(frozen=True)
class Loaded:
    """What became of one file, or of a source that is not files."""

    source_file: str
    status: str
    """added, replaced, unchanged or moved."""
    n_rows: int
    """The rows that it has."""
    n_replaced_rows: int = 0
    """The rows of the table that it restated, and that are gone."""
    n_added_rows: int = 0
    """How many more rows it has than it replaced."""
    n_kept_rows: int = 0
    """The rows that it had earlier and does not restate, which are still in the table."""


@dataclass
class Tally:
    """The rows that a load reads and removes, by the names that their sources are to have."""

    n_read: dict[str, int] = field(default_factory=dict)
    """The rows of each part that was read."""
    n_replaced_by: Counter[str] = field(default_factory=Counter)
    """The rows of any source that each part restates."""
    n_deleted: Counter[str] = field(default_factory=Counter)
    """The rows that each source loses from the table."""
    n_latest_deleted: Counter[str] = field(default_factory=Counter)
    """Those of `n_deleted` that the source's last content had brought."""
    n_left_out: Counter[str] = field(default_factory=Counter)
    """The new rows of each part that do not go in, as the table or another part has them."""
    put_back: set[str] = field(default_factory=set)
    """The parts that hold an earlier content again, all of which the table still has."""


def records_after(
    parts: Sequence[Part], plan: Plan, tally: Tally, store: Path, overlap: str | None
) -> dict[str, Record]:
    """Return the records that describe the table once the plan is carried out."""
    records = dict(plan.records)
    for name, n_deleted in tally.n_deleted.items():
        records[name] = records[name].less(n_deleted, tally.n_latest_deleted[name])

    for part in plan.fresh:
        before, n_read = records.get(part.name), tally.n_read[part.name]
        if before and (not n_read or part.name in tally.put_back):
            continue  # The record goes on describing the last content that brought rows.
        n_inserted = n_read - tally.n_left_out[part.name]
        record = next_record(before, part, store, n_read_rows=n_read, n_latest_rows=n_inserted)
        if may_discard(overlap) and tally.n_deleted[part.name]:
            # The rows of its earlier contents may be gone, so those must not pass for loaded.
            record = replace(record, earlier_digests=[])
        records[part.name] = record

    for part in parts:
        if original := plan.copies.get(part.name):
            n_read = records[original].n_read_rows if original in records else 0
            before = records.get(part.name)
            records[part.name] = next_record(
                before, part, store, n_read_rows=n_read, n_latest_rows=0
            )
    return records


def outcomes(
    parts: Sequence[Part], records: Mapping[str, Record], plan: Plan, tally: Tally
) -> list[Loaded]:
    """Say what became of each part, given the records as they are after the load."""
    return [_outcome(part, records[part.name], plan, tally) for part in parts]


def _outcome(part: Part, record: Record, plan: Plan, tally: Tally) -> Loaded:
    n_kept = record.n_rows - record.n_latest_rows
    if part.name not in tally.n_read:
        status = "moved" if part.name in plan.moved else "unchanged"
        return Loaded(part.name, status, record.n_read_rows, n_kept_rows=n_kept)

    n_read, n_replaced = tally.n_read[part.name], tally.n_replaced_by[part.name]
    if record.digest != part.digest:  # The part is empty, or holds an earlier content again.
        n_kept = record.n_found_rows - n_read
        return Loaded(part.name, "unchanged", n_read, n_replaced, n_kept_rows=n_kept)
    return Loaded(
        part.name,
        "replaced" if n_replaced else "added",
        n_read,
        n_replaced_rows=n_replaced,
        n_added_rows=max(n_read - n_replaced, 0),
        n_kept_rows=n_kept,
    )

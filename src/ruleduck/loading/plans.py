"""Decides, from digests alone, which parts of a source have to be read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ruleduck.loading.parts import Part, relocated
from ruleduck.loading.table import Record
from ruleduck.store.writer import now


@dataclass
class Plan:
    records: dict[str, Record]
    """The table's records, by the names that they are to have."""
    fresh: list[Part] = field(default_factory=list)
    """The parts whose rows have to be read."""
    renamed: dict[str, str] = field(default_factory=dict)
    """For each name that a record is to have, the one that its rows have now."""
    moved: set[str] = field(default_factory=set)
    """Those of the renamed that were found by their content."""
    copies: dict[str, str] = field(default_factory=dict)
    """The parts that repeat the content of another, each with that one's name."""

    def rename(self, old: str, new: str) -> None:
        self.records[new] = replace(self.records.pop(old), source_file=new)
        self.renamed[new] = old


def plan_for(
    parts: Sequence[Part], records: Mapping[str, Record], store: Path, overlap: str | None
) -> Plan:
    """With the overlap `file`, each file is to have just its own rows, whatever others hold."""
    plan, by_file = Plan(dict(records)), overlap == "file"
    for part in parts:
        if part.filled_name in records and part.name not in records:
            plan.rename(part.filled_name, part.name)
    for new, old in relocated(parts, plan.records, store).items():
        plan.rename(old, new)
    intact = [record for record in plan.records.values() if record.is_intact]
    if may_discard(overlap):  # What is about to be discarded must not pass for loaded.
        digests = {part.name: part.digest for part in parts}
        intact = [each for each in intact if digests.get(each.source_file) in (None, each.digest)]
    holders = {digest: each.source_file for each in intact for digest in each.earlier_digests}
    holders |= {each.digest: each.source_file for each in reversed(intact)}

    # Of two equal files, such as export.csv and export (1).csv, the shorter name gets the rows.
    for part in sorted(parts, key=lambda part: len(part.name)):
        record, twin = plan.records.get(part.name), holders.get(part.digest)
        if record is None and twin is not None and _has_moved(part, plan.records.get(twin)):
            plan.rename(twin, part.name)
            plan.moved.add(part.name)
            holders[part.digest] = part.name
            record = plan.records[part.name]
        if record is not None and record.digest == part.digest:
            is_whole = record.n_rows == record.n_latest_rows == record.n_read_rows
            if record.is_intact and (is_whole or not by_file):
                plan.records[part.name] = _described(record, part, store)
                continue
        elif twin not in (None, part.name) and not by_file:
            plan.copies[part.name] = str(twin)
            continue
        plan.fresh.append(part)
        holders.setdefault(part.digest, part.name)
    plan.fresh.sort(key={part: place for place, part in enumerate(parts)}.__getitem__)
    return plan


def may_discard(overlap: str | None) -> bool:
    """Whether a file may replace rows that it does not plainly restate."""
    return overlap in ("replace", "file")


def _has_moved(part: Part, twin: Record | None) -> bool:
    """Whether the file that had this content is gone."""
    return (
        twin is not None
        and twin.digest == part.digest
        and part.content_digest is not None
        and not Path(twin.source_file.removesuffix(part.suffix)).exists()
    )


def _described(record: Record, part: Part, store: Path) -> Record:
    return replace(
        record,
        relative_name=part.relative_name(store),
        content_digest=part.content_digest,
        ends_with_newline=part.ends_with_newline,
    )


def next_record(
    before: Record | None, part: Part, store: Path, *, n_read_rows: int, n_latest_rows: int
) -> Record:
    """A part's record once it is loaded. `before` counts the rows of its name that stay."""
    digests = [*before.earlier_digests, before.digest] if before else []
    n_rows = n_latest_rows + (before.n_found_rows if before else 0)
    record = Record(
        source_file=part.name,
        digest=part.digest,
        n_rows=n_rows,
        n_found_rows=n_rows,
        n_latest_rows=n_latest_rows,
        n_read_rows=n_read_rows,
        loaded_at=now(),
        earlier_digests=[digest for digest in digests if digest != part.digest],
    )
    return _described(record, part, store)

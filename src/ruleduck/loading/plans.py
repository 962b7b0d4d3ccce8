"""Decides, from digests alone, which parts of a source have to be read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ruleduck.errors import InputError, quoted
from ruleduck.loading.parts import Part
from ruleduck.loading.records import Record
from ruleduck.loading.relocation import former_names


@dataclass
class Plan:
    records: dict[str, Record]
    """The table's records, by the names that they are to have."""
    fresh: list[Part] = field(default_factory=list)
    """The parts whose rows have to be read."""
    renamed: dict[str, str] = field(default_factory=dict)
    """For each new name that a record is to have, the one that its rows have now."""
    moved: set[str] = field(default_factory=set)
    """Those of the new names that were found by their content."""
    copies: dict[str, str] = field(default_factory=dict)
    """The parts that repeat the content of another, each with that one's name."""

    def rename(self, old: str, new: str) -> None:
        self.records[new] = replace(self.records.pop(old), source_file=new)
        self.renamed[new] = old

    def stored_name(self, name: str) -> str:
        """Return what a source's rows have in `source_file` until the load renames them."""
        return self.renamed.get(name, name)


def plan_for(
    parts: Sequence[Part], records: Mapping[str, Record], store: Path, overlap: str | None
) -> Plan:
    """Sort the parts into those that are loaded already, moved, copies, and fresh."""
    _refuse_second_name(parts, records)
    plan = Plan(dict(records))
    for part in parts:
        if part.filled_name in records and part.name not in records:
            plan.rename(part.filled_name, part.name)
    for new_name, old_name in former_names(parts, plan.records, store).items():
        plan.rename(old_name, new_name)

    # With this overlap, each file is to have just its own rows, whatever others hold.
    is_by_file = overlap == "file"
    owners = _owners_of_contents(parts, plan.records, overlap)
    # Of two equal files, such as export.csv and export (1).csv, the shorter name gets the rows.
    for part in sorted(parts, key=lambda part: len(part.name)):
        owner = owners.get(part.digest)
        if owner and part.name not in plan.records and _has_moved(part, plan.records.get(owner)):
            plan.rename(owner, part.name)
            plan.moved.add(part.name)
            owners[part.digest] = part.name

        record = plan.records.get(part.name)
        if record is not None and record.digest == part.digest:
            if record.is_intact and (record.has_just_its_content or not is_by_file):
                plan.records[part.name] = record.describing(part, store)
                continue
        elif owner and owner != part.name and not is_by_file:
            plan.copies[part.name] = owner
            continue
        plan.fresh.append(part)
        owners.setdefault(part.digest, part.name)

    fresh = set(plan.fresh)
    plan.fresh = [part for part in parts if part in fresh]
    return plan


def may_discard(overlap: str | None) -> bool:
    """Whether a file may replace rows that it does not plainly restate."""
    return overlap in ("replace", "file")


def _owners_of_contents(
    parts: Sequence[Part], records: Mapping[str, Record], overlap: str | None
) -> dict[str, str]:
    """For the digest of each content that the table holds, name the source that it came under."""
    trusted = [record for record in records.values() if record.is_intact]
    if may_discard(overlap):  # What is about to be discarded must not pass for loaded.
        digests = {part.name: part.digest for part in parts}
        trusted = [each for each in trusted if digests.get(each.source_file) in (None, each.digest)]
    of_earlier = {digest: each.source_file for each in trusted for digest in each.earlier_digests}
    # The records come oldest first, and the oldest with a content is the one that has its rows.
    of_latest = {each.digest: each.source_file for each in reversed(trusted)}
    return of_earlier | of_latest


def _has_moved(part: Part, owner: Record | None) -> bool:
    """Whether the file that had this content is gone."""
    return (
        owner is not None
        and owner.digest == part.digest
        and part.is_data_file
        and not Path(owner.source_file.removesuffix(part.suffix)).exists()
    )


def _refuse_second_name(parts: Sequence[Part], records: Mapping[str, Record]) -> None:
    """A workbook's only sheet can be loaded with or without its name, but must not be with both."""
    for part in parts:
        if not part.is_data_file:
            continue
        if part.suffix and part.path in records:
            raise InputError(f"{quoted(part.path)} was loaded without --table; leave it out again")
        if not part.suffix and any(name.startswith(f"{part.path} [") for name in records):
            raise InputError(f"{quoted(part.path)} was loaded with --table; give it again")

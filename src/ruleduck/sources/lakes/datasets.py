"""A pyarrow dataset. DuckDB hands it the columns and the comparisons that a scan needs."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

from ruleduck.db.session import Session, blaming
from ruleduck.errors import InputError
from ruleduck.settings.source import SourceSettings
from ruleduck.sources.recent import Recent
from ruleduck.sources.relation import Relation
from ruleduck.sources.unread import Scan, Unread


@dataclass(frozen=True)
class DatasetScan(Scan):
    @property
    def can_be_read_again(self) -> bool:
        return True

    def since(self, first: date, time: str, basket: str) -> Unread:
        return replace(self, outline=Recent(first, time, basket).narrowed(self.outline))


def select(
    dataset: Any,
    name: str,
    settings: SourceSettings,
    workspace: Session,
    gaps: Mapping[str, str] | None = None,
) -> Unread:
    """The rows that `--query` and `--where` choose. Their SQL knows the dataset as `data`."""
    if settings.table is not None:
        raise InputError(f"--table needs a database or a workbook; {name} is one table")
    with blaming(f"cannot read {name}"):
        workspace.connection.register("data", dataset)
    rows = Relation(workspace, name, "data", gaps=gaps or {})
    if settings.query is not None:
        return Scan(replace(rows.queried(settings.query), name="the query").where(settings.where))
    return DatasetScan(rows.where(settings.where))

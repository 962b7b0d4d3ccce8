"""Hands the ids of rows from the workspace to the store, a few at a time."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import pyarrow as pa

from ruleduck.db.session import Session
from ruleduck.db.templates import render

# A file may restate any number of rows, and their ids would otherwise all be held in memory.
IDS_PER_BATCH = 2**18


@dataclass(frozen=True)
class Batch:
    """Some rows of the loaded table that lie close together."""

    condition: str
    """The SQL that is true of just these rows."""
    tables: Mapping[str, pa.Table] = field(default_factory=dict)
    """The tables that the condition reads."""


@dataclass(frozen=True)
class RowIds:
    """The distinct ids of some rows."""

    workspace: Session
    sql: str
    """What follows FROM, in the workspace. It has one column, `id`."""
    count: int

    def batches(self) -> Iterator[Batch]:
        spans = self.workspace.rows(render("loading/id_spans", ids=self.sql, width=IDS_PER_BATCH))
        for span in spans:
            in_span = f"BETWEEN {span['first_id']} AND {span['last_id']}"
            if span["has_gaps"]:
                ids = self.workspace.run(f"FROM {self.sql} WHERE id {in_span}")
                condition = f"rowid {in_span} AND rowid IN (FROM ruleduck_ids)"
                yield Batch(condition, {"ruleduck_ids": ids})
            else:
                yield Batch(f"rowid {in_span}")

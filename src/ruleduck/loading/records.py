"""What the store knows of each source that a table was loaded from.

A source keeps its name while its content changes. So its rows in the table are first those that
were kept of earlier contents, and then the *latest* rows, which its last content brought.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from ruleduck.loading.parts import Part
from ruleduck.store.writer import now


@dataclass(frozen=True, kw_only=True)
class Record:
    """A row of `loads`."""

    source_file: str
    digest: str
    """The digest of the content that was loaded last, and of the options that it was read with."""
    n_rows: int
    """The rows that loads have left in the table under this `source_file`."""
    loaded_at: datetime
    n_latest_rows: int
    """Those of them that the last content brought."""
    n_read_rows: int
    """The rows that the last content had, some of which another file may have restated since."""
    relative_name: str | None = None
    """The name as seen from the store's folder. Version 0.1.0 did not record it."""
    content_digest: str | None = None
    earlier_digests: Sequence[str] = ()
    ends_with_newline: bool = False
    n_found_rows: int
    """The rows that the table has now. They are counted, and the number is not stored."""

    @property
    def is_intact(self) -> bool:
        """Whether nobody but `load` has deleted any of its rows."""
        return self.n_found_rows == self.n_rows

    @property
    def has_just_its_content(self) -> bool:
        """Whether loads have left all the rows of its last content, and no others."""
        return self.n_rows == self.n_latest_rows == self.n_read_rows

    def less(self, n_rows: int, n_latest_rows: int) -> "Record":
        """Return the record without so many rows, of which so many were latest ones."""
        return replace(
            self,
            n_rows=self.n_rows - n_rows,
            n_found_rows=self.n_found_rows - n_rows,
            n_latest_rows=self.n_latest_rows - n_latest_rows,
        )

    def describing(self, part: Part, store: Path) -> "Record":
        """Return the record with what is known of the part's file as it is now."""
        return replace(
            self,
            relative_name=part.relative_name(store),
            content_digest=part.content_digest,
            ends_with_newline=part.ends_with_newline,
        )


def next_record(
    before: Record | None, part: Part, store: Path, *, n_read_rows: int, n_latest_rows: int
) -> Record:
    """Return a part's record once it is loaded. `before` counts the rows of its name that stay."""
    digests = [*before.earlier_digests, before.digest] if before else []
    n_kept_rows = before.n_found_rows if before else 0
    record = Record(
        source_file=part.name,
        digest=part.digest,
        n_rows=n_kept_rows + n_latest_rows,
        n_found_rows=n_kept_rows + n_latest_rows,
        n_latest_rows=n_latest_rows,
        n_read_rows=n_read_rows,
        loaded_at=now(),
        earlier_digests=[digest for digest in digests if digest != part.digest],
    )
    return record.describing(part, store)

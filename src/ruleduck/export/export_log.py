"""What a store has exported, so that it replaces nothing else, and nothing newer."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from ruleduck.db.templates import render
from ruleduck.errors import InputError, quoted
from ruleduck.privacy.variables import concealed
from ruleduck.results.stored import StoredRun
from ruleduck.store.writer import insert_rows, now


class Superseded(Exception):
    """The job has a later run than the one that was about to be published."""


def mistaken_name(other: str, name: str, table: str) -> InputError:
    """Return the refusal to delete by a name that a database cannot tell from another."""
    return InputError(
        f"table {quoted(table)} has rows of {quoted(other)}, which its database takes for "
        f"{quoted(name)}; rename the job, or give another --schema"
    )


@dataclass(frozen=True)
class ExportLog:
    """The rows of `exports`, for one export of a run."""

    run: StoredRun
    content: str
    """A digest of the run, the format and the filters."""
    only_if_latest: bool
    replaces_any: bool
    """Whether --replace was given."""

    def exports_with(self, digest: str | None) -> list[dict[str, Any]]:
        """List this store's exports that left a file, or a job's rows, with this digest."""
        with self.run.location.reading() as opened:
            sql = f"FROM {opened.schema}.exports WHERE digest = $digest"
            return opened.session.rows(sql, digest=digest)

    def add(self, target: str, digest: str, present: str | None) -> None:
        """Note that a target, whose digest is now `present`, is about to have another.

        Call this before replacing it, so that whichever of the two a kill leaves is known.
        """
        owner = {"job": self.run.job, "target": target}
        with self.run.location.writing() as opened:
            forget = render("export/forget", schema=opened.schema)
            opened.session.run(forget, {**owner, "present": present, "now": now()})
            row = {**owner, "digest": digest, "content": self.content, "exported_at": now()}
            insert_rows(opened, "exports", [row])

    def claim_table(self, name: str, target: str, present: str | None) -> None:
        """`present` is the table's content for this job, which another store may have put there."""
        if present and not self.replaces_any and not self.exports_with(present):
            raise InputError(
                f"table {quoted(name)} has rows of a job {quoted(self.run.job)} from another "
                "store; rename the job, or give another --prefix or --schema, or --replace"
            )
        self.add(concealed(target), self.content, present)

    def check_foreign_table(self, name: str) -> None:
        if not self.replaces_any:
            raise InputError(
                f"table {quoted(name)} exists, and is not as ruleduck wrote it; "
                "give another --prefix or --schema, or --replace to drop it with all its rows"
            )

    @contextmanager
    def while_current(self) -> Iterator[None]:
        """No later run can be committed inside this block. It may raise `Superseded` first."""
        with self.run.location.reading() as opened:
            sql = f"SELECT count(*) FROM {opened.schema}.latest_runs WHERE run_id = $id"
            if self.only_if_latest and not opened.session.value(sql, id=self.run.run_id):
                raise Superseded
            yield

"""Replaces a file in one step, and only if it is still just as an export left it."""

import hashlib
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from ruleduck.db.session import blaming
from ruleduck.errors import InputError, listed, quoted
from ruleduck.export.export_log import ExportLog
from ruleduck.store.outputs import check_output, replacing


def publish(log: ExportLog, path: Path, write: Callable[[Path], None]) -> bool:
    """Have `write` make the file, or return False if it has this very export already."""
    inputs = list(log.run.location.inputs())
    target = check_output(path, inputs)
    with blaming(f"cannot write {quoted(path)}"):
        present = _digest(target) if target.exists() else None
    # A file is known by its name and digest, so a folder can move with its store and exports.
    known = [row for row in log.exports_with(present) if Path(row["target"]).name == target.name]
    if any(row["content"] == log.content for row in known):
        return False
    if present and not log.replaces_any:
        _check_owner(path, {row["job"] for row in known}, log.run.job)
    # The store is held from after the writing until `replacing` has put the draft in place.
    with ExitStack() as until_replaced, replacing(path, inputs) as draft:
        write(draft)
        log.add(str(target), _digest(draft), present)
        until_replaced.enter_context(log.while_current())
    return True


def _check_owner(path: Path, owners: set[str], job: str) -> None:
    if not owners:
        raise InputError(
            f"{quoted(path)} was not exported from this store, or has been edited since; "
            "move it, or give --replace"
        )
    if job not in owners:
        raise InputError(
            f"{quoted(path)} is the export of job {listed(owners)}; name another file, "
            "or give --replace"
        )


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()

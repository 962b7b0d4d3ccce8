"""Replaces a file in one step, and only if it is still just as an export left it."""

import hashlib
from collections.abc import Callable
from pathlib import Path

from ruleduck.errors import InputError, listed, quoted
from ruleduck.publishing.receipts import Receipts
from ruleduck.scratch import put_in_place, scratch_folder
from ruleduck.session import blaming
from ruleduck.store.export import refuse_database


def publish(
    receipts: Receipts, path: Path, write: Callable[[Path], None], replaces_any: bool
) -> bool:
    """False if the file has this very export already."""
    with blaming(f"cannot write {quoted(path)}"):
        target = path.resolve()
        if not target.parent.is_dir():
            raise InputError(f"cannot write {quoted(path)}, as its folder does not exist")
        if target.exists() and not target.is_file():
            raise InputError(f"{quoted(path)} is not a plain file, so it cannot be replaced")
        refuse_database(target)
        present = _digest(target) if target.exists() else None
        # By name and digest, so that a folder can be moved with its store and its exports.
        known = [row for row in receipts.of(present) if Path(row["target"]).name == target.name]
        if any(row["content"] == receipts.content for row in known):
            return False
        if present and not replaces_any:
            _check_owner(path, {row["job"] for row in known}, receipts.run.job)
        with scratch_folder(target.parent) as folder:
            draft = folder / "draft"
            write(draft)
            receipts.add(str(target), _digest(draft), present)
            with receipts.while_current():
                put_in_place(draft, target)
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

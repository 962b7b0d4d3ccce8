"""Replaces a file in one step, and only if it is still just as an export left it."""

import hashlib
from collections.abc import Callable
from pathlib import Path

from ruleduck.errors import InputError, quoted
from ruleduck.scratch import put_in_place, scratch_folder
from ruleduck.session import blaming
from ruleduck.store.export import refuse_database
from ruleduck.store.location import Store
from ruleduck.store.writer import insert_rows, now


def publish(
    store: Store, path: Path, content: str, write: Callable[[Path], None], replaces_any: bool
) -> bool:
    """False if the file has this `content` already."""
    with blaming(f"cannot write {quoted(path)}"):
        target = path.resolve()
        if not target.parent.is_dir():
            raise InputError(f"cannot write {quoted(path)}, as its folder does not exist")
        if target.exists() and not target.is_file():
            raise InputError(f"{quoted(path)} is not a plain file, so it cannot be replaced")
        refuse_database(target)
        present = _digest(target) if target.exists() else None
        # By name and digest, so that a folder can be moved with its store and its exports.
        with store.reading() as opened:
            sql = f"FROM {opened.schema}.exports WHERE digest = $digest"
            rows = opened.session.rows(sql, digest=present)
        known = [row["content"] for row in rows if Path(row["target"]).name == target.name]
        if content in known:
            return False
        if present and not known and not replaces_any:
            raise InputError(
                f"{quoted(path)} was not exported from this store, or has been edited since; "
                "move it, or give --replace"
            )
        with scratch_folder(target.parent) as folder:
            draft = folder / "draft"
            write(draft)
            _record(store, target, _digest(draft), content, present)
            put_in_place(draft, target)
    return True


def _record(store: Store, target: Path, digest: str, content: str, present: str | None) -> None:
    """Before the file is replaced, so that whichever of the two a kill leaves is known as ours."""
    with store.writing() as opened:
        opened.session.run(
            f"DELETE FROM {opened.schema}.exports WHERE target = $target "
            "AND digest IS DISTINCT FROM $present AND exported_at < $now - INTERVAL 1 DAY",
            {"target": str(target), "present": present, "now": now()},
        )
        row = {"target": str(target), "digest": digest, "content": content, "exported_at": now()}
        insert_rows(opened, "exports", [row])


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()

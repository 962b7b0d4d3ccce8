"""Makes a store's file appear with its first transaction in it, as half of one cannot be opened."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from ruleduck.db.locks import holding
from ruleduck.db.scratch import put_in_place, scratch_folder
from ruleduck.db.session import POLL_SECONDS, blaming, turn_at
from ruleduck.errors import LockedError


@contextmanager
def creating(path: Path, name: str, lock_timeout: float) -> Iterator[Path]:
    """Give the file to open: a draft that becomes `path` if the block ends well.

    If another process creates the store while this one waits, the block is given `path` itself.
    """
    target = path.resolve()
    deadline = time.monotonic() + lock_timeout
    with turn_at(path), ExitStack() as held:
        while (folder := _claim_draft_folder(held, target.parent, name)) is None:
            time.sleep(POLL_SECONDS)
            if time.monotonic() > deadline:
                raise LockedError(
                    f"another process is still creating a store beside {name} after "
                    f"{lock_timeout:g} s; raise --lock-timeout"
                )
        if target.exists():
            held.close()
            yield path
            return

        draft = folder / target.name
        yield draft
        if target.exists():
            raise LockedError(f"another program has just created {name}; try again")
        # The log of a deleted store would be replayed into this one.
        Path(f"{target}.wal").unlink(missing_ok=True)
        put_in_place(draft, target)


def _claim_draft_folder(held: ExitStack, parent: Path, name: str) -> Path | None:
    """Lock `parent` and make a scratch folder in it, or return None if it is locked already."""
    with blaming(f"cannot create {name}"):
        try:
            held.enter_context(holding(parent))
            return held.enter_context(scratch_folder(parent))
        except BlockingIOError:
            return None

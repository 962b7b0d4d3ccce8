"""Notices a file that changes while it is being read."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from ruleduck.errors import InputError, quoted
from ruleduck.sources import places


class Stamp(NamedTuple):
    """What changes whenever a file is written to or replaced."""

    inode: int
    size: int
    modified: int
    status_changed: int
    """A copy can keep the size and the time of the file that it overwrites, but not this."""


def watch(paths: Sequence[Path]) -> Callable[[], None]:
    """A check that fails if one of the files is no longer what it is now."""
    before = {path: _stamp(path) for path in paths if not places.is_stream(path)}

    def check() -> None:
        for path, stamp in before.items():
            if _stamp(path) != stamp:
                raise InputError(
                    f"{quoted(path)} changed while it was being read; "
                    "run this again once it has been written"
                )

    return check


@contextmanager
def unchanged(paths: Sequence[Path]) -> Iterator[Callable[[], None]]:
    """Fail at the end of the block if one of the files is no longer what it was at the start.

    A file is read in several passes, as for its header and then for its rows, and passes over two
    versions give rows that neither of them has. The block is given the check, to make it sooner.
    """
    check = watch(paths)
    try:
        yield check
    except Exception:
        check()  # The change is the likely cause, so it is what to report.
        raise
    check()


def _stamp(path: Path) -> Stamp | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return Stamp(status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)

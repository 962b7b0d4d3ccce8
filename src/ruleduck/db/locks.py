"""Locks on folders, which the system releases however their process ends."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import filelock

# A lock on the folder itself puts no file in it. Windows can lock only a file, so it gets one for
# as long as the lock is held.
NEEDS_LOCK_FILE = sys.platform == "win32"
LOCK_FILE = ".ruleduck-lock"


@contextmanager
def holding(folder: Path) -> Iterator[bool]:
    """Lock a folder, or raise `BlockingIOError` at once if somebody else holds it.

    The block is given True, or False where nothing can be locked, as on some network drives.
    """
    if NEEDS_LOCK_FILE:
        descriptor = os.open(folder / LOCK_FILE, os.O_RDWR | os.O_CREAT)
    else:
        # With the slash, anything but a folder is refused: opening a pipe would wait for ever.
        descriptor = os.open(f"{folder}/", os.O_RDONLY)
    try:
        is_locked = _lock(descriptor)
    except BaseException:
        os.close(descriptor)
        raise
    try:
        yield is_locked
    finally:
        os.close(descriptor)
        if NEEDS_LOCK_FILE:
            # Windows refuses if the next holder has opened it already, who then removes it.
            with suppress(OSError):
                (folder / LOCK_FILE).unlink()


def _lock(descriptor: int) -> bool:
    try:
        was_free = filelock.lock_descriptor(descriptor, blocking=False)
    except OSError:
        return False
    if not was_free:
        raise BlockingIOError("the folder is locked")
    return True

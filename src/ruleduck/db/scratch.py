"""Scratch folders that do not pile up, even when their process is killed.

A process holds a lock on its folder, which the system releases however the process ends. So a
folder that can be locked has been abandoned, and whoever comes next removes it.
"""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from ruleduck.db import quirks
from ruleduck.errors import InputError, LimitError, quoted

PREFIX = ".ruleduck-scratch-"


@contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    """In the temporary folder, or else beside the file that a draft is going to become."""
    with ExitStack() as stack:
        try:
            folder = stack.enter_context(_locked_folder(parent or Path(tempfile.gettempdir())))
        except OSError as error:
            check_room(error)
            if parent is not None:
                raise  # The caller knows which file it was for.
            raise InputError(
                f"cannot use the temporary folder ({error}); "
                "set TMPDIR to a folder that can be written"
            ) from error
        yield folder


def check_room(error: BaseException) -> None:
    """If this error comes of a full disk, raise one that says so."""
    if quirks.is_disk_full(error):
        temporary = f", {quoted(tempfile.tempdir)}," if tempfile.tempdir else ""
        raise LimitError(
            f"a disk is full ({' '.join(str(error).split())}); free some space, or if the "
            f"temporary folder{temporary} is on it, set TMPDIR to a folder with more"
        ) from error


@contextmanager
def _locked_folder(parent: Path) -> Iterator[Path]:
    for other in parent.glob(f"{PREFIX}*"):
        with suppress(OSError), holding(other) as is_abandoned:
            if is_abandoned:
                shutil.rmtree(other)
    with ExitStack() as stack:
        while True:  # Until it is locked, another process may take a new folder for abandoned.
            folder = Path(tempfile.mkdtemp(prefix=PREFIX, dir=parent))
            with suppress(BlockingIOError, FileNotFoundError):
                stack.enter_context(holding(folder))
                if folder.exists():
                    break
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        yield folder


@contextmanager
def holding(folder: Path) -> Iterator[bool]:
    """Lock a folder, or raise BlockingIOError. Gives False where folders cannot be locked."""
    if sys.platform == "win32":
        yield False
        return
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            is_locked = True
        except BlockingIOError:
            raise
        except OSError:  # As on some network drives.
            is_locked = False
        yield is_locked
    finally:
        os.close(descriptor)


def put_in_place(draft: Path, target: Path) -> None:
    """Even after a power cut, the target is the old file or the whole of the new one."""
    with draft.open("rb+") as file:
        os.fsync(file.fileno())
    with suppress(FileNotFoundError):
        shutil.copymode(target, draft)
    draft.replace(target)

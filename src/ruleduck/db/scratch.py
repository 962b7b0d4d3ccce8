"""Scratch folders that do not pile up, even when their process is killed.

A process holds a lock on its folder, which the system releases however the process ends. So a
folder that can be locked has been abandoned, and whoever comes next removes it.
"""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from ruleduck.db import quirks
from ruleduck.db.locks import holding
from ruleduck.errors import InputError, LimitError, quoted

PREFIX = ".ruleduck-scratch-"


@contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    """Make a folder that lasts as long as the block, by default in the temporary folder.

    The draft of a file needs the file's own folder for `parent`, to be moved there in one step.
    """
    with ExitStack() as stack:
        try:
            place = parent or Path(tempfile.gettempdir())
            _remove_abandoned_folders(place)
            folder = _new_locked_folder(place, stack)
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
    if not quirks.is_disk_full(error):
        return
    cause = " ".join(str(error).split())
    temporary = "the temporary folder"
    if tempfile.tempdir:
        temporary += f", {quoted(tempfile.tempdir)},"
    raise LimitError(
        f"a disk is full ({cause}); free some space, or if {temporary} is on it, "
        "set TMPDIR to a folder with more"
    ) from error


def put_in_place(draft: Path, target: Path) -> None:
    """Replace the target so that, even after a power cut, it is the old file or all of the new."""
    with draft.open("rb+") as file:
        os.fsync(file.fileno())
    with suppress(FileNotFoundError):
        shutil.copymode(target, draft)
    draft.replace(target)


def _remove_abandoned_folders(parent: Path) -> None:
    for folder in parent.glob(f"{PREFIX}*"):
        with suppress(OSError):  # It is in use, or somebody else's.
            if folder.is_symlink():
                continue
            with holding(folder) as is_abandoned:
                if is_abandoned:
                    shutil.rmtree(folder, ignore_errors=True)
            if is_abandoned:
                _remove_emptied(folder)


def _new_locked_folder(parent: Path, stack: ExitStack) -> Path:
    """Make a folder that is locked until `stack` closes, and is then removed."""
    # Until it is locked, another process may take a new folder for abandoned, and remove it.
    while True:
        folder = Path(tempfile.mkdtemp(prefix=PREFIX, dir=parent))
        stack.callback(_remove_emptied, folder)
        with suppress(BlockingIOError, FileNotFoundError):
            stack.enter_context(holding(folder))
            if folder.exists():
                stack.callback(shutil.rmtree, folder, ignore_errors=True)
                return folder


def _remove_emptied(folder: Path) -> None:
    """On Windows a folder can be emptied while it is locked, but removed only afterwards."""
    with suppress(OSError):
        folder.rmdir()

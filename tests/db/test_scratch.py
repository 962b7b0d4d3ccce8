"""Scratch folders and locks leave nothing behind, with or without Windows' lock files."""

from pathlib import Path

import pytest

from ruleduck.db import locks
from ruleduck.db.scratch import PREFIX, scratch_folder


@pytest.fixture(params=[locks.NEEDS_LOCK_FILE, True], ids=["this system", "lock files"])
def parent(request, monkeypatch, tmp_path):
    monkeypatch.setattr(locks, "NEEDS_LOCK_FILE", request.param)
    (tmp_path / "parent").mkdir()
    return tmp_path / "parent"


def test_a_folder_has_one_holder_at_a_time_and_keeps_no_lock_file(parent):
    with locks.holding(parent), pytest.raises(BlockingIOError), locks.holding(parent):
        pass
    with locks.holding(parent) as is_locked:
        assert is_locked
    assert list(parent.iterdir()) == []


def test_an_abandoned_folder_is_removed_and_one_in_use_is_not(parent):
    abandoned = parent / f"{PREFIX}killed"
    abandoned.mkdir()
    for name in ("rows.parquet", locks.LOCK_FILE):
        Path(abandoned, name).touch()
    with scratch_folder(parent) as first, scratch_folder(parent) as second:
        assert set(parent.iterdir()) == {first, second}
    assert list(parent.iterdir()) == []


def test_nothing_is_taken_for_abandoned_on_a_drive_without_locks(parent, monkeypatch):
    def refuse(*_, **__):
        raise OSError("no locks available")

    monkeypatch.setattr(locks.filelock, "lock_descriptor", refuse)
    with scratch_folder(parent) as first, scratch_folder(parent):
        assert first.exists()
    assert list(parent.iterdir()) == []

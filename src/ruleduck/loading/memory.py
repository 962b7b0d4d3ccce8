"""Shares `--memory-limit` between the workspace and the store, which are two databases.

Left to itself, the store's database keeps every block that a load scans or writes.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ruleduck.db.session import Session
from ruleduck.settings.resources import LEAST_MEMORY, in_bytes
from ruleduck.settings.source import LoadSettings

# What each of the store's threads needs in order to write a row group, whatever the limit is.
BYTES_PER_THREAD = 20 * 10**6
BYTES_PER_COLUMN = 2 * 10**6
# What the store keeps while the workspace is busy.
IDLE_BYTES = 20 * 10**6


class SharedMemory:
    """The limits of one load, for as long as its store is open."""

    def __init__(
        self, store: Session, workspace: Session, settings: LoadSettings, n_columns: int = 0
    ) -> None:
        """Cap the store, unless the caller has it open, whose settings these would be too."""
        self._store, self._workspace = store, workspace
        self._is_capped = False
        if store.is_shared():
            return
        n_threads = workspace.value("SELECT current_setting('threads')")
        if settings.memory_limit:
            need_of_thread = BYTES_PER_THREAD + n_columns * BYTES_PER_COLUMN
            self._limit = in_bytes(settings.memory_limit)
            self._stores_share = max(self._limit // 3, need_of_thread)
            n_threads = min(n_threads, self._stores_share // need_of_thread)
            self._cap_store()
        store.run(f"SET threads = {n_threads}")

    def _cap_store(self) -> None:
        scratch_folder = Path(self._workspace.value("SELECT current_setting('temp_directory')"))
        self._store.run("SET temp_directory = $path", {"path": str(scratch_folder / "store")})
        self._usual_limit = self._store.value("SELECT current_setting('memory_limit')")
        _set_limit(self._store, self._stores_share)
        self._leave_to_store(IDLE_BYTES)
        self._is_capped = True

    def _leave_to_store(self, n_bytes: int) -> None:
        _set_limit(self._workspace, max(self._limit - n_bytes, LEAST_MEMORY))

    @contextmanager
    def passing_rows(self) -> Iterator[None]:
        """Halve the workspace, which needs little while rows only pass to or from the store."""
        if not self._is_capped:
            yield
            return
        self._leave_to_store(max(self._stores_share, self._limit // 2))
        yield
        self._leave_to_store(IDLE_BYTES)

    def empty_stores_cache(self) -> None:
        """Make the store let go of the blocks that it has read, while the workspace is busy."""
        if self._is_capped:
            _set_limit(self._store, IDLE_BYTES)  # DuckDB evicts what is over a new limit.
            _set_limit(self._store, self._stores_share)

    def lift_stores_cap(self) -> None:
        """Prepare for work that DuckDB cannot spill: an UPDATE of text, or a checkpoint."""
        if self._is_capped:
            self._store.run("SET memory_limit = $limit", {"limit": self._usual_limit})
            self._is_capped = False


def _set_limit(session: Session, n_bytes: int) -> None:
    session.run(f"SET memory_limit = '{n_bytes}B'")

"""A DuckDB connection whose statements stop at Ctrl-C and fail with ruleduck's errors."""

import os
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import duckdb
import pyarrow as pa

from ruleduck.db import quirks
from ruleduck.db.scratch import check_room
from ruleduck.errors import InputError, LimitError, LockedError, RuleduckError, StepError, quoted

Connection = duckdb.DuckDBPyConnection
Config = dict[str, str | bool | int | float | list[str]]
T = TypeVar("T")

POLL_SECONDS = 0.05
# BI tools lag behind DuckDB, so new files are written in a format that they can open.
NEW_FILE_VERSION = "v1.2.0"
# Left to itself, DuckDB fetches an extension for a kind of file, a URL or a function that it lacks.
NO_DOWNLOADS: Config = {"autoinstall_known_extensions": False}

# The lock of each file that this process has used. `None` stands for all callers' connections.
_turns: dict[Path | None, threading.RLock] = {}


class Session:
    """Runs statements on one connection."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.scratch_tables: set[str] = set()
        """The tables that `relation.keep` has made here, and that are not yet dropped."""
        # A new thread for each statement would cost more than most statements do. This one starts
        # with the first, and ends when nothing refers to the session.
        self._worker = ThreadPoolExecutor(1)

    def run(
        self,
        sql: str,
        values: Mapping[str, Any] | None = None,
        *,
        tables: Mapping[str, Any] | None = None,
        step: str = "statement",
        also: "Session | None" = None,
    ) -> pa.Table:
        """Run a statement, with `values` bound to its `$names` and `tables` visible by name.

        `step` names it in an error. If another session feeds one of the tables, pass it as
        `also`, and Ctrl-C stops both.
        """

        def fetch() -> pa.Table:
            return self.connection.sql(sql, params=values or None).to_arrow_table()

        try:
            with _as_step(step, sql):
                for name, table in (tables or {}).items():
                    self.connection.register(name, table)
                return self.interruptibly(fetch, also)
        finally:
            for name in tables or ():
                with suppress(duckdb.Error):  # An aborted transaction takes the name with it.
                    self.connection.unregister(name)

    def stream(self, sql: str, batch_rows: int, step: str) -> Iterator[pa.RecordBatch]:
        """Run a query, and yield its rows in batches as they come."""
        with _as_step(step, sql):
            reader = self.interruptibly(
                lambda: self.connection.sql(sql).to_arrow_reader(batch_rows)
            )
            with reader:
                while (batch := self.interruptibly(lambda: next(reader, None))) is not None:
                    yield batch

    def rows(self, sql: str, /, **values: Any) -> list[dict[str, Any]]:
        """Run a query, and return each of its rows as a dictionary."""
        rows: list[dict[str, Any]] = self.run(sql, values).to_pylist()
        return rows

    def value(self, sql: str, /, **values: Any) -> Any:
        """Run a query, and return the first cell of its first row."""
        first_column = self.run(sql, values).column(0)
        return first_column[0].as_py()

    def is_closed(self) -> bool:
        try:
            self.connection.cursor().close()
        except duckdb.ConnectionException:
            return True
        return False

    def is_shared(self) -> bool:
        """Whether the database has another connection, which a change of settings would reach."""
        return bool(self.value("FROM duckdb_connection_count()") > 1)

    def is_writable(self) -> bool:
        with blaming("cannot use the connection"):
            return not self.value(
                "SELECT readonly FROM duckdb_databases() WHERE database_name = current_database()"
            )

    def is_in_transaction(self) -> bool:
        first_id: int = self.value(quirks.TRANSACTION_ID)
        second_id: int = self.value(quirks.TRANSACTION_ID)
        return first_id == second_id

    def interruptibly(self, work: Callable[[], T], also: "Session | None" = None) -> T:
        """Do work on the connection in another thread, since a query holds up signal handlers."""

        def interrupt() -> None:
            self.connection.interrupt()
            if also is not None:
                also.connection.interrupt()

        try:
            return run_interruptibly(self._worker, work, interrupt)
        except KeyboardInterrupt:
            # If it came as the thread was starting, Python would wait for that thread at exit.
            self._worker.shutdown()
            self._worker = ThreadPoolExecutor(1)
            raise

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Commit at the end, unless the caller has a transaction open: that one stays theirs."""
        if self.is_in_transaction():
            try:
                yield
            except BaseException:
                quirks.spoil_transaction(self.connection)
                raise
            return
        self.run("BEGIN")
        try:
            yield
            self.run("COMMIT", step="commit")
        except BaseException:
            with suppress(duckdb.Error):  # A failed commit has rolled back already.
                self.connection.rollback()
            raise


def run_interruptibly(
    worker: ThreadPoolExecutor, work: Callable[[], T], interrupt: Callable[[], object]
) -> T:
    """Wait for work on a pool of one thread. After Ctrl-C, interrupt it until it has stopped."""
    # Ctrl-C may come inside `submit`, when the work has a thread but there is no future to ask.
    working = threading.Lock()
    called_off = threading.Event()

    def work_unless_called_off() -> T:
        with working:
            if called_off.is_set():
                raise CancelledError
            return work()

    try:
        future = worker.submit(work_unless_called_off)
        while not wait([future], POLL_SECONDS).done:
            pass
    except BaseException:
        called_off.set()
        # An interrupt that arrives before a query starts, or between two, is lost, so keep asking.
        while not working.acquire(timeout=POLL_SECONDS / 5):
            interrupt()
        working.release()
        raise
    return future.result()


@contextmanager
def _as_step(step: str, sql: str) -> Iterator[None]:
    """Name the step in a failure. That of a streamed query comes as Arrow's, or the system's."""
    try:
        yield
    except (duckdb.Error, pa.ArrowException, OSError) as error:
        _check_resources(error, f" in step {step}")
        raise StepError(step, sql, quirks.reason(error)) from error


@contextmanager
def blaming(subject: str) -> Iterator[None]:
    """Report a failure inside this block as a fault of the user's input."""
    try:
        yield
    except StepError as error:
        raise InputError(f"{subject}: {error.cause}") from error
    except (duckdb.Error, pa.ArrowException, OSError) as error:
        _check_resources(error)
        raise InputError(f"{subject}: {quirks.reason(error)}") from error


@contextmanager
def own_errors() -> Iterator[None]:
    """Report as ruleduck's own any failure of DuckDB, Arrow or the system that nothing blamed."""
    try:
        yield
    except Exception as error:
        if quirks.is_ctrl_c(error):
            raise KeyboardInterrupt from error
        if not isinstance(error, duckdb.Error | pa.ArrowException | OSError):
            raise
        _check_resources(error)
        raise RuleduckError(quirks.reason(error)) from error


def _check_resources(error: Exception, where: str = "") -> None:
    """If this error comes of a lack of disk or memory, raise one that says so."""
    if isinstance(error, MemoryError):  # Arrow's lack of memory is an ArrowException too.
        raise error
    check_room(error)
    if quirks.is_out_of_memory(error):
        raise LimitError(
            f"DuckDB ran out of room{where} ({quirks.reason(error)}); "
            "raise --memory-limit, lower --threads, or free space in the temporary folder"
        ) from error


def connection_in(given: object) -> Connection | None:
    """A connection, also from inside a wrapper that passes calls on, as dbt's `session` does."""
    owner = getattr(getattr(given, "interrupt", None), "__self__", None)
    return owner if isinstance(owner, Connection) else None


def new_database(config: Config | None = None) -> Connection:
    """Connect to an empty database in memory."""
    return duckdb.connect(config=NO_DOWNLOADS | (config or {}))


def turn_at(path: Path | None) -> threading.RLock:
    """Threads take turns at a file, as a process can have it open in only one way at a time."""
    real_path = None if path is None else Path(os.path.realpath(path))
    return _turns.setdefault(real_path, threading.RLock())


def when_unlocked(open_file: Callable[[], T], path: Path, timeout: float) -> T:
    """Open a DuckDB file, waiting while another process holds its lock."""
    deadline = time.monotonic() + timeout
    while True:
        try:
            return open_file()
        except (duckdb.ConnectionException, duckdb.ResourceInUseException):
            raise  # This process has it open, so waiting would not help.
        except duckdb.Error as error:
            check_room(error)
            if quirks.is_encrypted(error):
                raise InputError(
                    f"cannot open {quoted(path)}, as it is encrypted; in Python, ATTACH it with "
                    "its ENCRYPTION_KEY, USE it, and pass that connection in place of the path"
                ) from error
            if not quirks.is_locked(error):
                raise InputError(f"cannot open {quoted(path)}: {quirks.reason(error)}") from error
            if time.monotonic() >= deadline:
                holder = quirks.lock_holder(error) or "another process"
                raise LockedError(
                    f"{quoted(path)} is still locked by {holder} after {timeout:g} s; "
                    "close it there, or raise --lock-timeout"
                ) from error
        time.sleep(POLL_SECONDS)


@contextmanager
def connect(path: Path, *, read_only: bool, timeout: float) -> Iterator[Session]:
    """Open a DuckDB file, or share it if this process has it open already."""

    def open_file() -> Connection:
        config = dict(NO_DOWNLOADS)
        if not path.exists():
            config["storage_compatibility_version"] = NEW_FILE_VERSION
        # An open file is shared only in the mode and with the settings that it was opened with:
        # by ruleduck, or else by the caller, whose settings stay as they are.
        file = path.absolute()
        with suppress(duckdb.ConnectionException):
            return duckdb.connect(file, read_only=read_only, config=dict(config))
        with suppress(duckdb.ConnectionException):
            return duckdb.connect(file, read_only=False, config=dict(config))
        with suppress(duckdb.ConnectionException):
            return duckdb.connect(file, read_only=read_only)
        return duckdb.connect(file, read_only=False)

    with turn_at(path):
        try:
            connection = when_unlocked(open_file, path, timeout)
        except (duckdb.ConnectionException, duckdb.ResourceInUseException) as error:
            raise InputError(
                f"this program has {quoted(path)} open in a way that cannot be shared; "
                "close it, or pass that connection in place of the path"
            ) from error
        with own_errors(), connection:
            yield Session(connection)

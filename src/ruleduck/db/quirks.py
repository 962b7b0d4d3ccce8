"""Everything that ruleduck relies on and DuckDB does not promise.

That is the wording of its errors, the names of its optimisers and tuning settings, and the ways
round its bugs. Each has a test in `tests/db/test_quirks.py` that provokes the real DuckDB, so a
release that changes one fails there first. Two ways round have to stay in SQL, and are tested
there too: `sql/store/macros/keep_limit.sql` and the dialect spelled out in `sql/sources/text.sql`.
"""

import errno
import os
import re
from contextlib import suppress
from enum import StrEnum

import duckdb

# The wording of errors. DuckDB has one class for many causes, and only the text tells them apart.
# Each function takes DuckDB's error, or one of ours that quotes it.

# DuckDB and Arrow pass on the system's words, and not its number.
FULL_DISK_WORDS = (
    os.strerror(errno.ENOSPC),
    os.strerror(errno.EDQUOT),
    os.strerror(errno.EFBIG),
    "not enough space on the disk",  # This is how Windows says it.
)
# DuckDB refuses JSON that nests deeper than this.
MOST_JSON_DEPTH = 128


def reason(error: BaseException) -> str:
    """Return DuckDB's message on one line, without its class, or the SQL and advice that follow."""
    first_paragraph = re.split(r"\n\s*\n|\nLINE \d", str(error))[0]
    without_class = re.sub(r"^[\w ]+ Error: ", "", first_paragraph)
    return " ".join(without_class.split())


def is_disk_full(error: BaseException) -> bool:
    """A write failed for lack of space, or at a quota or a limit on a file's size."""
    return any(words in str(error) for words in FULL_DISK_WORDS)


def is_out_of_memory(error: BaseException) -> bool:
    """DuckDB reached its memory limit. In a streamed result, only the text says so."""
    return isinstance(error, duckdb.OutOfMemoryException) or "Out of Memory Error" in str(error)


def is_ctrl_c(error: BaseException) -> bool:
    """Ctrl-C came while the main thread was inside DuckDB, which made an error of it."""
    if isinstance(error, RuntimeError) and str(error) == "Query interrupted":
        return True
    return re.search(r"registered as '\w+' failed: KeyboardInterrupt", str(error)) is not None


def is_encrypted(error: BaseException) -> bool:
    """The file cannot be opened without a key."""
    return "encrypted database" in str(error)


def is_locked(error: BaseException) -> bool:
    """Another process has the file open. The second wording is the one on Windows."""
    return "Could not set lock" in str(error) or "already open in" in str(error)


def lock_holder(error: BaseException) -> str | None:
    """Return the program that has the file open and its process id, if DuckDB names them."""
    named = re.search(r"(?:held|open) in\s+(.*\(PID \d+\))", str(error))
    return named[1] if named else None


def is_read_only(error: BaseException) -> bool:
    """A statement tried to write to a database that is open only for reading."""
    return "read-only" in str(error)


def is_second_database_written(error: BaseException) -> bool:
    """A transaction tried to write to a second database, and DuckDB allows it only one."""
    return "single attached database" in str(error)


def is_type_mismatch(error: BaseException) -> bool:
    """A query compared values of two types that DuckDB will not convert, as text and a number."""
    return "Cannot compare" in str(error)


def is_nested_too_deeply(error: BaseException) -> bool:
    """A JSON file nests deeper than `MOST_JSON_DEPTH`."""
    return "maximum recursion depth" in str(error)


def unknown_column(error: BaseException) -> str | None:
    """Return the column, in double quotes, that a query named and its table does not have."""
    named = re.search(r'Referenced column (".+?") not found', str(error))
    return named[1] if named else None


# Optimisers and tuning settings. DuckDB may rename or drop these in any release.


class Optimiser(StrEnum):
    """An optimiser that some of our statements are better off without."""

    # The planner cannot estimate `unnest`, so with these two it hashes the larger side of a join.
    JOIN_ORDER = "join_order"
    JOIN_SIDES = "build_side_probe_side"
    # It takes a time that grows as the square of the number of columns.
    COMMON_SUBEXPRESSIONS = "common_subexpressions"
    # It makes a join of each long `IN`, and hundreds of joins take minutes to plan.
    IN_AS_JOIN = "in_clause"


DISABLED_OPTIMISERS = "SELECT current_setting('disabled_optimizers')"


def disabling(*optimisers: str) -> str:
    """Return the statement that turns these optimisers off, and all others on.

    It also takes the answer to `DISABLED_OPTIMISERS`, to put things back as they were.
    """
    return f"SET disabled_optimizers = '{','.join(optimisers)}'"


# A scan gets one thread per row group, and only a file can have small ones. So the scratch
# database is a file, and these keep its tables in memory for as long as they fit.
SMALL_ROW_GROUP = 8192
SCRATCH_FILE_OPTIONS = "ROW_GROUP_SIZE {row_group_size}, RECOVERY_MODE no_wal_writes"
NEVER_WRITE = (
    "SET enable_optimistic_write = false",
    "SET checkpoint_threshold = '1000TB'",
    "SET fsync_mode = 'none'",
    "PRAGMA disable_checkpoint_on_shutdown",
)


# Transactions.

# DuckDB cannot be asked whether a transaction is open, and a `BEGIN` inside one would spoil it.
# But outside one, each statement has an id of its own. So this is asked twice.
TRANSACTION_ID = "SELECT txid_current()"


def spoil_transaction(connection: duckdb.DuckDBPyConnection) -> None:
    """Make sure that nothing in the open transaction can be committed.

    DuckDB has no savepoints, so this is all that keeps half a write out of a caller's
    transaction. It does the same itself when a statement fails or is interrupted.
    """
    with suppress(duckdb.Error):
        connection.execute("SELECT error('a write was cut short')")

"""The private database that a run works in. Nothing in it outlives the run."""

from collections.abc import Iterator
from contextlib import contextmanager

from ruleduck.db.scratch import scratch_folder
from ruleduck.db.session import Config, Session, new_database, own_errors
from ruleduck.settings.resources import in_bytes
from ruleduck.settings.source import SourceSettings

# A source is attached under its file's name, which must not be this.
SCRATCH = "ruleduck_scratch_7f3a"

# A scan gets one thread per row group, and only a file can have small ones. So the scratch
# database is a file, but its tables stay in memory unless the engine asks otherwise.
ATTACH_SCRATCH = f"ATTACH $path AS {SCRATCH} (ROW_GROUP_SIZE 8192, RECOVERY_MODE no_wal_writes)"
NEVER_WRITE = """
    SET enable_optimistic_write = false;
    SET checkpoint_threshold = '1000TB';
    SET fsync_mode = 'none';
    PRAGMA disable_checkpoint_on_shutdown;
"""


@contextmanager
def open_workspace(settings: SourceSettings) -> Iterator[Session]:
    with own_errors(), scratch_folder() as folder:
        config: Config = {"temp_directory": str(folder), "preserve_insertion_order": False}
        if settings.memory_limit:
            config["memory_limit"] = f"{in_bytes(settings.memory_limit)}B"
        if settings.threads:
            config["threads"] = settings.threads
        with new_database(config) as connection:
            connection.execute(NEVER_WRITE)
            connection.execute(ATTACH_SCRATCH, {"path": str(folder / "scratch.duckdb")})
            connection.execute(f"USE {SCRATCH}; DETACH memory")
            connection.execute("SET python_enable_replacements = false")
            connection.execute("SET enable_progress_bar = false")
            yield Session(connection)

"""The private database that a run works in. Nothing in it outlives the run."""

from collections.abc import Iterator
from contextlib import contextmanager

from ruleduck.db import quirks
from ruleduck.db.scratch import scratch_folder
from ruleduck.db.session import Config, Session, new_database, own_errors
from ruleduck.settings.resources import in_bytes
from ruleduck.settings.source import SourceSettings

# A source is attached under its file's name, which must not be this.
SCRATCH = "ruleduck_scratch_7f3a"

ATTACH_SCRATCH = f"ATTACH $path AS {SCRATCH} ({quirks.SCRATCH_FILE_OPTIONS})"


@contextmanager
def open_workspace(
    settings: SourceSettings, row_group_size: int = quirks.SMALL_ROW_GROUP
) -> Iterator[Session]:
    """Open an empty database, within the memory and the threads that the settings allow."""
    with own_errors(), scratch_folder() as folder:
        config: Config = {"temp_directory": str(folder), "preserve_insertion_order": False}
        if settings.memory_limit:
            config["memory_limit"] = f"{in_bytes(settings.memory_limit)}B"
        if settings.threads:
            config["threads"] = settings.threads
        with new_database(config) as connection:
            connection.execute(";".join(quirks.NEVER_WRITE))
            attach = ATTACH_SCRATCH.format(row_group_size=row_group_size)
            connection.execute(attach, {"path": str(folder / "scratch.duckdb")})
            connection.execute(f"USE {SCRATCH}; DETACH memory")
            connection.execute("SET python_enable_replacements = false")
            connection.execute("SET enable_progress_bar = false")
            yield Session(connection)

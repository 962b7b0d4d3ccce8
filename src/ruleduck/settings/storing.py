"""Where a run of any kind is kept."""

import os
from dataclasses import dataclass

from ruleduck.settings.headings import RESULTS
from ruleduck.settings.options import Options, option, path, text, whole
from ruleduck.settings.resources import DEFAULT_JOB, DEFAULT_STORE


@dataclass(frozen=True, kw_only=True)
class StoringSettings(Options):
    store: str | os.PathLike[str] | None = option(
        path,
        "FILE",
        f"The DuckDB file for results.  [default: the source if it is one, or {DEFAULT_STORE}]",
        RESULTS,
    )
    job: str = option(text, "NAME", "The name that groups runs.", RESULTS, DEFAULT_JOB)
    keep_runs: int | None = option(
        whole(1), "N", "Delete a job's older runs, and keep this many.", RESULTS
    )

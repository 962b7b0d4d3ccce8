"""Find association rules in data where it is stored."""

import importlib
from typing import TYPE_CHECKING, Any

from ruleduck.errors import (
    GuardError,
    InputError,
    LimitError,
    LockedError,
    RuleduckError,
    StepError,
)

if TYPE_CHECKING:
    from ruleduck.jobs.running import run_jobs
    from ruleduck.loading import Loaded, load
    from ruleduck.mining import mine
    from ruleduck.profiling import Profile, profile
    from ruleduck.recommending.evaluation import evaluate
    from ruleduck.results.history import Results, open_store
    from ruleduck.results.run import Run
    from ruleduck.shop import demo

__all__ = [
    "GuardError",
    "InputError",
    "LimitError",
    "Loaded",
    "LockedError",
    "Profile",
    "Results",
    "RuleduckError",
    "Run",
    "StepError",
    "demo",
    "evaluate",
    "load",
    "mine",
    "open_store",
    "profile",
    "run_jobs",
]

# Loaded on first use, so that `ruleduck --help` does not wait for DuckDB, Arrow and NumPy.
_MODULE_OF = {
    "Loaded": "loading",
    "Profile": "profiling",
    "Results": "results.history",
    "Run": "results.run",
    "demo": "shop",
    "evaluate": "recommending.evaluation",
    "load": "loading",
    "mine": "mining",
    "open_store": "results.history",
    "profile": "profiling",
    "run_jobs": "jobs.running",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'ruleduck' has no attribute {name!r}")
    return getattr(importlib.import_module(f"ruleduck.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__

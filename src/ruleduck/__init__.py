"""Find association rules, rule lists and subgroups in data where it is stored."""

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
    from ruleduck.learning.handles import ModelRun, SubgroupRun, open_model, open_subgroups
    from ruleduck.learning.runs import learn, predict, subgroups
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
    "ModelRun",
    "Profile",
    "Results",
    "RuleduckError",
    "Run",
    "StepError",
    "SubgroupRun",
    "demo",
    "evaluate",
    "learn",
    "load",
    "mine",
    "open_model",
    "open_store",
    "open_subgroups",
    "predict",
    "profile",
    "run_jobs",
    "subgroups",
]

# Loaded on first use, so that `ruleduck --help` does not wait for DuckDB, Arrow and NumPy.
_MODULE_OF = {
    "Loaded": "loading",
    "ModelRun": "learning.handles",
    "Profile": "profiling",
    "Results": "results.history",
    "Run": "results.run",
    "SubgroupRun": "learning.handles",
    "demo": "shop",
    "evaluate": "recommending.evaluation",
    "learn": "learning.runs",
    "load": "loading",
    "mine": "mining",
    "open_model": "learning.handles",
    "open_store": "results.history",
    "open_subgroups": "learning.handles",
    "predict": "learning.runs",
    "profile": "profiling",
    "run_jobs": "jobs.running",
    "subgroups": "learning.runs",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'ruleduck' has no attribute {name!r}")
    return getattr(importlib.import_module(f"ruleduck.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__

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
    from ruleduck.evaluation import evaluate
    from ruleduck.handles.learning import ModelRun, SubgroupRun
    from ruleduck.handles.mining import Run
    from ruleduck.handles.store import Results, open_store, recommend
    from ruleduck.jobs.running import run_jobs
    from ruleduck.loading import Loaded, load
    from ruleduck.mining import mine
    from ruleduck.modelling import learn, predict, subgroups
    from ruleduck.profiling import Profile, profile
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
    "open_store",
    "predict",
    "profile",
    "recommend",
    "run_jobs",
    "subgroups",
]

# Loaded on first use, so that `ruleduck --help` does not wait for DuckDB, Arrow and NumPy.
_MODULE_OF = {
    "Loaded": "loading",
    "ModelRun": "handles.learning",
    "Profile": "profiling",
    "Results": "handles.store",
    "Run": "handles.mining",
    "SubgroupRun": "handles.learning",
    "demo": "shop",
    "evaluate": "evaluation",
    "learn": "modelling",
    "load": "loading",
    "mine": "mining",
    "open_store": "handles.store",
    "predict": "modelling",
    "profile": "profiling",
    "recommend": "handles.store",
    "run_jobs": "jobs.running",
    "subgroups": "modelling",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'ruleduck' has no attribute {name!r}")
    return getattr(importlib.import_module(f"ruleduck.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__

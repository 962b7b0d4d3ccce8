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
    from ruleduck.api.demo import demo
    from ruleduck.api.evaluation import evaluate
    from ruleduck.api.mining import mine
    from ruleduck.api.mining_run import Run
    from ruleduck.api.model_runs import ModelRun, SubgroupRun
    from ruleduck.api.modelling import learn, predict, subgroups
    from ruleduck.api.opening import Results, open_store, recommend
    from ruleduck.api.profiling import Profile, profile
    from ruleduck.jobs.running import run_jobs
    from ruleduck.loading import Loaded, load
    from ruleduck.results.row_types import BestRule, Itemset, Offer, Rule
    from ruleduck.results.rows import Rows

__all__ = [
    "BestRule",
    "GuardError",
    "InputError",
    "Itemset",
    "LimitError",
    "Loaded",
    "LockedError",
    "ModelRun",
    "Offer",
    "Profile",
    "Results",
    "Rows",
    "Rule",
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
    "BestRule": "results.row_types",
    "Itemset": "results.row_types",
    "Loaded": "loading",
    "ModelRun": "api.model_runs",
    "Offer": "results.row_types",
    "Profile": "api.profiling",
    "Results": "api.opening",
    "Rows": "results.rows",
    "Rule": "results.row_types",
    "Run": "api.mining_run",
    "SubgroupRun": "api.model_runs",
    "demo": "api.demo",
    "evaluate": "api.evaluation",
    "learn": "api.modelling",
    "load": "loading",
    "mine": "api.mining",
    "open_store": "api.opening",
    "predict": "api.modelling",
    "profile": "api.profiling",
    "recommend": "api.opening",
    "run_jobs": "jobs.running",
    "subgroups": "api.modelling",
}


# A type checker that saw this function would take any misspelt name for one of ours.
if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _MODULE_OF:
            raise AttributeError(f"module 'ruleduck' has no attribute {name!r}")
        return getattr(importlib.import_module(f"ruleduck.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__

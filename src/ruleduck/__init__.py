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
    from ruleduck.api.handles.learning_runs import ModelRun, SubgroupRun
    from ruleduck.api.handles.mining_run import Run
    from ruleduck.api.handles.offer_run import OfferRun
    from ruleduck.api.handles.substitute_run import SubstituteRun
    from ruleduck.api.learning import learn, predict, subgroups
    from ruleduck.api.mining import mine
    from ruleduck.api.offering import offers
    from ruleduck.api.profiling import Profile, profile
    from ruleduck.api.stores import Results, open_store, recommend
    from ruleduck.api.substituting import substitutes
    from ruleduck.jobs.running import run_jobs
    from ruleduck.loading import Loaded, load
    from ruleduck.results.row_types import BestRule, Itemset, Offer, PageOffer, Rule, Substitute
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
    "OfferRun",
    "PageOffer",
    "Profile",
    "Results",
    "Rows",
    "Rule",
    "RuleduckError",
    "Run",
    "StepError",
    "SubgroupRun",
    "Substitute",
    "SubstituteRun",
    "demo",
    "evaluate",
    "learn",
    "load",
    "mine",
    "offers",
    "open_store",
    "predict",
    "profile",
    "recommend",
    "run_jobs",
    "subgroups",
    "substitutes",
]

# Loaded on first use, so that `ruleduck --help` does not wait for DuckDB, Arrow and NumPy.
_MODULE_OF = {
    "BestRule": "results.row_types",
    "Itemset": "results.row_types",
    "Loaded": "loading",
    "ModelRun": "api.handles.learning_runs",
    "Offer": "results.row_types",
    "OfferRun": "api.handles.offer_run",
    "PageOffer": "results.row_types",
    "Profile": "api.profiling",
    "Results": "api.stores",
    "Rows": "results.rows",
    "Rule": "results.row_types",
    "Run": "api.handles.mining_run",
    "SubgroupRun": "api.handles.learning_runs",
    "Substitute": "results.row_types",
    "SubstituteRun": "api.handles.substitute_run",
    "demo": "api.demo",
    "evaluate": "api.evaluation",
    "learn": "api.learning",
    "load": "loading",
    "mine": "api.mining",
    "offers": "api.offering",
    "open_store": "api.stores",
    "predict": "api.learning",
    "profile": "api.profiling",
    "recommend": "api.stores",
    "run_jobs": "jobs.running",
    "subgroups": "api.learning",
    "substitutes": "api.substituting",
}


# A type checker that saw this function would take any misspelt name for one of ours.
if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _MODULE_OF:
            raise AttributeError(f"module 'ruleduck' has no attribute {name!r}")
        return getattr(importlib.import_module(f"ruleduck.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__

"""Find association rules in data where it is stored."""

import importlib
from typing import TYPE_CHECKING, Any

from ruleduck.errors import InputError, LimitError, LockedError, RuleduckError, StepError

if TYPE_CHECKING:
    from ruleduck.mining import mine
    from ruleduck.results import Results, Run, open_store
    from ruleduck.shop import demo

__all__ = [
    "InputError",
    "LimitError",
    "LockedError",
    "Results",
    "RuleduckError",
    "Run",
    "StepError",
    "demo",
    "mine",
    "open_store",
]

# Loaded on first use, so that `ruleduck --help` does not wait for DuckDB, Arrow and NumPy.
_MODULE_OF = {
    "Results": "results",
    "Run": "results",
    "demo": "shop",
    "mine": "mining",
    "open_store": "results",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'ruleduck' has no attribute {name!r}")
    return getattr(importlib.import_module(f"ruleduck.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__

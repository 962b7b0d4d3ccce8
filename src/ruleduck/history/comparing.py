"""What tells two runs apart: their settings, and their days."""

import json
from collections.abc import Sequence
from datetime import date
from typing import Any

from ruleduck.privacy.variables import DIGESTS
from ruleduck.settings.mining import INCIDENTAL
from ruleduck.store.retention import RunRow


def decisive(settings_json: str) -> dict[str, Any]:
    """The settings that have a say in what a run finds.

    One that names a variable is followed by its value's digest, so that a new value shows.
    """
    settings = json.loads(settings_json)
    if settings.get("adjust_for_size"):  # It is the default, which the first release did not store.
        del settings["adjust_for_size"]
    for name, digest in settings.pop(DIGESTS, {}).items():
        if isinstance(written := settings.get(name), list):
            settings[name] = [*written, f"#{digest}"]
        elif written is not None:
            settings[name] = f"{written} #{digest}"
    return {key: each for key, each in settings.items() if key not in INCIDENTAL}


def last_apart(runs: Sequence[RunRow], window_start: date | None) -> RunRow | None:
    """The first of these runs whose days all come before a window."""
    dated = (run for run in runs if window_start and run["as_of"] and run["as_of"] < window_start)
    return next(dated, None)

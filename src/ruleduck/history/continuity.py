"""Keeps one odd night from changing what a named job learns, or from replacing its result."""

import json
from dataclasses import replace
from typing import TypeVar

from ruleduck.errors import GuardError, InputError, quoted
from ruleduck.journal import Journal
from ruleduck.learning.stored_rows import Row
from ruleduck.settings.learning import ExampleSettings, LearnSettings, SubgroupSettings
from ruleduck.settings.options import flag_name

S = TypeVar("S", bound=ExampleSettings)


def open_choices(asked: ExampleSettings) -> list[str]:
    """The settings that say how to read the target, of those that are left to the data."""
    if isinstance(asked, LearnSettings):
        is_settled = asked.task or asked.needs_classes or asked.target in set(asked.categorical)
        return [] if is_settled or asked.target is None else ["task"]
    assert isinstance(asked, SubgroupSettings)
    if asked.positive is not None or asked.direction or asked.quality == "mean-shift":
        return []
    if asked.needs_classes or asked.target in set(asked.categorical):
        return ["positive"]
    return ["positive", "direction"]


def continued(asked: S, latest: Row, journal: Journal) -> S:
    """The settings, with the reading of the target that was chosen for the job's `latest` run."""
    earlier = json.loads(latest["settings"])
    is_clustering = isinstance(asked, LearnSettings) and asked.task == "clustering"
    if asked.target is None and "target" in earlier and not is_clustering:
        raise InputError(
            f"the job {quoted(asked.job)} predicts {quoted(earlier['target'])}; give --target, "
            "or --task clustering to replace its model with clusters"
        )
    if asked.target != earlier.get("target"):
        return asked
    chosen = latest["chosen"] or ()
    pins = {name: earlier[name] for name in open_choices(asked) if name in chosen}
    for name, value in pins.items():
        journal.notice(f"Keeping {flag_name(name)} {value}, as chosen earlier for this job.")
    return replace(asked, **pins)


def chosen_names(asked: ExampleSettings, settings_json: str) -> list[str]:
    """The value of `runs.chosen` for a run that ended with these settings."""
    return [name for name in open_choices(asked) if name in json.loads(settings_json)]


def check_target_varies(asked: ExampleSettings, has_constant_target: bool) -> None:
    """Such a run would replace the job's rules with none."""
    if has_constant_target:
        raise GuardError(
            f"the target {quoted(asked.target)} is the same in every row, so the job's earlier "
            "results stay; check the source and --where"
        )

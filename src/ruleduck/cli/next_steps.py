"""Ends a summary with the commands that read the run, ready to be pasted."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING

from ruleduck.cli.terminal import note

if TYPE_CHECKING:
    from ruleduck.api.handles.any_run import AnyRun


def print_next_steps(run: "AnyRun", *steps: str) -> None:
    """Each step is a command without its store, such as `rules --best`.

    The run is named by its id, which is right however many jobs the store has.
    """
    if not isinstance(run.store, Path):
        return
    store = run.store.name if run.store.parent == Path.cwd() else str(run.store)
    if store.startswith("-"):  # It would be taken for an option.
        store = str(run.store)
    note("", "Next, try:")
    for step in steps:
        command, *arguments = shlex.split(step)
        note("  " + shlex.join(["ruleduck", command, store, *arguments, "--run", str(run.run_id)]))

"""Reads carts from any source that baskets can be mined from."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from ruleduck.db.templates import render
from ruleduck.db.workspace import open_workspace
from ruleduck.errors import InputError
from ruleduck.journal import Journal
from ruleduck.lines.keys import key_names
from ruleduck.lines.pipeline import open_lines
from ruleduck.settings.mining import Settings
from ruleduck.sources.source import Source


@dataclass(frozen=True)
class Carts:
    table: pa.Table
    """Each row has its own place as `cart`, the columns of its key, `segment_name` and `items`."""
    key_names: dict[str, str]
    """The source's name for each column of the key."""


def read_carts(
    source: Source, mined: Mapping[str, Any], given: Mapping[str, Any], segment: str | None
) -> Carts:
    """Read carts by the columns that the run was `mined` with, or failing that, like any source.

    They are all in the one `segment`, unless the `given` options have `by`.
    """
    inherited = {name: mined[name] for name in ("basket", "item", "plain") if name in mined}
    if inherited.keys() - given.keys() and source.can_be_read_again:
        with suppress(InputError):
            return _read(source, Settings(**{**inherited, **given}), segment)
    return _read(source, Settings(**given), segment)


def _read(source: Source, settings: Settings, segment: str | None) -> Carts:
    with (
        open_workspace(settings) as workspace,
        open_lines(source, settings, workspace, Journal(), guesses_customer=False) as lines,
    ):
        values = {} if lines.segmented else {"segment": segment}
        table = workspace.run(render("recommending/carts", lines=lines), values, step="carts")
    return Carts(table, key_names(lines.settings))

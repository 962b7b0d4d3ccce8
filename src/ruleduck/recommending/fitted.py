"""The rows that a run of `offers` or of `substitutes` has made, ready for the store."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Self

import pyarrow as pa

from ruleduck.apriori.baskets import Baskets
from ruleduck.apriori.summary import facts_of_source, segment_rows
from ruleduck.journal import Journal, LeftOut
from ruleduck.lines.pipeline import Lines
from ruleduck.settings.pages import PageSettings
from ruleduck.store.location import OpenStore
from ruleduck.store.writer import insert_rows, insert_table


@dataclass(frozen=True)
class Fitted:
    """A run's rows, without `run_id`."""

    run: Mapping[str, Any]
    tables: Mapping[str, pa.Table]
    left_out: list[LeftOut]

    @classmethod
    def of(
        cls,
        baskets: Baskets,
        lines: Lines,
        settings: PageSettings,
        journal: Journal,
        tables: Mapping[str, pa.Table],
        n_rules: int,
    ) -> Self:
        """Add what every run has to the `tables` of its own kind."""
        run = {
            **facts_of_source(baskets.census, lines, journal),
            "settings": settings.as_read_with(lines.settings).to_json(),
            "min_count": baskets.settings.min_count,
            "n_rules": n_rules,
        }
        return cls(run, {"segments": segment_rows(baskets), **tables}, journal.left_out)

    def write(self, store: OpenStore, run_id: int) -> None:
        for name, rows in self.tables.items():
            insert_table(store, name, run_id, rows)
        if self.left_out:
            rows = [{"run_id": run_id, **asdict(each)} for each in self.left_out]
            insert_rows(store, "left_out", rows)

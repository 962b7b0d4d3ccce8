"""What a run adds so that nights compare: pins, guards, a fingerprint, and counts for `changes`.

They cost a little. So a run of the default job without `--time`, which is someone trying things
out, has only the guards that it asks for, and is never skipped.
"""

import hashlib
import json
from dataclasses import replace

import numpy as np
import pyarrow as pa

from ruleduck.apriori.baskets import Baskets, count_items
from ruleduck.apriori.summary import labelled
from ruleduck.arrays import to_numpy
from ruleduck.db.templates import render
from ruleduck.engines import Engine
from ruleduck.history import baselines, guards, recounting
from ruleduck.history.attempt import Attempt
from ruleduck.history.comparing import decisive, last_apart
from ruleduck.lines.pipeline import Lines
from ruleduck.settings.mining import Settings
from ruleduck.settings.resources import DEFAULT_JOB
from ruleduck.store.location import OpenStore
from ruleduck.store.retention import RunRow
from ruleduck.store.writer import RunRows, insert_table, write_results


class Tracker:
    """Call `needs_mining` while the lines are open, `observe` once they are mined, and `commit`."""

    def __init__(self, attempt: Attempt, asked: Settings) -> None:
        self._attempt, self._asked, self.journal = attempt, asked, attempt.journal
        is_named = asked.job != DEFAULT_JOB
        self.is_tracked = is_named or asked.time is not None
        runs = attempt.good_runs() if self.is_tracked else []
        self.pins = baselines.Pins()
        if is_named and runs:
            self.pins = baselines.pins_from(runs[0], asked, attempt.store, self.journal)
        self.settings = self.pins.set_in(asked)
        self.kept = baselines.reading(runs[0]) if is_named and runs else {}
        """What the job guessed about its source before."""
        self._earlier = baselines.behind(runs, attempt.columns["as_of"])
        if len(self._earlier) < len(runs):
            self.journal.notice(
                f"This is a backfill: run {runs[0]['run_id']}, as of {runs[0]['as_of']}, stays the "
                "job's latest."
            )
        attempt.columns["window_start"] = asked.window_start
        self._tables: dict[str, pa.Table] = {}

    def needs_mining(self, lines: Lines) -> bool:
        """False if the job has this result already. A guard that fails raises either way."""
        if self._asked.time or self._asked.min_baskets:
            self._guard(lines.as_read.fetch(render("history/days", lines=lines), "history/days"))
        if not self.is_tracked:
            return True
        fingerprint = self._attempt.columns["fingerprint"] = self._fingerprint(lines)
        is_known = bool(self._earlier) and self._earlier[0]["fingerprint"] == fingerprint
        return self._asked.force or not is_known

    def observe(
        self, engine: Engine, baskets: Baskets, rows: RunRows, labels: pa.Table | None
    ) -> None:
        """Count every item, and the itemsets of earlier rules that this run no longer has."""
        whole = baskets.whole_lists
        if whole is None:
            return
        counts = count_items(engine, whole, baskets.n_numbers, with_pairs=False)
        context = {"context_items": rows.context_items} if rows.context_items else {}
        asked = {"has_days": bool(self._asked.time), "has_context": bool(context)}
        items = engine.fetch("history/item_counts", counts=counts, **asked, **context)
        self._tables["item_counts"] = items.add_column(1, "label", labelled(items["item"], labels))
        if not self._earlier or not rows.run["n_baskets"]:
            return

        apart = last_apart(self._earlier, self._asked.window_start)
        run_ids = [run["run_id"] for run in (self._earlier[0], apart) if run]
        self.journal.starting("Recounting dropped rules")
        lost = recounting.lost_itemsets(self._attempt.store, run_ids, rows, self.journal)
        if len(lost):
            by_number = np.zeros(baskets.n_numbers, np.int64)
            by_number[to_numpy(counts["code"])] = to_numpy(counts["count"])
            self._tables["stored_recounts"] = recounting.count(lost, engine, whole, by_number)

    def commit(self, rows: RunRows | None) -> RunRow:
        if rows is None:
            return self._attempt.skip(self._earlier[0])
        if not rows.run["n_baskets"] and (self.is_tracked or self._attempt.good_runs()):
            guards.check_not_empty(self._asked, 0)

        def write(store: OpenStore, run_id: int) -> None:
            write_results(store, run_id, rows)
            for name, table in self._tables.items():
                insert_table(store, name, run_id, table)

        chosen = baselines.chosen(self._asked, rows.run["settings"])
        if not rows.run["n_itemsets"]:  # A choice that found nothing is not worth pinning.
            chosen = [name for name in chosen if name in self.pins]
        return self._attempt.commit({**rows.run, "chosen": chosen}, write)

    def _guard(self, days: pa.Table) -> None:
        n_baskets = self._attempt.columns["n_baskets"] = sum(days["n_baskets"].to_pylist())
        if self._asked.time:
            self._tables["days"] = days
        guards.check(self._asked, n_baskets, max(days["day"].to_pylist(), default=None))

    def _fingerprint(self, lines: Lines) -> str:
        """Of the lines in any order, the settings as asked for, the source and the program."""
        from importlib.metadata import version

        open_again = {name: getattr(self._asked, name) for name in baselines.CHOICES}
        sql = lines.as_read.render("history/fingerprint", lines=lines)
        facts = [
            lines.as_read.fetch(sql, "history/fingerprint")[0][0].as_py(),
            decisive(replace(lines.settings, **open_again).to_json()),
            [vars(each) for each in self.journal.left_out],
            self._attempt.columns["source"],
            lines.item_columns and lines.item_columns.digest(lines.as_read.session),
            version("ruleduck"),
        ]
        return hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:32]

"""Publishes one run to one target."""

import hashlib
import json
from functools import partial
from pathlib import Path

from ruleduck.journal import Journal
from ruleduck.export import files
from ruleduck.export.extracts import Extracts
from ruleduck.export.receipts import Receipts
from ruleduck.export.targets import Export, Exported
from ruleduck.results.rows import write_draft
from ruleduck.results.stored import StoredRun
from ruleduck.db.scratch import scratch_folder
from ruleduck.db.session import own_errors
from ruleduck.settings.formats import FLAT_FORMATS
from ruleduck.privacy.variables import concealed


def publish(run: StoredRun, export: Export, only_if_latest: bool = False) -> Exported:
    """With `only_if_latest`, it may raise `Superseded`."""
    settings, journal = export.settings, Journal()
    facts = [run.run_id, run.started_at, export.format, export.views, settings.filters("rules")]
    content = hashlib.sha256(json.dumps(facts, default=str).encode()).hexdigest()[:32]
    receipts = Receipts(run, content, only_if_latest, settings.replace)
    journal.starting("Exporting")
    with own_errors(), scratch_folder() as folder:
        extracts = Extracts(run, export, folder)
        if path := export.path:
            write = partial(_write_file, extracts)
            name, is_written = str(path), files.publish(receipts, path, write)
        elif export.is_for_spark:
            from ruleduck.export import catalogs

            name, is_written = catalogs.publish(extracts, receipts)
        else:
            from ruleduck.export import databases

            name, is_written = databases.publish(extracts, receipts)
    if not export.path:
        name = concealed(name)
    journal.finished(
        f"Exported run {run.run_id} to {name}."
        if is_written
        else f"{name} has run {run.run_id} already."
    )
    return Exported(name, run.run_id, "written" if is_written else "unchanged")


def _write_file(extracts: Extracts, draft: Path) -> None:
    export = extracts.export
    if export.format in FLAT_FORMATS:
        write_draft(extracts.rows(export.views[0]), draft, export.format)
    elif export.format == "xlsx":
        from ruleduck.export import workbooks

        workbooks.write(extracts, draft)
    else:
        from ruleduck.export import pmml

        pmml.write(extracts, draft)

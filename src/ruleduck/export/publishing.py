"""Publishes one run to one target."""

import hashlib
import json
from functools import partial
from pathlib import Path

from ruleduck.db.scratch import scratch_folder
from ruleduck.db.session import own_errors
from ruleduck.export import files
from ruleduck.export.export_log import ExportLog
from ruleduck.export.request import Export, Exported
from ruleduck.export.staged_rows import StagedRows
from ruleduck.journal import Journal
from ruleduck.privacy.variables import concealed
from ruleduck.results.rows import write_draft
from ruleduck.results.stored import StoredRun
from ruleduck.settings.formats import FLAT_FORMATS


def publish(run: StoredRun, export: Export, only_if_latest: bool = False) -> Exported:
    """With `only_if_latest`, it may raise `Superseded`."""
    settings, journal = export.settings, Journal()
    facts = [run.run_id, run.started_at, export.format, export.views, settings.filters("rules")]
    content = hashlib.sha256(json.dumps(facts, default=str).encode()).hexdigest()[:32]
    log = ExportLog(run, content, only_if_latest, settings.replace)
    journal.starting("Exporting")
    with own_errors(), scratch_folder() as folder:
        staged = StagedRows(run, export, folder)
        if path := export.path:
            write = partial(_write_file, staged)
            name, is_written = str(path), files.publish(log, path, write)
        elif export.is_for_spark:
            from ruleduck.export import catalogs

            name, is_written = catalogs.publish(staged, log)
        else:
            from ruleduck.export import databases

            name, is_written = databases.publish(staged, log)
    if not export.path:
        name = concealed(name)
    journal.finished(
        f"Exported run {run.run_id} to {name}."
        if is_written
        else f"{name} has run {run.run_id} already."
    )
    return Exported(name, run.run_id, "written" if is_written else "unchanged")


def _write_file(staged: StagedRows, draft: Path) -> None:
    export = staged.export
    if export.format in FLAT_FORMATS:
        write_draft(staged.rows(export.views[0]), draft, export.format)
    elif export.format == "xlsx":
        from ruleduck.export import workbooks

        workbooks.write(staged, draft)
    else:
        from ruleduck.export import pmml

        pmml.write(staged, draft)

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
    """Publish a run. With `only_if_latest`, raise `Superseded` if its job has a later one."""
    journal = Journal()
    log = ExportLog(run, _content_digest(run, export), only_if_latest, export.settings.replace)
    journal.starting("Exporting")
    with own_errors(), scratch_folder() as folder:
        name, is_written = _publish_to_target(StagedRows(run, export, folder), log)
    if is_written:
        journal.finished(f"Exported run {run.run_id} to {name}.")
        return Exported(name, run.run_id, "written")
    journal.finished(f"{name} has run {run.run_id} already.")
    return Exported(name, run.run_id, "unchanged")


def _content_digest(run: StoredRun, export: Export) -> str:
    """The run's start tells it from another store's run of the same id."""
    filters = export.settings.filters("rules")
    facts = [run.run_id, run.started_at, export.format, export.views, filters]
    return hashlib.sha256(json.dumps(facts, default=str).encode()).hexdigest()[:32]


def _publish_to_target(staged: StagedRows, log: ExportLog) -> tuple[str, bool]:
    """Return the target as it may be shown, and whether it was written.

    Each kind's module is imported only here, as its library is slow to load.
    """
    if path := staged.export.path:
        return str(path), files.publish(log, path, partial(_write_file, staged))
    if staged.export.is_for_spark:
        from ruleduck.export import catalogs

        address, is_written = catalogs.publish(staged, log)
    else:
        from ruleduck.export import databases

        address, is_written = databases.publish(staged, log)
    return concealed(address), is_written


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

"""`--check`: what would make a job fail, as far as that is known without writing anything."""

from typing import Any

from ruleduck.jobs.commands import COMMANDS
from ruleduck.jobs.plans import Plan
from ruleduck.journal import Journal
from ruleduck.sources import places
from ruleduck.store.outputs import check_output


def check_job(planned: Plan, loaded_stores: set[str], journal: Journal) -> None:
    """`loaded_stores` are those that the loads of earlier jobs would make or change."""
    loaded_stores.update(options["store"] for _, options in planned.loads)
    _check_targets(planned)
    settings = planned.settings
    products = getattr(settings, "products", None)
    is_on_spark = planned.options.get("engine") == "spark"  # Its source may be a folder.
    sources = [
        *([] if is_on_spark else [planned.source]),
        *(source for source, _ in planned.loads),
        *([products] if places.is_file_name(products) or places.is_url(products) else []),
    ]
    for source in sources:
        if _is_elsewhere(source):
            _check_address(source, writes=False)
        elif str(source) not in loaded_stores:
            places.files_of(source)

    if str(planned.source) in loaded_stores:
        journal.notice("Did not check the columns, as a load comes before they are read.")
    elif is_on_spark or any(map(_is_elsewhere, (planned.source, products))):
        journal.notice("Did not check the columns, as --check connects to no server.")
    else:
        COMMANDS[planned.command].read(planned.source, settings, journal)


def _check_targets(planned: Plan) -> None:
    planned.store.check_writable()
    for path in planned.files:
        check_output(path, planned.store.inputs())
    for export in planned.exports:
        if not export.path:
            _check_address(export.target, writes=True)
    if planned.report:
        from ruleduck.report.pages import path_of  # Slow to load.

        path_of(planned.report)


def _is_elsewhere(place: Any) -> bool:
    return places.is_url(place) or places.is_on_spark(place)


def _check_address(url: Any, writes: bool) -> None:
    """That the URL is well formed, and that its driver is there."""
    if not places.is_on_spark(url):
        from ruleduck.sources.databases.servers import Address  # Slow to load.

        address = Address(url)
        if writes and address.file:
            check_output(address.file, (), database="sqlite")
        with address.blamed("use"):
            address.engine(writes=writes).dispose()

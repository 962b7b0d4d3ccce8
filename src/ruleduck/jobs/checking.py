"""`--check`: what would make a job fail, as far as that is known without writing anything."""

from ruleduck.jobs.kinds import COMMANDS
from ruleduck.jobs.planning import Plan
from ruleduck.journal import Journal
from ruleduck.sources import places
from ruleduck.sources.source import Lake, OnSpark, Paths, Server, Source, parse_source
from ruleduck.store.outputs import check_output


def check_job(planned: Plan, loaded_stores: set[str], journal: Journal) -> None:
    """Raise the error that the job would meet first.

    `loaded_stores` are those that the loads of earlier jobs would make or change. This job's are
    added to them.
    """
    loaded_stores.update(load.options["store"] for load in planned.loads)
    _check_targets(planned)
    settings = planned.settings
    source = parse_source(planned.source)
    is_on_spark = planned.options.get("engine") == "spark"
    products = getattr(settings, "products", None)
    products_source = parse_source(products)

    if not is_on_spark:  # There, the source may be a table's bare name.
        _check_source(source, loaded_stores)
    for load in planned.loads:
        _check_source(parse_source(load.source), loaded_stores)
    is_left_to_spark = is_on_spark and isinstance(products_source, Lake)
    if places.is_file_name(products) and not is_left_to_spark:  # Or it names a source's table.
        _check_source(products_source, loaded_stores)

    is_elsewhere = any(
        isinstance(each, Server | Lake | OnSpark) for each in (source, products_source)
    )
    if str(planned.source) in loaded_stores:
        journal.notice("Did not check the columns, as a load comes before they are read.")
    elif is_on_spark or is_elsewhere:
        journal.notice("Did not check the columns, as --check connects to no server.")
    else:
        COMMANDS[planned.command].read(source, settings, journal)


def _check_source(source: Source, loaded_stores: set[str]) -> None:
    """A URL must be usable, and files must be there unless a load is to make them."""
    if isinstance(source, Server):
        _check_address(source.url, writes=False)
    elif isinstance(source, Lake):
        source.check()
    elif isinstance(source, Paths) and (source.is_list or source.names[0] not in loaded_stores):
        places.files_of(source.names)


def _check_targets(planned: Plan) -> None:
    planned.store.check_writable()
    for path in planned.files:
        check_output(path, planned.store.inputs())
    for export in planned.exports:
        if not export.path:
            _check_address(export.target, writes=True)
    if planned.report:
        from ruleduck.report.rendering import path_of  # Slow to load.

        path_of(planned.report)


def _check_address(url: str, writes: bool) -> None:
    """The URL must be well formed, and its driver installed. No connection is made."""
    if not places.is_spark_url(url):
        from ruleduck.sources.databases.address import Address  # Slow to load.

        address = Address(url)
        if writes and address.file:
            check_output(address.file, (), database="sqlite")
        with address.blamed("use"):
            address.engine(writes=writes).dispose()

"""Creates a store's tables, or brings them up to date."""

from functools import cache
from importlib.resources import files

from ruleduck.errors import InputError, listed
from ruleduck.db.session import Session
from ruleduck.db.templates import identifier, render


@cache
def revisions() -> list[str]:
    """Oldest first. They come from file names, as Alembic is slow to import."""
    names = (file.name for file in files("ruleduck.migrations.versions").iterdir())
    return sorted(name.partition("_")[0] for name in names if name[0].isdigit())


def revision_of(session: Session, catalog: str, name: str) -> str | None:
    """The store's revision, or None if it has no results yet. A newer store is refused."""
    has_versions = session.value(
        "SELECT count(*) FROM duckdb_tables() WHERE database_name = $catalog "
        "AND schema_name = 'ruleduck' AND table_name = 'alembic_version'",
        catalog=catalog,
    )
    if not has_versions:
        _refuse_clashes(session, catalog, name)
        return None
    table = identifier(catalog, "ruleduck", "alembic_version")
    revision: str | None = session.value(f"SELECT max(version_num) FROM {table}")
    if revision is not None and revision not in revisions():
        raise InputError(
            f"{name} was written by a newer ruleduck (store format {revision}; this version knows "
            f"up to {revisions()[-1]}); upgrade ruleduck to use it"
        )
    return revision


def _refuse_clashes(session: Session, catalog: str, name: str) -> None:
    """Before a first run, whatever is in the schema `ruleduck` is somebody else's."""
    others = session.run(
        "SELECT table_name FROM information_schema.tables "
        "WHERE table_catalog = $catalog AND lower(table_schema) = 'ruleduck'",
        {"catalog": catalog},
    )[0].to_pylist()
    if others:
        raise InputError(
            f"the schema ruleduck in {name} holds {listed(others)}, which ruleduck did not make; "
            "move that, or give another --store"
        )


def create(session: Session, catalog: str) -> None:
    """Today's tables at once, as Alembic takes longer to import than a small job does to run."""
    sql = render("store/tables", schema=identifier(catalog, "ruleduck"), revision=revisions()[-1])
    session.run(sql, step="store/tables")


def upgrade(session: Session, catalog: str) -> None:
    """Apply the missing revisions, inside the caller's transaction."""
    from alembic import command
    from alembic.config import Config

    from ruleduck.store.dialect import SCHEMA, borrow

    with borrow(session.connection, catalog) as connection:
        config = Config(attributes={"connection": connection, "version_table_schema": SCHEMA})
        location = str(files("ruleduck.migrations"))
        config.set_main_option("script_location", location.replace("%", "%%"))
        command.upgrade(config, "head")

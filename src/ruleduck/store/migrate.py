"""Creates a store's tables, or brings them up to date.

The files in `sql/store/revisions/` are the only definition of the tables. A new store runs them all
in order, and Alembic runs those that an older store lacks.
"""

from functools import cache
from importlib.resources import files

from ruleduck.db.session import Session
from ruleduck.db.templates import identifier, render
from ruleduck.errors import InputError, listed


@cache
def revisions() -> list[str]:
    """List the revisions, oldest first. They come from file names: Alembic is slow to import."""
    names = (file.name for file in files("ruleduck.migrations.versions").iterdir())
    return sorted(name.partition("_")[0] for name in names if name[0].isdigit())


def latest_revision() -> str:
    return revisions()[-1]


def revision_of(session: Session, catalog: str, name: str) -> str | None:
    """Return the store's revision, or None if it has no results yet. A newer store is refused."""
    if not session.value(render("store/has_revision"), catalog=catalog):
        _refuse_clashes(session, catalog, name)
        return None
    table = identifier(catalog, "ruleduck", "alembic_version")
    revision: str | None = session.value(f"SELECT max(version_num) FROM {table}")
    if revision is not None and revision not in revisions():
        raise InputError(
            f"{name} was written by a newer ruleduck (store format {revision}; this version knows "
            f"up to {latest_revision()}); upgrade ruleduck to use it"
        )
    return revision


def _refuse_clashes(session: Session, catalog: str, name: str) -> None:
    """Before a first run, whatever is in the schema `ruleduck` is somebody else's."""
    rows = session.rows(render("store/schema_tables"), catalog=catalog)
    if others := [row["table_name"] for row in rows]:
        raise InputError(
            f"the schema ruleduck in {name} holds {listed(others)}, which ruleduck did not make; "
            "move that, or give another --store"
        )


def create(session: Session, catalog: str) -> None:
    """Apply every revision without Alembic, which takes longer to import than a small job runs."""
    schema = identifier(catalog, "ruleduck")
    steps = ["store/new_schema", *(f"store/revisions/{each}" for each in revisions())]
    for step in steps:
        session.run(render(step, schema=schema, revision=latest_revision()), step=step)


def upgrade(session: Session, catalog: str) -> None:
    """Apply the missing revisions, inside the caller's transaction."""
    from alembic import command
    from alembic.config import Config

    from ruleduck.store.dialect import SCHEMA, borrow

    with borrow(session.connection, catalog) as connection:
        config = Config(attributes={"connection": connection, "version_table_schema": SCHEMA})
        location = str(files("ruleduck.migrations"))
        # Alembic's settings take a single % for the start of a variable.
        config.set_main_option("script_location", location.replace("%", "%%"))
        command.upgrade(config, "head")

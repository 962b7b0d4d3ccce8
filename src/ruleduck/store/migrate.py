"""Brings a store's schema up to date."""

import threading
from functools import cache
from importlib import import_module
from importlib.resources import files

from ruleduck.errors import InputError, listed
from ruleduck.session import Session
from ruleduck.store.filters import N_BEST_RULES
from ruleduck.templates import identifier, render

# In the order in which they depend on each other. They hold no data, so every upgrade replaces
# them all; a release that changes one adds a revision.
BASIC_VIEWS = ("latest_runs", "itemset_details")
VIEWS = (
    "itemset_history",
    "itemsets",
    "rule_history",
    "rules",
    "rule_items",
    "best_rules",
    "rule_segments",
    "latest_pairs",
    "rule_changes",
    "rule_comparisons",
    "model_history",
    "models",
    "model_rule_history",
    "model_rules",
    "model_classes",
    "model_terms",
    "subgroup_searches",
    "subgroup_history",
    "subgroups",
    "conditions",
    "coverage_points",
)
MACROS = ("recommend", "recommend_carts")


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


@cache
def load_in_background() -> threading.Thread:
    """Alembic takes as long to import as a small job does to run, so let the two overlap."""
    loading = threading.Thread(target=import_module, args=["ruleduck.store.dialect"])
    loading.start()
    return loading


def upgrade(session: Session, catalog: str) -> None:
    """Apply the missing revisions, inside the caller's transaction."""
    load_in_background().join()  # Two threads that import a package can each see half of it.
    from alembic import command
    from alembic.config import Config

    from ruleduck.store.dialect import SCHEMA, borrow

    schema = identifier(catalog, SCHEMA)
    session.run(f"CREATE SCHEMA IF NOT EXISTS {schema}")
    with borrow(session.connection, catalog) as connection:
        config = Config(attributes={"connection": connection, "version_table_schema": SCHEMA})
        location = str(files("ruleduck.migrations"))
        config.set_main_option("script_location", location.replace("%", "%%"))
        command.upgrade(config, "head")
    _replace_views(session, schema, BASIC_VIEWS)


def publish(session: Session, catalog: str) -> None:
    """Replace the other views, and the macros. This takes as long as a small job does."""
    schema = identifier(catalog, "ruleduck")
    _replace_views(session, schema, VIEWS)
    for macro in MACROS:
        step = f"views/{macro}"
        session.run(f"CREATE OR REPLACE MACRO {schema}.{render(step)}", step=step)


def _replace_views(session: Session, schema: str, views: tuple[str, ...]) -> None:
    for view in views:
        definition = render(f"views/{view}", n_best_rules=N_BEST_RULES)
        session.run(
            f"CREATE OR REPLACE VIEW {schema}.{view} AS\n{definition}", step=f"views/{view}"
        )

"""The servers that `.ci/postgres` and `.ci/mariadb` start."""

import os
import uuid

import pytest
import sqlalchemy as sa


@pytest.fixture
def postgres():
    """Runs set-up statements in a new database, and gives its URL."""
    yield from _database("RULEDUCK_TEST_POSTGRES")


@pytest.fixture
def mariadb():
    """Runs a set-up statement in a new database, and gives its URL."""
    yield from _database("RULEDUCK_TEST_MARIADB")


def _database(variable):
    if not (server := os.environ.get(variable)):
        pytest.skip(f"there is no server: {variable} is not set")
    url = sa.make_url(server).set(database=f"test_{uuid.uuid4().hex}")

    def execute(where, statements):
        engine = sa.create_engine(where, poolclass=sa.NullPool, isolation_level="AUTOCOMMIT")
        with engine.connect() as connection:
            connection.execution_options(no_parameters=True).exec_driver_sql(statements)
        return url.render_as_string(hide_password=False)

    execute(server, f"CREATE DATABASE {url.database}")
    yield lambda statements: execute(url, statements)
    execute(server, f"DROP DATABASE {url.database}")

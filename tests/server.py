"""The PostgreSQL server that `.ci/postgres` starts."""

import os
import uuid

import pytest
import sqlalchemy as sa


@pytest.fixture
def postgres():
    """Runs set-up statements in a new database, and gives its URL."""
    if not (server := os.environ.get("RULEDUCK_TEST_POSTGRES")):
        pytest.skip("there is no PostgreSQL server: RULEDUCK_TEST_POSTGRES is not set")
    url = sa.make_url(server).set(database=f"test_{uuid.uuid4().hex}")

    def execute(where, statements):
        engine = sa.create_engine(where, poolclass=sa.NullPool, isolation_level="AUTOCOMMIT")
        with engine.connect() as connection:
            connection.execution_options(no_parameters=True).exec_driver_sql(statements)
        return url.render_as_string(hide_password=False)

    execute(server, f"CREATE DATABASE {url.database}")
    yield lambda statements: execute(url, statements)
    execute(server, f"DROP DATABASE {url.database}")

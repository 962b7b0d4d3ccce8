from dataclasses import dataclass

import duckdb
import pytest
from shorthand import HARDWARE

from ruleduck.cli.main import main


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def shop(tmp_path):
    """The hardware shop, as the table `sales` in shop.duckdb."""
    lines = [(number, item) for number, basket in enumerate(HARDWARE, 1) for item in basket]
    with duckdb.connect(tmp_path / "shop.duckdb") as connection:
        connection.execute("CREATE TABLE sales (invoice INTEGER, sku VARCHAR)")
        connection.executemany("INSERT INTO sales VALUES (?, ?)", lines)
    return tmp_path / "shop.duckdb"


@pytest.fixture
def connection():
    with duckdb.connect() as connection:
        yield connection


@dataclass
class Outcome:
    code: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    """Runs the command line in this process."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Outcome(stop.value.code, *capsys.readouterr())

    return run


import ruleduck.store.model_schema  # noqa: E402, F401

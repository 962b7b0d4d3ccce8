"""The manual's dbt project builds. `.ci/dbt` runs this, since dbt needs its own environment."""

import os
import re
import subprocess
import sys
from pathlib import Path

import duckdb

PAGE = Path(__file__).parents[2] / "docs" / "guide" / "platforms.md"
FILE = re.compile(r'^```\w+ title="(.*?)"\n(.*?)^```', re.DOTALL | re.MULTILINE)
# dbt is to ask no server whether there is a newer version, and to report to none.
OFFLINE = {
    "DBT_SEND_ANONYMOUS_USAGE_STATS": "false",
    "DO_NOT_TRACK": "1",
    "DBT_VERSION_CHECK": "false",
}


def build():
    command = [Path(sys.executable).with_name("dbt"), "build", "--profiles-dir", "."]
    done = subprocess.run(command, env=os.environ | OFFLINE, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def rows(sql):
    with duckdb.connect("shop.duckdb") as connection:
        return connection.sql(sql).fetchall()


def test_python_models_mine_and_sql_models_read_the_views():
    Path("models").mkdir()
    for name, text in FILE.findall(PAGE.read_text()):
        Path(name).write_text(text)
    build()
    assert rows("FROM sure_rules") == [("{gin} => {tonic}", 1.0, 4 / 3)]
    assert rows("SELECT rule FROM pairs ORDER BY rule") == [
        ("{gin} => {tonic}",),
        ("{tonic} => {gin}",),
    ]

    sales = Path("models/sales.sql")
    sales.write_text(sales.read_text().replace("(4, 'tea')", "(3, 'gin')"))
    build()
    assert len(rows("FROM sure_rules")) == 2
    assert rows("SELECT n_baskets FROM ruleduck.runs ORDER BY run_id") == [(4,), (3,)]

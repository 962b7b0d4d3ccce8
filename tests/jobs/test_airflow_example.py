"""The command in the manual's DAG, with what Airflow 3 gives a template."""

import re
from datetime import date, datetime, timedelta
from pathlib import Path
from types import SimpleNamespace

import jinja2
import pytest

PAGE = Path(__file__).parents[2] / "docs" / "guide" / "nightly.md"


@pytest.mark.parametrize(
    ("logical_date", "expected"),
    [(datetime(2026, 3, 1, 2, 30), "2026-02-28"), (None, "2026-07-04")],
)
def test_the_day_is_known_in_a_backfill_and_in_a_run_triggered_by_hand(logical_date, expected):
    (template,) = re.findall(r'day_before = "(.*)"', PAGE.read_text())
    environment = jinja2.Environment(undefined=jinja2.StrictUndefined)
    environment.filters["ds"] = lambda moment: f"{moment:%Y-%m-%d}"
    day = environment.from_string(template).render(
        dag_run=SimpleNamespace(logical_date=logical_date, run_after=datetime(2026, 7, 5, 14)),
        macros=SimpleNamespace(ds_add=lambda day, n: date.fromisoformat(day) + timedelta(n)),
    )
    assert day == expected

"""Turns the templates in `sql/` into statements."""

from functools import cache
from typing import Any

import jinja2


def identifier(*parts: str) -> str:
    """Quote a name. Every table or column name that a user chose goes through here.

    >>> print(identifier("main", 'the "best" sales'))
    "main"."the ""best"" sales"
    """
    return ".".join('"' + part.replace('"', '""') + '"' for part in parts)


@cache
def _environment(dialect: str) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("ruleduck.sql", "."),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters["identifier"] = identifier
    environment.globals["spell"] = environment.get_template(f"spellings/{dialect}.sql").module
    return environment


def render(step: str, dialect: str = "duckdb", /, **variables: Any) -> str:
    """The SQL of one step, such as `covers/count`."""
    return _environment(dialect).get_template(f"{step}.sql").render(variables).strip()

"""Turns the templates in `sql/` into statements."""

from importlib.resources import files
from typing import Any

import minijinja


def identifier(*parts: str) -> str:
    """Quote a name. Every table or column name that a user chose goes through here.

    >>> print(identifier("main", 'the "best" sales'))
    "main"."the ""best"" sales"
    """
    return ".".join('"' + part.replace('"', '""') + '"' for part in parts)


def literal(value: object) -> str:
    """Quote a value, for SQL that is put together before it runs and so cannot have it bound.

    >>> print(literal("the baker's.csv"))
    'the baker''s.csv'
    """
    return "'" + str(value).replace("'", "''") + "'"


# MiniJinja rather than Jinja2, whose import and compilation take as long as a small job.
_environment = minijinja.Environment(
    loader=lambda name: files("ruleduck.sql").joinpath(name).read_text(encoding="utf-8"),
    filters={"identifier": identifier, "literal": literal},
    undefined_behavior="strict",
    trim_blocks=True,
    lstrip_blocks=True,
)


def render(step: str, /, **variables: Any) -> str:
    """Return the SQL of one step, such as `apriori/covers/count`."""
    return _environment.render_template(f"{step}.sql", **variables).strip()

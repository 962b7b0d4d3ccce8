"""Puts a user's `--query` and `--where` inside a SELECT that their server will take.

Inside a SELECT, nothing can be changed or dropped, and only the columns in use need be fetched.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import sqlalchemy as sa

from ruleduck.errors import InputError

MYSQL = ("mysql", "mariadb")


class _Token(NamedTuple):
    text: str
    """In upper case. Whatever is in brackets is one token, `(`."""
    start: int
    end: int


def rows_of_query(query: str, dialect: sa.Dialect) -> sa.Select[Any]:
    """All the rows of a query, which a condition may call `data`."""
    query = _one_statement(query, "--query", dialect)
    named: list[sa.CTE] = []
    if dialect.name == "mssql":  # It allows neither WITH nor a bare ORDER BY in a subquery.
        named, query = _without_with(query, dialect)
        query = _with_order_allowed(query, dialect)
    return everything_in(_text(query).columns().subquery("data")).add_cte(*named)


def everything_in(origin: sa.FromClause) -> sa.Select[Any]:
    return sa.select(sa.text("*")).select_from(origin)


def condition(where: str, dialect: sa.Dialect) -> sa.TextClause:
    return _text(f"({_one_statement(where, '--where', dialect)}\n)")


def column(name: str) -> sa.ColumnClause[Any]:
    """A column, by its name exactly as the server spells it."""
    return sa.column(sa.quoted_name(name, quote=True))


def _text(sql: str) -> sa.TextClause:
    # SQLAlchemy would take a colon for a parameter, and a last comment would hide what follows.
    return sa.text(sql.replace(":", r"\:") + "\n")


def _one_statement(sql: str, option: str, dialect: sa.Dialect) -> str:
    """The SQL without the semicolons around it. SQL Server's users write one before WITH."""
    tokens = list(_tokens(sql, dialect))
    places = [place for place, token in enumerate(tokens) if token.text != ";"]
    if not places or any(token.text == ";" for token in tokens[places[0] : places[-1]]):
        raise InputError(f"{option} must make one SELECT statement, and nothing else")
    before, after = tokens[: places[0]], tokens[places[-1] + 1 :]
    start = before[-1].end if before else 0
    end = after[0].start if after else len(sql)
    return sql[start:end]


def _without_with(query: str, dialect: sa.Dialect) -> tuple[list[sa.CTE], str]:
    """The queries that a leading WITH names, and the SELECT after them."""
    tokens = list(_outermost(query, dialect))
    if tokens[0].text != "WITH":
        return [], query
    named = []
    before_name = tokens[0]
    for before, token, after in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if (before.text, token.text) != ("AS", "("):
            continue
        # The name is passed on as it was written, with any brackets and list of columns.
        name = sa.quoted_name(query[before_name.end : before.start].lstrip(), quote=False)
        named.append(_text(query[token.start + 1 : token.end - 1]).columns().cte(name))
        if after.text != ",":
            return named, query[after.start :]
        before_name = after
    return [], query


def _with_order_allowed(query: str, dialect: sa.Dialect) -> str:
    words = [token.text for token in _outermost(query, dialect)]
    if "ORDER" in words and not {"TOP", "OFFSET"} & set(words):
        return f"{query}\nOFFSET 0 ROWS"
    return query


def _outermost(sql: str, dialect: sa.Dialect) -> Iterator[_Token]:
    opened = []
    for token in _tokens(sql, dialect):
        if token.text == "(":
            opened.append(token)
        elif token.text == ")" and opened:
            whole = opened.pop()._replace(end=token.end)
            if not opened:
                yield whole
        elif not opened:
            yield token
    yield from opened[:1]  # It is never closed, as the server will say.


def _tokens(sql: str, dialect: sa.Dialect) -> Iterator[_Token]:
    """The words, signs and quoted texts of some SQL, without its comments."""
    is_mysql = dialect.name in MYSQL
    comments = [r"/\*.*?\*/", r"(?:--\s|#)[^\n]*" if is_mysql else r"--[^\n]*"]
    escaped = r"'(?:[^'\\]|\\.)*'"
    quoted = [rf"[eE]{escaped}", r"(?P<tag>\$\w*\$).*?(?P=tag)", "`[^`]*`"]
    if _escapes_with_backslash(dialect):
        quoted += [escaped, r'"(?:[^"\\]|\\.)*"'] if is_mysql else [escaped]
    if dialect.name in ("mssql", "sqlite"):
        quoted.append(r"\[(?:[^\]]|\]\])*\]")
    quoted += ["'[^']*'", '"[^"]*"']
    pattern = rf"(?s)(?P<comment>{'|'.join(comments)})|{'|'.join(quoted)}|\w[\w$]*|\S"
    for match in re.finditer(pattern, sql):
        if match["comment"] is None:
            yield _Token(match[0].upper(), *match.span())


def _escapes_with_backslash(dialect: sa.Dialect) -> bool:
    """On MySQL and PostgreSQL it is a setting, which SQLAlchemy has asked about."""
    written = sa.literal("\\").compile(dialect=dialect, compile_kwargs={"literal_binds": True})
    return "\\\\" in str(written)

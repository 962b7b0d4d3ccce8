"""Asks DuckDB's parser what a user's SQL does with the columns that it names."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import duckdb

from ruleduck.db.session import Session
from ruleduck.db.templates import render

Node = dict[str, Any]

# The tokenizer says only where a token starts. This finds where a name ends.
NAME = re.compile(r'"(?P<quoted>(?:[^"]|"")*)"|(?P<plain>(?:[\w$]|[^\x00-\x7f])+)')
NAME_TOKENS = (duckdb.token_type.identifier, duckdb.token_type.keyword)


def named_columns(sql: str, columns: Iterable[str]) -> list[str]:
    """The columns that some SQL names. A word in a string or a comment is no name.

    >>> named_columns('''"Unit Price" > 1 AND day != 'sku' -- qty''', ["sku", "qty", "unit price"])
    ['unit price']
    """
    encoded, names = sql.encode(), set()
    tokens = duckdb.tokenize(sql)
    ends = [start for start, _ in tokens[1:]] + [len(encoded)]
    for (start, kind), end in zip(tokens, ends, strict=False):
        if kind in NAME_TOKENS and (match := NAME.match(encoded[start:end].decode())):
            name = match["plain"] or match["quoted"].replace('""', '"')
            names.add(name.lower())
    return [column for column in columns if column.lower() in names]


@dataclass
class Uses:
    """What some SQL does with its columns, whose names are in lower case here."""

    is_parsed: bool = True
    """DuckDB gives no tree for a PIVOT that finds its own columns, so little is known of one."""
    has_wildcard: bool = False
    """Whether it may read columns without naming them, as `*`, `COLUMNS` and `#1` do."""
    as_text: set[str] = field(default_factory=set)
    """The columns that it gives to LIKE, or to another function that takes only text."""
    compared_with: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """For each column, the values in quotes that it is compared with."""


def uses(session: Session, query: str | None, condition: str | None) -> Uses:
    """What a query and a condition, either of which may be absent, do with their columns."""
    statements = [query] if query else []
    if condition:
        statements.append(f"SELECT 1 WHERE (\n{condition}\n)")
    found = Uses()
    for statement in statements:
        tree = json.loads(session.value("SELECT json_serialize_sql($sql)", sql=statement))
        if tree["error"]:
            found.is_parsed = False
        for node in _nodes(tree):
            if node.get("class") in ("STAR", "POSITIONAL_REFERENCE"):
                found.has_wildcard = True
            found.as_text.update(_text_arguments(session, node))
            for one, other in _compared(node):
                if (column := _column(one)) and (text := _quoted_text(other)) is not None:
                    found.compared_with[column].add(text)
    return found


def _nodes(tree: object) -> Iterator[Node]:
    """Every node of a parse tree, at any depth."""
    if isinstance(tree, dict):
        yield tree
        tree = list(tree.values())
    if isinstance(tree, list):
        for branch in tree:
            yield from _nodes(branch)


def _column(node: Node) -> str | None:
    if node["class"] != "COLUMN_REF":
        return None
    return str(node["column_names"][-1]).lower()


def _quoted_text(node: Node) -> str | None:
    if node["class"] == "CAST":  # As in DATE '2026-01-01'.
        return _quoted_text(node["child"])
    if node["class"] == "CONSTANT" and node["literal"]["kind"] == "STRING":
        return str(node["literal"]["text"])
    return None


def _compared(node: Node) -> list[tuple[Node, Node]]:
    """The pairs of expressions that a node compares, with the possible column first."""
    if node.get("class") == "COMPARISON":
        return [(node["left"], node["right"]), (node["right"], node["left"])]
    if node.get("class") == "BETWEEN":
        return [(node["input"], node["lower"]), (node["input"], node["upper"])]
    if node.get("type") in ("COMPARE_IN", "COMPARE_NOT_IN"):
        tested, *choices = node["children"]
        return [(tested, choice) for choice in choices]
    return []


def _text_arguments(session: Session, node: Node) -> Iterator[str]:
    """The columns that a node puts where neither a number nor a time may go."""
    if node.get("type") in ("ARRAY_SLICE", "ARRAY_EXTRACT"):  # As in sku[1:2].
        if column := _column(node["children"][0]):
            yield column
    elif node.get("class") == "FUNCTION":
        for place, argument in enumerate(node["arguments"], 1):
            column = _column(argument["expression"])
            if column and _takes_only_text(session, node["function_name"], place):
                yield column


def _takes_only_text(session: Session, function: str, place: int) -> bool:
    if (function, place) == ("split_part", 1):  # It is a macro, so DuckDB lists no types for it.
        return True
    return bool(session.value(render("sources/takes_text"), function=function, place=place))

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
        statements.append(_as_statement(condition))
    found = Uses()
    for statement in statements:
        tree = _parsed(session, statement)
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


def part_about(session: Session, condition: str, columns: Iterable[str]) -> str | None:
    """The terms of a condition that every row must meet, and that these columns alone decide.

    >>> from ruleduck.db.session import new_database
    >>> session = Session(new_database())
    >>> part_about(session, "shop > 3 AND qty > 0 AND (shop = 7 OR qty = 1)", ["Shop"])
    '(shop > 3)'
    """
    tree = _parsed(session, _as_statement(condition))
    if tree["error"] or len(tree["statements"]) != 1:
        return None
    select = tree["statements"][0]["node"]
    if not (whole := select.get("where_clause")):
        return None
    if any(node.get("class") == "SUBQUERY" for node in _nodes(whole)):
        return None  # It may look at the very rows that the other terms rule out.
    terms = whole["children"] if whole["type"] == "CONJUNCTION_AND" else [whole]
    allowed = set(map(str.lower, columns))
    decided = [term for term in terms if _is_decided_by(session, term, allowed)]
    if not decided:
        return None
    select["where_clause"] = decided[0] if len(decided) == 1 else {**whole, "children": decided}
    sql: str = session.value("SELECT json_deserialize_sql($tree)", tree=json.dumps(tree))
    return sql.partition(" WHERE ")[2]


def _as_statement(condition: str) -> str:
    return f"SELECT 1 WHERE (\n{condition}\n)"


def _parsed(session: Session, statement: str) -> Node:
    """Return DuckDB's parse tree, whose `error` says whether it could make none."""
    tree: Node = json.loads(session.value("SELECT json_serialize_sql($sql)", sql=statement))
    return tree


def _is_decided_by(session: Session, term: Node, columns: set[str]) -> bool:
    nodes = [node for node in _nodes(term) if "class" in node]
    if any(node["class"] in ("STAR", "POSITIONAL_REFERENCE") for node in nodes):
        return False
    # A name of several parts may be a field of another column.
    names = {".".join(each["column_names"]).lower() for each in nodes if _column(each)}
    if not names or not names <= columns:
        return False
    functions = [node["function_name"] for node in nodes if node["class"] == "FUNCTION"]
    return not (functions and session.value(render("sources/is_volatile"), functions=functions))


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

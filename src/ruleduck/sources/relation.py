"""Rows that DuckDB can select from, wherever they came from."""

from dataclasses import dataclass, replace

import duckdb

from ruleduck.errors import InputError
from ruleduck.session import Session, blaming


@dataclass(frozen=True)
class Relation:
    session: Session
    name: str
    """What messages call it."""
    sql: str
    """What follows FROM."""
    is_stored: bool = False
    """Whether it is cheap to scan again, and sure to give the same rows."""
    table: str | None = None
    """The value of `--table` that selects it."""

    @classmethod
    def of_query(cls, session: Session, query: str, option: str = "--query") -> "Relation":
        """The user's own SQL, once it is known to be one statement that only reads."""
        with blaming(f"cannot read {option}"):
            statements = session.connection.extract_statements(query)
            if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
                raise InputError(f"{option} must make one SELECT statement, and nothing else")
        relation = cls(session, option, f"(\n{_before_semicolon(query)}\n)")
        relation.columns()
        return replace(relation, name="the query")

    def where(self, condition: str | None) -> "Relation":
        if condition is None:
            return self
        query = f"SELECT * FROM {self.sql} WHERE (\n{condition}\n)"
        return replace(Relation.of_query(self.session, query, "--where"), name=self.name)

    def columns(self) -> dict[str, str]:
        """Each column's type, by name."""
        # Describing a query, unlike running it, leaves a caller's transaction open if it fails.
        with blaming(f"cannot read {self.name}"):
            described = self.session.connection.sql(f"SELECT * FROM {self.sql}")
            return dict(zip(described.columns, map(str, described.types), strict=True))


def _before_semicolon(statement: str) -> str:
    encoded = statement.encode()
    ends = (at for at, _ in duckdb.tokenize(statement) if encoded[at : at + 1] == b";")
    return encoded[: next(ends, None)].decode()

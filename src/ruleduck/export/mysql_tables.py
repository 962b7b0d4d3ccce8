"""What a new table needs on MySQL and MariaDB, whatever the server's settings."""

from typing import Any

import sqlalchemy as sa

# A database's own character set may be latin1, which lacks most of the world's letters.
TABLE_OPTIONS: dict[str, Any] = {"mysql_charset": "utf8mb4", "mariadb_charset": "utf8mb4"}
HIDDEN_KEY = "ruleduck_key"


class _HiddenSerial(sa.types.UserDefinedType[int]):
    cache_ok = True

    def get_col_spec(self, **_: Any) -> str:
        return "BIGINT AUTO_INCREMENT INVISIBLE"


def with_hidden_key(table: sa.Table, dialect: sa.Dialect) -> sa.Table:
    """Return the table as it is to be made. Hosted servers often refuse one with no primary key.

    No columns of ours can be the key, as a segment may be NULL or long. `SELECT *` omits this one.
    """
    first_to_hide = (10, 3, 3) if getattr(dialect, "is_mariadb", False) else (8, 0, 23)
    is_mysql = dialect.name in ("mysql", "mariadb")
    if not is_mysql or (dialect.server_version_info or ()) < first_to_hide:
        return table
    keyed = table.to_metadata(sa.MetaData())
    keyed.append_column(sa.Column(HIDDEN_KEY, _HiddenSerial, primary_key=True, autoincrement=False))
    return keyed

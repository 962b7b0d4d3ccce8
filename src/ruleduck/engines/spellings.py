"""Says what engines spell differently. The counting steps are otherwise the same SQL.

Templates call these as `spell.name(...)`. The few clauses that only share out work among machines
stand under `{% if spell.is_distributed %}`.
"""

from types import SimpleNamespace

DUCKDB = {
    "explode": "unnest({0})",
    # Positions count from 1, or from -1 at the end.
    "at": "{0}[{1}]",
    "list": "[{0}]",
    # The value {1}, which is below {0}. The planner loses that bound through unnest.
    "below": "CAST({1} AS UINTEGER) % {0}",
    # An integer in a type whose sums cannot overflow.
    "summable": "{0}",
    # A table, dealt out by a column. Two of these are joined where they lie, if one is `hashed`.
    "dealt": "{0}",
    "hashed": "{0}",
    "without": "EXCLUDE ({0})",
    "inlined": "NOT MATERIALIZED",
    "local_time": "TIMESTAMP {0}",
    "zoned_time": "TIMESTAMPTZ {0}",
    "day_in_zone": "CAST(timezone({1}, {0}) AS DATE)",
    "local_seconds": "epoch({0})",
    "zoned_seconds": "epoch({0})",
    # The columns' hashes are combined weakly, so they are hashed again.
    "row_hash": "hash(hash(*COLUMNS(*)))",
}

SPARK = {
    "explode": "explode({0})",
    "at": "try_element_at({0}, {1})",
    "list": "array({0})",
    "below": "{1}",
    "summable": "CAST({0} AS DECIMAL(28, 0))",
    "dealt": "(SELECT /*+ REPARTITION({1}) */ * FROM {0})",
    "hashed": "(SELECT /*+ SHUFFLE_HASH(hashed) */ * FROM {0} AS hashed)",
    "without": "EXCEPT ({0})",
    "inlined": "",
    "local_time": "TIMESTAMP_NTZ {0}",
    "zoned_time": "TIMESTAMP_LTZ {0}",
    # A cast would use the session's time zone.
    "day_in_zone": (
        "date_from_unix_date("
        "CAST(floor(unix_seconds(from_utc_timestamp({0}, {1})) / 86400) AS INTEGER))"
    ),
    "local_seconds": (
        "timestampdiff(SECOND, TIMESTAMP_NTZ '1970-01-01', CAST({0} AS TIMESTAMP_NTZ))"
    ),
    "zoned_seconds": "unix_seconds({0})",
    # By itself, xxhash64 cannot tell which of two columns is NULL.
    "row_hash": "CAST(xxhash64(to_json(struct(*))) AS DECIMAL(38, 0))",
}


def _spell(patterns: dict[str, str], is_distributed: bool) -> SimpleNamespace:
    functions = {name: pattern.format for name, pattern in patterns.items()}
    return SimpleNamespace(**functions, is_distributed=is_distributed)


ON_DUCKDB = _spell(DUCKDB, is_distributed=False)
ON_SPARK = _spell(SPARK, is_distributed=True)

"""Where a run works and is kept: stores, engines, memory and threads."""

import re
from decimal import Decimal

DEFAULT_STORE = "results.duckdb"
DEFAULT_JOB = "default"
CATALOG = "catalog://"
MASTER_HELP = "Where Spark runs, such as yarn or sc://host.  [default: this machine]"
LOCK_TIMEOUT = 30
MOST_THREADS = 1024
LEAST_MEMORY = 100 * 10**6


def in_bytes(size: str) -> int:
    """
    >>> in_bytes("2GB"), in_bytes("1.5 MiB")
    (2000000000, 1572864)
    """
    match = re.fullmatch(r"(\d{1,6}(?:\.\d+)?) *([KMGT])(I?)B?", size.strip().upper())
    if not match:
        raise ValueError("it must be a size with a unit, such as 2GB or 512MiB")
    amount, prefix, binary = match.groups()
    return int(Decimal(amount) * (1024 if binary else 1000) ** ("KMGT".index(prefix) + 1))


def memory_size(value: object) -> str:
    if in_bytes(str(value)) < LEAST_MEMORY:
        raise ValueError(f"it must be {LEAST_MEMORY // 10**6}MB or more")
    return str(value)

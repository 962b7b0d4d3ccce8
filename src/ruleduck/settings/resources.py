"""The defaults and limits of stores, memory and threads, and the parser of memory sizes."""

import re
from decimal import Decimal

DEFAULT_STORE = "results.duckdb"
DEFAULT_JOB = "default"
CATALOG = "catalog://"
MASTER_HELP = "Where Spark runs, such as yarn or sc://host.  [default: this machine]"
LOCK_TIMEOUT = 30
MOST_THREADS = 1024
LEAST_MEMORY = 100 * 10**6
POWER_OF_PREFIX = {"K": 1, "M": 2, "G": 3, "T": 4}


def in_bytes(size: str) -> int:
    """Count the bytes of a size with a unit.

    >>> in_bytes("2GB"), in_bytes("1.5 MiB")
    (2000000000, 1572864)
    """
    match = re.fullmatch(r"(\d{1,6}(?:\.\d+)?) *([KMGT])(I?)B?", size.strip().upper())
    if not match:
        raise ValueError("it must be a size with a unit, such as 2GB or 512MiB")
    amount, prefix, binary = match.groups()
    base = 1024 if binary else 1000
    return int(Decimal(amount) * base ** POWER_OF_PREFIX[prefix])


def memory_size(value: object) -> str:
    if in_bytes(str(value)) < LEAST_MEMORY:
        raise ValueError(f"it must be {LEAST_MEMORY // 10**6}MB or more")
    return str(value)

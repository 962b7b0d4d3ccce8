"""Finds the type that can hold the values of two others."""

import re

WHOLE_TYPES = ("TINYINT", "SMALLINT", "INTEGER", "BIGINT")
# Along each of these, a value can take a later type and stay what it was.
LADDERS = (
    (*WHOLE_TYPES, "DOUBLE"),
    (*WHOLE_TYPES, "VARCHAR"),
    (*WHOLE_TYPES, "DECIMAL"),
    ("FLOAT", "DOUBLE"),
    ("DATE", "TIMESTAMP"),
)
# The exception: a whole number beyond this may change by becoming a DOUBLE.
LARGEST_EXACT_DOUBLE = 2**53


def wider_type(one: str, other: str) -> str | None:
    """Return the type that two different types both widen to, if there is one.

    >>> wider_type("INTEGER", "DOUBLE"), wider_type("DECIMAL(9,2)", "DECIMAL(5,3)")
    ('DOUBLE', 'DECIMAL(38,3)')
    >>> print(wider_type("DOUBLE", "VARCHAR"))
    None
    """
    kinds = {type_name.partition("(")[0] for type_name in (one, other)}
    ladder = next((ladder for ladder in LADDERS if kinds <= set(ladder)), None)
    if ladder is None:
        return None
    kind = max(kinds, key=ladder.index)
    if kind == "DECIMAL":
        scales = re.findall(r",\s*(\d+)\)", one + other)
        return f"DECIMAL(38,{max(map(int, scales))})"
    return kind

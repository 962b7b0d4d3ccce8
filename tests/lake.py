"""A small shop's sales, and ways to lay them out as a lake would."""

from datetime import date
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

# Order 4 begins on 1 March and goes on in June.
LINES = [
    (1, "tea", date(2026, 1, 1), "north"),
    (1, "bun", date(2026, 1, 1), "north"),
    (2, "jam", date(2026, 1, 1), "south"),
    (3, "tea", date(2026, 3, 1), "south"),
    (4, "egg", date(2026, 3, 1), "north"),
    (4, "ham", date(2026, 6, 1), "north"),
    (5, "tea", date(2026, 6, 1), "north"),
    (5, "jam", date(2026, 6, 1), "north"),
    (6, "bun", date(2026, 6, 2), "south"),
]
SALES = pa.table(list(zip(*LINES, strict=True)), ["order_id", "sku", "day", "shop"])
BASKETS = ["bun", "bun+tea", "egg+ham", "jam", "jam+tea", "tea"]
JUNE = {"time": "day", "window": "2d", "as_of": "2026-06-02"}
BASKETS_OF_JUNE = ["bun", "jam+tea"]


def partitioned(folder, suffix="parquet", rows=SALES):
    """A file for each day, in a folder that alone says which day it is."""
    for day in rows["day"].unique():
        part = rows.filter(pc.equal(rows["day"], day)).drop_columns("day")
        path = Path(folder, f"day={day}", f"part-0.{suffix}")
        path.parent.mkdir(parents=True)
        if suffix == "parquet":
            pq.write_table(part, path)
        else:
            part.to_pandas().to_csv(path, index=False)
    Path(folder, "_SUCCESS").touch()
    return Path(folder)


def spoil(path, column=None):
    """Make the pages of a Parquet file's column, or of all, unreadable. Its footer stays."""
    group = pq.read_metadata(path).row_group(0)
    content = bytearray(Path(path).read_bytes())
    for chunk in map(group.column, range(group.num_columns)):
        if column in (None, chunk.path_in_schema):
            start = chunk.dictionary_page_offset or chunk.data_page_offset
            size = chunk.total_compressed_size
            content[start : start + size] = b"\xff" * size
    Path(path).write_bytes(content)

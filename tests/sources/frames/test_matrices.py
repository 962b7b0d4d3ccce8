import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from shorthand import read

import ruleduck
from ruleduck.sources.frames import matrices

NAMES = [f"p{number:02}" for number in range(30)]
FLAGS = np.random.default_rng(0).random((40, 30)) < 0.06
BASKETS = sorted("+".join(np.array(NAMES)[row]) for row in FLAGS)


def frame(cells=FLAGS):
    return pd.DataFrame(cells, [0] * len(cells), NAMES, copy=False)


FRAMES = {
    "row by row": frame,
    "column by column": lambda: frame(np.asfortranarray(FLAGS)),
    "quantities": lambda: frame(FLAGS * 3),
    "blanks": lambda: frame(np.where(FLAGS, 0.5, np.nan)),
    "sparse": lambda: frame().astype(pd.SparseDtype(bool, False)),
    "sparse blanks": lambda: frame(np.where(FLAGS, 2, np.nan)).astype(pd.SparseDtype(float)),
    "sparse ones": lambda: frame().astype(pd.SparseDtype(bool, True)),
    "nullable": lambda: frame(np.where(FLAGS, 1, np.nan)).astype("Int64"),
    "several types": lambda: frame().astype({"p03": "uint8", "p04": "boolean", "p09": "str"}),
    "with a key": lambda: frame().assign(
        order_id=range(100, 140), note="rush", price=[np.nan] * 40
    ),
    "arrow": lambda: pa.table(
        {n: pa.array(c, mask=~c) for n, c in zip(NAMES, FLAGS.T, strict=True)}
    ),
    "polars": lambda: pl.DataFrame(FLAGS, NAMES, orient="row"),
}


@pytest.mark.parametrize("form", FRAMES)
def test_a_wide_frame_gives_its_baskets_however_it_is_stored(form):
    assert read(FRAMES[form]()) == BASKETS


@pytest.mark.parametrize(
    "options", [{"by": "shop", "basket": "till"}, {"ignore_column": ["p02..p20", "shop", "till"]}]
)
def test_numpy_finds_what_sql_does(options, monkeypatch):
    signs = np.random.default_rng(1).choice([-1, 1, 2], FLAGS.shape)
    source = frame(FLAGS * signs).assign(shop=[1, 2] * 20, till=np.arange(40) // 5)

    def found():
        run = ruleduck.mine(source, min_count=1, max_size=2, **options)
        itemsets = [(row["segment"], row["items"], row["count"]) for row in run.itemsets]
        return itemsets, run.n_baskets, run.notices

    fast = found()
    monkeypatch.setattr(matrices, "FEWEST_COLUMNS", 1000)
    assert fast == found()


def test_a_sparse_frame_is_never_made_dense(monkeypatch):
    source = FRAMES["sparse"]()
    monkeypatch.setattr(pd.arrays.SparseArray, "to_dense", None)
    monkeypatch.setattr(pd.arrays.SparseArray, "__array__", None)
    assert read(source) == BASKETS


def test_a_wide_frame_of_lines_is_no_matrix():
    assert read(frame().assign(order=1, sku=[7, 8] * 20)) == ["7+8"]


def test_a_column_of_totals_is_asked_about():
    with pytest.raises(ruleduck.InputError, match='"sum" may be no item'):
        read(frame().assign(sum=9))


@pytest.mark.parametrize("width", [5, 30])
def test_a_code_that_many_rows_lack_is_asked_about(width):
    source = frame().iloc[:, :width].assign(customer_id=[np.nan] * 20 + list(range(500, 520)))
    with pytest.raises(ruleduck.InputError, match='"customer_id" may be no item'):
        read(source)


def test_infinity_is_no_quantity():
    source = frame(np.where(FLAGS, np.inf, np.nan)).rename(columns=lambda name: f"item{name[1:]}")
    assert set(read(source)) == {"", "inf"}

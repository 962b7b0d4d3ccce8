"""How well and how fast rules are learnt: accuracy, speed and scale.

Run as a script, it times one job in this process.
"""

import json
import subprocess
import sys
import time
import warnings
from pathlib import Path
from statistics import mean, median

import numpy as np
import pyarrow as pa
import pyarrow.parquet
from miners import peak_megabytes
from timing import fresh_store, print_header, print_row, run_python

import ruleduck

CLASSIFICATION = (
    "mushroom", "tic-tac-toe", "vote", "breast-w", "car", "credit-g", "iris", "diabetes",
    "kr-vs-kp", "nursery", "adult",
)  # fmt: skip
REGRESSION = ("abalone", "auto-mpg")
BATCH_ROWS = 10**6


def _table(data: Path, name: str):
    import pandas

    (path,) = (data / "tabular").glob(f"{name}.*")
    if path.suffix == ".parquet":
        frame = pandas.read_parquet(path)
    else:
        frame = pandas.read_csv(path, keep_default_na=False, na_values=[""])
    return frame.iloc[:, :-1], frame.iloc[:, -1]


def _other_tables():
    from sklearn import datasets

    for name in ("wine", "breast_cancer", "digits"):
        yield name, getattr(datasets, f"load_{name}")(return_X_y=True)
    noisy = {"n_informative": 5, "flip_y": 0.2, "random_state": 0}
    yield "generated, 10% wrong labels", datasets.make_classification(3000, 20, **noisy)
    rare = {"n_informative": 4, "weights": [0.97], "random_state": 0}
    yield "generated, 3% positive", datasets.make_classification(5000, 20, **rare)


def print_accuracy(data: Path) -> None:
    from sklearn import datasets, model_selection, tree

    from ruleduck.sklearn import RuleListClassifier, RuleListRegressor, RuleSetClassifier

    warnings.filterwarnings("ignore", "The least populated class")  # Nursery has one of 2 rows.

    def measure(estimator, X, y) -> tuple[float, float]:
        """The accuracy or the RMSE, and the number of rules with the default."""
        is_class = hasattr(estimator, "predict_proba")
        splitter = model_selection.StratifiedKFold if is_class else model_selection.KFold
        found = model_selection.cross_validate(
            estimator,
            X,
            y,
            cv=splitter(10, shuffle=True, random_state=0),
            scoring="accuracy" if is_class else "neg_mean_squared_error",
            return_estimator=True,
            error_score="raise",
        )
        sizes = [
            len(e.rules_) if hasattr(e, "rules_") else e.get_n_leaves() for e in found["estimator"]
        ]
        score = found["test_score"].mean()
        return 100 * score if is_class else (-score) ** 0.5, mean(map(float, sizes))

    def report(name: str, estimators, X, y, digits: int = 1) -> list[tuple[float, float]]:
        results = [measure(estimator, X, y) for estimator in estimators]
        print_row([name, *(f"{score:.{digits}f} / {size:.0f}" for score, size in results)])
        return results

    classifiers = [RuleListClassifier(), RuleSetClassifier()]
    print_header("accuracy % / rules", "list", "set")
    rows = [report(name, classifiers, *_table(data, name)) for name in CLASSIFICATION]
    columns = (list(zip(*column, strict=True)) for column in zip(*rows, strict=True))
    print_row(
        ["mean / total", *(f"{mean(scores):.2f} / {sum(sizes):.0f}" for scores, sizes in columns)]
    )

    print_header("accuracy % / rules", "list", "set", "tree")
    leafy = tree.DecisionTreeClassifier(max_leaf_nodes=32, random_state=0)
    for name, table in _other_tables():
        report(name, [*classifiers, leafy], *table)

    print_header("RMSE / rules", "list", "with `--no-trend`")
    tables = {name: _table(data, name) for name in REGRESSION}
    tables["diabetes (scikit-learn)"] = datasets.load_diabetes(return_X_y=True)
    for name, table in tables.items():
        report(name, [RuleListRegressor(), RuleListRegressor(no_trend=True)], *table, digits=2)


def _grown(data: Path, work: Path, n_rows: int | None) -> Path:
    """Adult 30 times, or else so many rows that hardly repeat: each with three cells of others."""
    path = work / f"adult-{n_rows or 'x30'}.parquet"
    if path.exists():
        return path
    adult = pyarrow.parquet.read_table(data / "tabular" / "adult.parquet")
    draw = np.random.default_rng(0)

    def mixed() -> pa.Table:
        rows = adult.take(draw.integers(len(adult), size=BATCH_ROWS))
        for name in ("age", "fnlwgt", "hours-per-week"):
            cells = rows[name].take(draw.permutation(BATCH_ROWS))
            rows = rows.set_column(rows.column_names.index(name), name, cells)
        return rows

    batches = (mixed() for _ in range(n_rows // BATCH_ROWS)) if n_rows else [adult] * 30
    with pyarrow.parquet.ParquetWriter(path, adult.schema) as writer:
        for batch in batches:
            writer.write_table(batch, row_group_size=122_880)
    return path


def _ours(command: str, source: Path, work: Path, **options: object) -> dict[str, float]:
    options = {"target": "income", "store": str(fresh_store(work))} | options
    return json.loads(run_python(__file__, command, source, json.dumps(options))[1])


def _theirs(peer: str, source: Path) -> dict[str, float]:
    script = Path(__file__).with_name("learning_peers.py")
    command = ["uv", "run", "--quiet", "--script", script, peer, source]
    printed = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    return json.loads(printed.splitlines()[-1])


def print_learning_speed(data: Path, work: Path, repeats: int) -> None:
    adult, exact = data / "tabular" / "adult.parquet", {"search": "exact"}
    jobs = {
        "a list on adult": ("learn", "wittgenstein", adult, {}),
        "subgroups on adult × 30": ("subgroups", "pysubgroup", _grown(data, work, None), exact),
        "subgroups on a million mixed rows": (
            "subgroups", "pysubgroup", _grown(data, work, 10**6), exact,
        ),
    }  # fmt: skip
    print_header("seconds", "ruleduck", "peer", "its search alone", "speed-up", "over that search")
    for name, (command, peer, source, options) in jobs.items():
        ours = median(_ours(command, source, work, **options)["seconds"] for _ in range(repeats))
        theirs = _theirs(peer, source).values()
        ratios = (f"{each / ours:.1f}×" for each in theirs)
        print_row([name, f"{ours:.2f}", *(f"{each:.2f}" for each in theirs), *ratios])


def print_learning_scale(data: Path, work: Path) -> None:
    source = _grown(data, work, 10**7)
    print_header("ten million mixed rows, `--memory-limit 2GB`", "seconds", "peak MB")
    for name, command, options in (
        ("a list", "learn", {}),
        ("a set", "learn", {"model": "set"}),
        ("a regression", "learn", {"target": "education-num", "ignore_column": "education"}),
        ("exact subgroups", "subgroups", {"search": "exact"}),
    ):
        found = _ours(command, source, work, memory_limit="2GB", **options)
        print_row([name, f"{found['seconds']:.1f}", f"{found['megabytes']:,.0f}"])


if __name__ == "__main__":
    job = getattr(ruleduck, sys.argv[1])
    started = time.perf_counter()
    job(sys.argv[2], **json.loads(sys.argv[3]))
    print(json.dumps({"seconds": time.perf_counter() - started, "megabytes": peak_megabytes()}))

"""ruleduck beside MLlib's FPGrowth in one Spark session, and what each of its steps costs."""

import os
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from threading import Timer
from unittest.mock import patch

import duckdb
from peers import CHECKSUM, OURS
from py4j.protocol import Py4JJavaError
from pyspark.ml.fpm import FPGrowth
from pyspark.sql import SparkSession
from pyspark.sql import functions as f
from timing import fresh_store, print_header, print_row
from workloads import Workload, prepare

import ruleduck
from ruleduck.engines.spark.engine import SparkEngine
from ruleduck.engines.spark.sessions import open_session

THEIRS = """
    FROM read_parquet($files)
    SELECT list_sort(antecedent) AS antecedent, consequent[1] AS consequent,
        round(support * $n_baskets)::BIGINT AS count
"""
# Both miners warm Java up first, on a small part of this.
WARM_UP = Workload("retail-3M", "retail_3m", "0.001", "0.5")


def as_parquet(table: str, data: Path, work: Path, share: float = 1) -> Path:
    """The first baskets of a table, or all of them."""
    path = work / f"{table}-{share:g}.parquet"
    if not path.exists():
        with duckdb.connect(prepare(table, data, work), read_only=True) as connection:
            rows = f"FROM sales WHERE basket <= {share} * (SELECT max(basket) FROM sales)"
            connection.sql(rows).write_parquet(str(path))
    return path


def with_ruleduck(source: Path, workload: Workload, store: Path, **options: str) -> ruleduck.Run:
    return ruleduck.mine(
        source,
        engine="spark",
        min_support=workload.support,
        min_confidence=workload.confidence,
        max_consequent=1,
        store=store,
        **options,
    )


def with_mllib(spark: SparkSession, source: Path, workload: Workload, rules: Path) -> None:
    """Itemsets are read twice, so they are cached. FPGrowth caches the baskets by itself."""
    lines = spark.read.parquet(str(source))
    baskets = lines.groupBy("basket").agg(f.collect_set("item").alias("items")).select("items")
    miner = FPGrowth(minSupport=float(workload.support), minConfidence=float(workload.confidence))
    model = miner.fit(baskets)
    model.freqItemsets.cache()
    model.associationRules.write.parquet(str(rules), mode="overwrite")
    spark.catalog.clearCache()


def timed(spark: SparkSession, job: Callable[[], object]) -> tuple[float, float]:
    """Seconds on the clock, and on the processors in Java and Python together."""

    def now() -> tuple[float, float]:
        stat = Path(f"/proc/{spark.sparkContext._gateway.proc.pid}/stat").read_text()
        ticks = sum(map(int, stat.rpartition(")")[2].split()[11:15]))
        return time.perf_counter(), time.process_time() + ticks / os.sysconf("SC_CLK_TCK")

    before = now()
    job()
    clock, processor = now()
    return clock - before[0], processor - before[1]


@contextmanager
def metering(spark: SparkSession, scratch: Path) -> Iterator[dict[str, Counter[str]]]:
    """The seconds of each step, and the bytes that it shuffles and keeps."""
    steps: dict[str, Counter[str]] = defaultdict(Counter)
    context = spark.sparkContext._jsc.sc()

    def readings() -> Counter[str]:
        context.listenerBus().waitUntilEmpty()
        return Counter(
            seconds=time.perf_counter(),
            shuffled=context.statusStore().executorSummary("driver").totalShuffleWrite(),
            kept=sum(path.stat().st_size for path in scratch.rglob("*.parquet")),
        )

    def metered(method: Callable[..., object]) -> Callable[..., object]:
        def run(*arguments: object, **inputs: object) -> object:
            before = readings()
            rows = method(*arguments, **inputs)
            steps[str(arguments[-1])] += readings() - before
            return rows

        return run

    with patch.multiple(
        SparkEngine, fetch=metered(SparkEngine.fetch), keep=metered(SparkEngine.keep)
    ):
        yield steps


def print_steps(spark: SparkSession, source: Path, workload: Workload, work: Path) -> None:
    scratch = work.absolute() / "scratch"
    with metering(spark, scratch) as steps:
        run = with_ruleduck(source, workload, fresh_store(work), scratch=f"file:{scratch}")
    steps["all"] = sum(steps.values(), Counter())
    title = f"{workload.name}: {run.n_rows:,} lines of {source.stat().st_size / run.n_rows:.2f} B"
    print_header(title, "seconds", "shuffled, B a line", "kept, B a line")
    for step, used in steps.items():
        sizes = (f"{used[name] / run.n_rows:.2f}" for name in ("shuffled", "kept"))
        print_row([step, f"{used['seconds']:.1f}", *sizes])


def finishes(spark: SparkSession, job: Callable[[], object], seconds: float) -> bool:
    """Run a job, and stop it if it takes longer."""
    timer = Timer(seconds, spark.sparkContext.cancelAllJobs)
    timer.start()
    try:
        job()
    except Py4JJavaError as error:
        if "cancelled" not in str(error):
            raise
        spark.catalog.clearCache()
        return False
    finally:
        timer.cancel()
    return True


def race(
    spark: SparkSession, source: Path, workload: Workload, work: Path, patience: float
) -> None:
    store, rules, finished = fresh_store(work), work / "rules", []
    ours = timed(spark, partial(with_ruleduck, source, workload, store))
    rival = partial(with_mllib, spark, source, workload, rules)
    theirs = timed(spark, lambda: finished.append(finishes(spark, rival, patience * ours[0])))
    run = ruleduck.open_store(store).run()
    if all(finished):
        values = {"files": f"{rules}/*.parquet", "n_baskets": run.n_baskets}
        with duckdb.connect(store, read_only=True) as connection:
            found = connection.execute(CHECKSUM.format(OURS)).fetchall()
            if found != connection.execute(CHECKSUM.format(THEIRS), values).fetchall():
                sys.exit(f"the rules differ on {workload.name}")
    cells, over = [workload.name, f"{run.n_rules:,}"], "" if all(finished) else "> "
    for mine, other in zip(ours, theirs, strict=True):
        cells += [f"{mine:.0f}", f"{over}{other:.0f}", f"{over}{other / mine:.1f}×"]
    print_row([*cells, f"{os.getloadavg()[0]:.1f}"])


def print_spark(
    raced: Sequence[Workload],
    metered: Sequence[Workload],
    data: Path,
    work: Path,
    patience: float,
    heap: str,
) -> None:
    with open_session(None, memory_limit=heap) as (spark, _):
        # As anyone would on one machine: Spark's 200 would slow MLlib down.
        spark.conf.set("spark.sql.shuffle.partitions", 4 * spark.sparkContext.defaultParallelism)
        warm_up = as_parquet(WARM_UP.table, data, work, 0.02), WARM_UP
        with_ruleduck(*warm_up, fresh_store(work))
        if raced:
            with_mllib(spark, *warm_up, work / "rules")
            timings = ("ruleduck", "MLlib", "speed-up")
            print_header(
                "seconds", "rules", *timings, *(f"{n}, processor" for n in timings), "load"
            )
        for workload in raced:
            race(spark, as_parquet(workload.table, data, work), workload, work, patience)
        for workload in metered:
            print_steps(spark, as_parquet(workload.table, data, work), workload, work)

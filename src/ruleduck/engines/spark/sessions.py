"""Finds the caller's Spark session, or starts one. Nothing imports Spark before this is called."""

import os
import re
import shutil
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

from ruleduck.errors import InputError, LimitError, StepError, quoted
from ruleduck.privacy.passwords import without_password
from ruleduck.settings.resources import in_bytes

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, SparkSession

# Spark's own 1 GiB is meant for a driver that leaves the work to others.
LOCAL_MEMORY = "4GiB"
QUIET = {"spark.log.level": "OFF", "spark.ui.showConsoleProgress": "false"}
# These print each error as JSON, and then it is raised anyway.
ERROR_LOGGERS = ("SQLQueryContextLogger", "DataFrameQueryContextLogger")
# Spark's ports have no password, and a run on one machine has no use for the network.
UNREACHABLE = {
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.host": "127.0.0.1",
    "spark.ui.enabled": "false",
}


@contextmanager
def open_session(
    master: str | None, threads: int | None = None, memory_limit: str | None = None
) -> Iterator[tuple["SparkSession", bool]]:
    """Give a session, and whether it was started for this block and so ends with it."""
    if find_spec("pyspark") is None:
        raise InputError('Spark is not installed; run: pip install "ruleduck[spark]"')
    from pyspark.errors import PySparkRuntimeError
    from pyspark.sql import SparkSession

    if master is None or not master.startswith("sc://"):
        try:
            active = SparkSession.active()
        except PySparkRuntimeError:
            pass
        else:
            check_master(active, master)
            yield active, False
            return
    master = master or os.environ.get("SPARK_REMOTE") or f"local[{threads or '*'}]"
    warehouse = Path("spark-warehouse").absolute()
    had_warehouse = warehouse.exists()
    on_interrupt = signal.getsignal(signal.SIGINT)
    spark = _start(master, memory_limit)
    try:
        yield spark, True
    finally:
        spark.stop()
        if signal.getsignal(signal.SIGINT) != on_interrupt:  # Spark's would now fail.
            signal.signal(signal.SIGINT, on_interrupt)
        if not had_warehouse:
            with suppress(OSError):  # Spark makes it unasked. It stays if anything is in it.
                warehouse.rmdir()


def check_master(spark: "SparkSession", master: str | None) -> None:
    """Refuse a `--master` that is not that of the session which is already running."""
    actual = master_of(spark)
    if master not in (None, actual):
        raise InputError(
            f"--master is {quoted(without_password(str(master)))}, but this program has a Spark "
            f"session on {quoted(actual)}; leave --master out to use it"
        )


def master_of(spark: "SparkSession") -> str:
    return setting(spark, "spark.master") or "another machine"


def setting(spark: "SparkSession", name: str) -> str | None:
    """Return one of Spark's settings, or None if it has no value or the platform hides it."""
    with suppress(*_spark_errors()):
        value: str | None = spark.conf.get(name, None)
        return value
    return None


def is_connect(spark: "SparkSession") -> bool:
    return type(spark).__module__.startswith("pyspark.sql.connect")


def tagging(spark: "SparkSession") -> tuple[Callable[[str], object], Callable[[str], object]]:
    """Return a function that tags a thread's queries, and one that stops them from another."""
    if is_connect(spark):
        return spark.addTag, spark.interruptTag
    # Here the session's own tags cannot be seen from another thread.
    return spark.sparkContext.addJobTag, spark.sparkContext.cancelJobsWithTag


def frame_of(spark: "SparkSession", rows: pa.Table) -> "DataFrame":
    """By itself, Spark would place times that have no zone in the session's."""
    from pyspark.sql.pandas.types import from_arrow_schema

    return spark.createDataFrame(rows, from_arrow_schema(rows.schema, prefer_timestamp_ntz=True))


def _start(master: str, memory_limit: str | None) -> "SparkSession":
    from pyspark.logger import PySparkLogger
    from pyspark.sql import SparkSession

    for name in ERROR_LOGGERS:
        PySparkLogger.getLogger(name).disabled = True
    builder = SparkSession.builder
    # Spark Connect's own packages may be missing.
    failures: tuple[type[Exception], ...] = (*_spark_errors(), ImportError)
    try:
        if master.startswith("sc://"):
            return builder.remote(master).create()
        if not (os.environ.get("JAVA_HOME") or shutil.which("java")):
            raise InputError("Spark needs Java 17 or later; install it, or set JAVA_HOME")
        config = dict(QUIET)
        if master.startswith("local"):
            memory = in_bytes(memory_limit or LOCAL_MEMORY)
            config |= UNREACHABLE | {"spark.driver.memory": f"{memory >> 20}m"}
        return builder.appName("ruleduck").master(master).config(map=dict(config)).getOrCreate()
    except failures as error:
        shown = without_password(master)
        raise InputError(
            f"cannot start Spark on {quoted(shown)}: {_reason(error).replace(master, shown)}"
        ) from None


@contextmanager
def running(step: str, sql: str = "") -> Iterator[None]:
    """Report Spark's failures inside this block as ruleduck's."""
    try:
        yield
    except _spark_errors() as error:
        if re.search("OutOfMemoryError|Not enough memory|No space left", str(error)):
            raise LimitError(
                f"Spark ran out of room in step {step} ({_reason(error)}); give it more memory or "
                "disk, or raise --min-support"
            ) from error
        raise StepError(step, sql, _reason(error)) from error


def _spark_errors() -> tuple[type[Exception], ...]:
    from pyspark.errors import PySparkException

    if find_spec("py4j") is None:  # A client for Spark Connect alone.
        return (PySparkException,)
    from py4j.protocol import Py4JError  # type: ignore[import-untyped]

    return PySparkException, Py4JError


def _reason(error: Exception) -> str:
    """Return Spark's message on one line, without its plan and its stack."""
    message = re.sub(r"^An error occurred while calling \S+\s+: ", "", str(error).strip())
    first_line, _, _ = message.partition("\n")
    without_java_class = re.sub(r"^[\w.$]+: ", "", first_line)
    without_error_class = re.sub(r"^\[[A-Z_.]+\] ", "", without_java_class)
    return re.sub(r" SQLSTATE.*", "", without_error_class)

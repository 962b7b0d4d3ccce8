"""A Spark session, with a scratch schema that does not outlive the run.

Scratch tables are written as Parquet. That cuts their lineage, and unlike a cache it survives the
loss of an executor. All of this is SQL and DataFrames, so it works over Spark Connect too.
"""

import re
import uuid
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import pyarrow as pa

from ruleduck.db.scratch import scratch_folder
from ruleduck.db.session import blaming, run_interruptibly
from ruleduck.engines.spark import sessions
from ruleduck.errors import InputError, StepError, quoted
from ruleduck.journal import Journal
from ruleduck.settings.mining import Settings

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, SparkSession

SCHEMA_PREFIX = "ruleduck_scratch_"
LINES_PER_PARTITION = 2_000_000
PARTITIONS = "spark.sql.adaptive.coalescePartitions.initialPartitionNum"
SUBSTITUTION = "spark.sql.variable.substitute"
PARTITION_TYPES = "spark.sql.sources.partitionColumnTypeInference.enabled"
# Set for the run, and put back afterwards. A platform may refuse any of them.
CONFIG = {
    # Covers that are dealt out by block are then joined where they lie.
    "spark.sql.requireAllClusterKeysForCoPartition": "false",
    # A small partition of covers can be a lot of work.
    "spark.sql.adaptive.coalescePartitions.minPartitionSize": "16KB",
    # Otherwise every candidate becomes a part of the query's plan.
    "spark.sql.execution.arrow.localRelationThreshold": "0",
    # Steps that an owner's settings could otherwise break.
    "spark.sql.groupByAliases": "true",
    "spark.sql.groupByOrdinal": "true",
    "spark.sql.ansi.enforceReservedKeywords": "false",
    # Users' text stays as it is: ${x} in a condition, and 007 in the name of a partition's folder.
    SUBSTITUTION: "false",
    PARTITION_TYPES: "false",
}
EXCLUDED_RULES = "spark.sql.optimizer.excludedRules"
# It would work out each list that is exploded twice more, to see if it is empty.
COSTLY_RULE = "org.apache.spark.sql.catalyst.optimizer.InferFiltersFromGenerate"

T = TypeVar("T")
Tables = Mapping[str, "pa.Table | Query"]


class Query(NamedTuple):
    sql: str
    tables: Tables
    """What it reads by name."""


class Cluster:
    def __init__(self, spark: "SparkSession", stack: ExitStack) -> None:
        self.spark = spark
        self.schema = SCHEMA_PREFIX + uuid.uuid4().hex[:16]
        self.n_partitions = 1
        self._stack = stack
        """It undoes, at the end of the run, all that was done to the session."""
        self._view_numbers = count(1)
        self._worker = stack.enter_context(ThreadPoolExecutor(1))
        self._tag, self._interrupt = sessions.tagging(spark)
        self._tables: set[str] = set()
        self._format: str | None = "parquet"
        """That of scratch tables. None stands for the platform's own."""
        self.refused: set[str] = set()
        """The settings that the platform would not change."""

    def fetch(self, sql: str, tables: Tables | None = None, step: str = "sources") -> pa.Table:
        with self._frame(sql, tables or {}, step) as frame:
            return self.interruptibly(frame.toArrow)

    def keep(self, table: str, sql: str, tables: Tables | None, step: str) -> str:
        """Add a query's rows to a scratch table, and return its full name."""
        with self._frame(sql, tables or {}, step) as frame:
            return self.write(table, frame)

    def write(self, table: str, frame: "DataFrame") -> str:
        from pyspark.errors import AnalysisException

        name = f"{self.schema}.{table}"

        def save() -> None:
            frame.write.saveAsTable(name, format=self._format, mode="append")

        try:
            self.interruptibly(save)
        except AnalysisException:
            if self._tables or self._format is None:
                raise
            self._format = None  # Unity Catalog manages only tables of its own format.
            self.interruptibly(save)
        self._tables.add(table)
        return name

    def interruptibly(self, work: Callable[[], T]) -> T:
        """Do work in another thread, since PySpark waits for a query even after Ctrl-C."""
        interrupt = partial(self._undo, self._interrupt, self.schema)
        return run_interruptibly(self._worker, work, interrupt)

    def send(self, table: str, rows: pa.Table) -> str:
        with sessions.running("sources"):
            return self.write(table, sessions.frame_of(self.spark, rows))

    def drop(self, table: str) -> None:
        if table in self._tables:
            self._tables.remove(table)
            self._command(f"DROP TABLE {self.schema}.{table} PURGE")

    def kept_tables(self) -> frozenset[str]:
        return frozenset(self._tables)

    def view(self, frame: "DataFrame", until: ExitStack | None = None) -> str:
        """Give a frame a name in SQL. It is none that the session's owner could be using."""
        name = f"{self.schema}_{next(self._view_numbers)}"
        frame.createTempView(name)
        (until or self._stack).callback(self._undo, self.spark.catalog.dropTempView, name)
        return name

    def expect(self, n_lines: int) -> None:
        """Shuffle into enough partitions for so many lines, and not Spark's 200 for any data."""
        # Spark Connect has no other way to ask. A range has a partition for each core.
        probe = "SELECT spark_partition_id() FROM range(100000) WHERE id % 10 = 0"
        n_cores = len(self.fetch(probe)[0].unique())
        self.n_partitions = n_cores * (1 + n_lines // (n_cores * LINES_PER_PARTITION))
        self.set(PARTITIONS, str(self.n_partitions))

    def set(self, name: str, value: str, until: ExitStack | None = None) -> None:
        """Change one of Spark's settings until a stack is closed, or else until the run ends."""
        conf = self.spark.conf
        stack = until or self._stack
        before = sessions.setting(self.spark, name)
        try:
            with sessions.running("settings"):
                conf.set(name, value)
        except StepError:  # Serverless platforms allow only a few. Most of ours are for speed.
            self.refused.add(name)
            return
        if before is None:
            stack.callback(self._undo, conf.unset, name)
        else:
            stack.callback(self._undo, conf.set, name, before)

    def begin(self, folder: str | None, is_asked_for: bool) -> None:
        """Make the scratch schema, in a folder of its own within `folder` or the warehouse."""
        self._worker.submit(self._tag, self.schema).result()  # Tags are a thread's own.
        for name, value in CONFIG.items():
            self.set(name, value)
        excluded = filter(None, [sessions.setting(self.spark, EXCLUDED_RULES), COSTLY_RULE])
        self.set(EXCLUDED_RULES, ",".join(excluded))

        with blaming("cannot make a scratch schema on Spark (see --scratch)"):
            try:
                self._create_schema(folder)
            except StepError:
                if is_asked_for or folder is None:
                    raise
                self._create_schema(None)  # Unity Catalog chooses the place itself.
        self._stack.callback(self._end)

    def _create_schema(self, folder: str | None) -> None:
        statement = f"CREATE SCHEMA {self.schema}"
        if folder:
            if ":" not in folder:  # Spark would look for a relative path in its warehouse.
                folder = str(Path(folder).expanduser().absolute())
            statement += " LOCATION " + literal(f"{folder}/{self.schema}")
        self._command(statement)

    def _end(self) -> None:
        try:
            self._command(f"DROP SCHEMA {self.schema} CASCADE")
        except (StepError, OSError) as error:
            Journal().notice(f"Could not remove Spark's schema {self.schema}: {error}")

    @staticmethod
    def _undo(action: Any, *arguments: str) -> None:
        """If the session has died, the error that says why must not be hidden."""
        with suppress(Exception):
            action(*arguments)

    def _command(self, sql: str) -> None:
        with sessions.running("scratch", sql):
            self.spark.sql(sql)

    @contextmanager
    def _frame(self, sql: str, tables: Tables, step: str) -> Iterator["DataFrame"]:
        with ExitStack() as views, sessions.running(step, sql):
            # A WITH clause could give the views their names, but Spark would lose the hint in it.
            for name, rows in tables.items():
                if isinstance(rows, Query):
                    frame = views.enter_context(self._frame(rows.sql, rows.tables, step))
                else:
                    frame = sessions.frame_of(self.spark, rows).hint("broadcast")
                sql = _reading_view(sql, name, self.view(frame, views))
            yield self.spark.sql(sql)


def _reading_view(sql: str, name: str, view: str) -> str:
    """Make a statement read a view wherever it reads the table `name`.

    >>> _reading_view("FROM pairs AS p JOIN pairs USING (head)", "pairs", "view_1")
    'FROM view_1 AS p JOIN view_1 AS pairs USING (head)'
    """
    with_aliases = re.sub(rf"\b(FROM|JOIN) {name}\b(?! AS )", rf"\g<0> AS {name}", sql)
    return re.sub(rf"\b(FROM|JOIN) {name}\b", rf"\1 {view}", with_aliases)


@contextmanager
def open_cluster(settings: Settings, given: "SparkSession | None") -> Iterator[Cluster]:
    """`given` is the session that the source belongs to, if it has one."""
    with ExitStack() as stack:
        if given is None:
            opening = sessions.open_session(
                settings.master, settings.threads, settings.memory_limit
            )
            spark, _ = stack.enter_context(opening)
        else:
            spark = given
            sessions.check_master(spark, settings.master)
        cluster = Cluster(spark, stack)
        with sessions.running("scratch"):
            folder = settings.scratch or _usual_folder(spark, stack)
            cluster.begin(folder, is_asked_for=bool(settings.scratch))
        yield cluster


def _usual_folder(spark: "SparkSession", stack: ExitStack) -> str | None:
    """Choose a folder for the scratch schema. None stands for Spark's warehouse."""
    if sessions.master_of(spark).startswith("local"):
        if sessions.is_connect(spark):  # The server is local to itself, and maybe not to us.
            return None
        return f"file:{stack.enter_context(scratch_folder())}"
    warehouse = sessions.setting(spark, "spark.sql.warehouse.dir")
    if (warehouse or "").startswith("file:"):
        # Each machine would write to its own disk, and Spark would not miss the others' rows.
        raise InputError(
            f"Spark's warehouse {quoted(warehouse)} may not be shared by its machines; "
            "give --scratch, a folder that all of them reach, such as s3a://bucket/tmp"
        )
    return None


def literal(value: str) -> str:
    r"""Quote text for one of Spark's commands, in which no value can be bound.

    >>> print(literal("the baker's ${shop}"))
    'the baker\u0027s \u0024{shop}'
    """
    escapes = {ord(character): f"\\u{ord(character):04x}" for character in "'\\$"}
    return f"'{value.translate(escapes)}'"

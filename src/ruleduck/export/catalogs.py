"""Publishes to tables in Spark's catalog.

Each table is partitioned by job, and a job's partition is overwritten in one statement. The
table's properties say that it is ruleduck's, and which export of each job it holds.
"""

import hashlib
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow.parquet as pq

from ruleduck.db.session import blaming
from ruleduck.engines.spark.cluster import literal
from ruleduck.engines.spark.sessions import frame_of, is_connect, open_session, running
from ruleduck.errors import InputError, quoted
from ruleduck.export.export_log import ExportLog, mistaken_name
from ruleduck.export.staged_rows import StagedRows
from ruleduck.settings.resources import CATALOG
from ruleduck.store.outputs import check_table

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

COLUMNS = "ruleduck.columns"


def publish(staged: StagedRows, log: ExportLog) -> tuple[str, bool]:
    """The address, and False if the tables have this export already."""
    export, settings = staged.export, staged.export.settings
    named = export.target.removeprefix(CATALOG)
    if named and settings.schema:
        raise InputError(f"{quoted(export.target)} names a schema already; leave --schema out")
    schema = [part for part in (settings.schema or named).split(".") if part]
    inputs = staged.run.location.inputs()
    in_catalog = [each for each in inputs if each.place.startswith(CATALOG)]
    for name in export.tables:
        check_table(name, in_catalog)
    with (
        open_session(settings.master) as (spark, is_ours),
        blaming(f"cannot write to {quoted(export.target)}"),
        running("export"),
    ):
        if is_ours and len(schema) < 2 and _forgets(spark):
            raise InputError(
                "Spark has no catalog that lasts, so the tables would be gone when it stops; "
                "set spark.sql.catalogImplementation to hive in spark-defaults.conf"
            )
        schema = schema or [spark.catalog.currentDatabase()]  # A bare name may be a temporary view.
        tables = [
            _Table(spark, [*schema, name], staged.path(view), log)
            for name, view in export.tables.items()
        ]
        stale = [table for table in tables if not table.holds(log.content)]
        for table in stale:
            table.claim(log)
        with log.while_current():
            for table in stale:
                table.replace(log.content)
    return export.target, bool(stale)


def _forgets(spark: "SparkSession") -> bool:
    return (
        not is_connect(spark)
        and spark.catalog.currentCatalog() == "spark_catalog"
        and spark.conf.get("spark.sql.catalogImplementation") == "in-memory"
        and spark.conf.get("spark.sql.catalog.spark_catalog", None) in (None, "builtin")
    )


class _Table:
    """One that is not ruleduck's is refused here, before any table is written."""

    def __init__(self, spark: "SparkSession", name: list[str], rows: Path, log: ExportLog) -> None:
        self._spark, self._path, self._job = spark, rows, log.run.job
        self._name = ".".join("`" + part.replace("`", "``") + "`" for part in name)
        self._shown = ".".join(name)
        self._entry = "ruleduck.job." + hashlib.sha256(self._job.encode()).hexdigest()[:16]
        self._columns = [each for each in pq.read_schema(self._path).names if each != "job"]
        self._properties: dict[str, str] = {}
        if spark.catalog.tableExists(self._name):
            found = dict(map(tuple, spark.sql(f"SHOW TBLPROPERTIES {self._name}").collect()))
            is_ours = found.get(COLUMNS) == ",".join(spark.table(self._name).columns)
            if not is_ours:
                log.check_foreign_table(self._shown)
            self._properties = found if is_ours else {}

    def holds(self, content: str) -> bool:
        if self._properties.get(self._entry) != content:
            return False
        rows = self._spark.table(self._name).where(f"job = {literal(self._job)}")
        return bool(rows.count() == pq.read_metadata(self._path).num_rows)

    def claim(self, log: ExportLog) -> None:
        if self._properties:  # A collation may make two names equal.
            rows = self._spark.table(self._name).where(f"job = {literal(self._job)}")
            for (other,) in rows.select("job").distinct().collect():
                if other != self._job:
                    raise mistaken_name(other, self._job, self._shown)
        present = self._properties.get(self._entry) or None
        log.claim_table(self._shown, CATALOG + self._shown, present)

    def replace(self, content: str) -> None:
        spark, name, columns = self._spark, self._name, ",".join([*self._columns, "job"])
        rows = frame_of(spark, pq.read_table(self._path, columns=self._columns, partitioning=None))
        if self._properties.get(COLUMNS) != columns:
            definition = (
                f"({rows.schema.toDDL()}, job STRING) "
                f"USING {spark.conf.get('spark.sql.sources.default')} PARTITIONED BY (job) "
                f"TBLPROPERTIES ('{COLUMNS}' = '{columns}')"
            )
            if spark.catalog.tableExists(name):  # Drop nothing for a table that cannot be made.
                trial = f"{name[:-1]}_{content}`"
                spark.sql(f"CREATE TABLE {trial} {definition}")
                for table in (trial, name):
                    spark.sql(f"DROP TABLE {table}")
            spark.sql(f"CREATE TABLE {name} {definition}")
        self._note("")  # A write that is cut short must not pass for the export before it.
        insert = f"INSERT OVERWRITE {name} PARTITION (job = {literal(self._job)})"
        spark.sql(insert.replace("{", "{{").replace("}", "}}") + " SELECT * FROM {rows}", rows=rows)
        self._note(content)

    def _note(self, content: str) -> None:
        self._spark.sql(
            f"ALTER TABLE {self._name} SET TBLPROPERTIES ('{self._entry}' = '{content}')"
        )

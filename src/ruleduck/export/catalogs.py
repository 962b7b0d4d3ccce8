"""Publishes to tables in Spark's catalog.

Each table is partitioned by job, and a job's partition is overwritten in one statement. The
table's properties say that it is ruleduck's, and which export of each job it holds.
"""

import hashlib
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow.parquet as pq

from ruleduck.db.session import blaming
from ruleduck.db.templates import render
from ruleduck.engines.spark.cluster import literal
from ruleduck.engines.spark.sessions import frame_of, is_connect, open_session, running, setting
from ruleduck.errors import InputError, quoted
from ruleduck.export.export_log import ExportLog, mistaken_name
from ruleduck.export.staged_rows import StagedRows
from ruleduck.settings.resources import CATALOG
from ruleduck.store.outputs import check_table

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, SparkSession

COLUMNS_PROPERTY = "ruleduck.columns"


def publish(staged: StagedRows, log: ExportLog) -> tuple[str, bool]:
    """Return the address, and False if the tables had this export already."""
    export, settings = staged.export, staged.export.settings
    schema_in_target = export.target.removeprefix(CATALOG)
    if schema_in_target and settings.schema:
        raise InputError(f"{quoted(export.target)} names a schema already; leave --schema out")
    schema = [part for part in (settings.schema or schema_in_target).split(".") if part]
    inputs = staged.run.location.inputs()
    in_catalog = [each for each in inputs if each.place.startswith(CATALOG)]
    for name in export.tables:
        check_table(name, in_catalog)
    with (
        open_session(settings.master) as (spark, is_ours),
        blaming(f"cannot write to {quoted(export.target)}"),
        running("export"),
    ):
        names_a_catalog = len(schema) > 1
        if is_ours and not names_a_catalog and _catalog_is_temporary(spark):
            raise InputError(
                "Spark has no catalog that lasts, so the tables would be gone when it stops; "
                "set spark.sql.catalogImplementation to hive in spark-defaults.conf"
            )
        schema = schema or [spark.catalog.currentDatabase()]  # A bare name may be a temporary view.
        tables = [
            _Table(spark, [*schema, name], staged.path(view), log)
            for name, view in export.tables.items()
        ]
        stale = [table for table in tables if not table.is_up_to_date()]
        for table in stale:
            table.claim()
        with log.while_current():
            for table in stale:
                table.replace()
    return export.target, bool(stale)


def _catalog_is_temporary(spark: "SparkSession") -> bool:
    return (
        not is_connect(spark)
        and spark.catalog.currentCatalog() == "spark_catalog"
        and spark.conf.get("spark.sql.catalogImplementation") == "in-memory"
        and spark.conf.get("spark.sql.catalog.spark_catalog", None) in (None, "builtin")
    )


def _quoted_name(parts: list[str]) -> str:
    return ".".join("`" + part.replace("`", "``") + "`" for part in parts)


class _Table:
    """A table that is to get a job's rows from a Parquet file.

    One that is not ruleduck's is refused as this object is made, before any table is written.
    """

    def __init__(self, spark: "SparkSession", parts: list[str], rows: Path, log: ExportLog) -> None:
        self._spark = spark
        self._parts = parts
        self._name = _quoted_name(parts)
        self._shown_name = ".".join(parts)
        self._path = rows
        self._log = log
        self._job = log.run.job
        self._job_property = "ruleduck.job." + hashlib.sha256(self._job.encode()).hexdigest()[:16]
        self._columns = [name for name in pq.read_schema(rows).names if name != "job"]
        self._properties = self._read_properties()

    def _read_properties(self) -> dict[str, str]:
        """There are none unless the table exists and is ours."""
        if not self._spark.catalog.tableExists(self._name):
            return {}
        rows = self._spark.sql(f"SHOW TBLPROPERTIES {self._name}").collect()
        properties: dict[str, str] = dict(map(tuple, rows))
        if properties.get(COLUMNS_PROPERTY) == ",".join(self._spark.table(self._name).columns):
            return properties
        self._log.check_foreign_table(self._shown_name)
        return {}

    def is_up_to_date(self) -> bool:
        if self._properties.get(self._job_property) != self._log.content:
            return False
        return bool(self._rows_of_job().count() == pq.read_metadata(self._path).num_rows)

    def claim(self) -> None:
        """Note the export in the store, unless it would replace rows that are another's."""
        if self._properties:  # A collation may make two names equal.
            for (other,) in self._rows_of_job().select("job").distinct().collect():
                if other != self._job:
                    raise mistaken_name(other, self._job, self._shown_name)
        present = self._properties.get(self._job_property) or None
        self._log.claim_table(self._shown_name, CATALOG + self._shown_name, present)

    def replace(self) -> None:
        staged = pq.read_table(self._path, columns=self._columns, partitioning=None)
        rows = frame_of(self._spark, staged)
        column_names = ",".join([*self._columns, "job"])
        *present, _job = self._properties.get(COLUMNS_PROPERTY, "job").split(",")
        if not present or present != self._columns[: len(present)]:
            self._create(rows, column_names)
        elif missing := self._columns[len(present) :]:  # An earlier release made the table.
            definitions = rows.select(*missing).schema.toDDL()
            self._spark.sql(f"ALTER TABLE {self._name} ADD COLUMNS ({definitions})")
            self._set_property(COLUMNS_PROPERTY, column_names)
        self._note("")  # A write that is cut short must not pass for the export before it.
        insert = f"INSERT OVERWRITE {self._name} PARTITION (job = {literal(self._job)})"
        # PySpark fills in {rows}, and would take any other brace for a place to fill too.
        escaped = insert.replace("{", "{{").replace("}", "}}")
        self._spark.sql(escaped + " SELECT * FROM {rows}", rows=rows)
        self._note(self._log.content)

    def _create(self, rows: "DataFrame", column_names: str) -> None:
        """Make the table for such rows, in place of any that has its name."""
        definition = render(
            "export/spark_table",
            columns=rows.schema.toDDL(),
            format=setting(self._spark, "spark.sql.sources.default"),
            property=COLUMNS_PROPERTY,
            column_names=column_names,
        )
        if self._spark.catalog.tableExists(self._name):
            # A trial comes first, so that nothing is dropped for a table that cannot be made.
            *schema, name = self._parts
            trial = _quoted_name([*schema, f"{name}_{self._log.content}"])
            self._spark.sql(f"CREATE TABLE {trial} {definition}")
            self._spark.sql(f"DROP TABLE {trial}")
            self._spark.sql(f"DROP TABLE {self._name}")
        self._spark.sql(f"CREATE TABLE {self._name} {definition}")

    def _rows_of_job(self) -> "DataFrame":
        return self._spark.table(self._name).where(f"job = {literal(self._job)}")

    def _note(self, content: str) -> None:
        self._set_property(self._job_property, content)

    def _set_property(self, name: str, value: str) -> None:
        self._spark.sql(f"ALTER TABLE {self._name} SET TBLPROPERTIES ('{name}' = '{value}')")

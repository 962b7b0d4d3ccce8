"""Parquet files in a bucket, as one pyarrow dataset with a column for each partition."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import reduce
from operator import and_
from typing import Any

import pyarrow as pa
import pyarrow.dataset as ds

from ruleduck.db.session import Session, blaming
from ruleduck.errors import quoted
from ruleduck.settings.source import SourceSettings
from ruleduck.sources.columns import SOURCE_FILE
from ruleduck.sources.files import pipeline
from ruleduck.sources.files.partitions import Partitions, partitions_of
from ruleduck.sources.lakes.buckets import REQUESTS_AT_ONCE, Bucket


def dataset_of(
    files: Sequence[str], bucket: Bucket, settings: SourceSettings, workspace: Session
) -> tuple[Any, dict[str, str]]:
    """The files that `--where` needs, as a dataset; and for each column, a file that lacks it."""
    parquet = ds.ParquetFileFormat()

    def fragment(file: str, constants: Mapping[str, Any]) -> Any:
        equalities = (_equal(name, value) for name, value in constants.items())
        known = reduce(and_, equalities, ds.scalar(True))
        size = bucket.sizes.get(file)
        return parquet.make_fragment(bucket.path(file), bucket.files, known, file_size=size)

    def schema_of(file: str) -> pa.Schema:
        with blaming(f"cannot read {quoted(file)}"):
            return fragment(file, {}).physical_schema

    partitions = partitions_of(files, settings)
    names_files = len(files) > 1 and pipeline.needs_source_file(partitions, settings)
    if partitions.may_choose(settings):
        files = partitions.chosen(schema_of(files[0]).names, settings, workspace, is_text=False)
    with ThreadPoolExecutor(REQUESTS_AT_ONCE) as pool:
        own_schemas = list(pool.map(schema_of, files))

    fragments, schemas = [], {}
    for file, own, of_folders in zip(
        files, own_schemas, _values(partitions, files, workspace), strict=True
    ):
        added = partitions.added_to(own.names, [file])
        if names_files:
            pipeline.refuse_own_source_file(own.names, quoted(file))
            added.append(SOURCE_FILE)
        fragments.append(fragment(file, {name: of_folders[name] for name in added}))
        schemas[file] = pa.schema([*own, *((name, of_folders[name].type) for name in added)])
    schema = pa.unify_schemas(list(schemas.values()), promote_options="permissive")
    gaps = {
        name: quoted(file)
        for file, each in schemas.items()
        for name in set(schema.names).difference(each.names)
    }
    return ds.FileSystemDataset(fragments, schema, parquet, bucket.files), gaps


def _values(
    partitions: Partitions, files: Sequence[str], workspace: Session
) -> list[dict[str, pa.Scalar]]:
    """For each file, its partitions' values and its own name, with their types."""
    rows = partitions.as_rows(files, list(partitions.types), workspace, is_text=False)
    table = workspace.run(f"FROM {rows.sql}")
    places_of_files = {file: place for place, file in enumerate(table[SOURCE_FILE].to_pylist())}
    return [
        {name: table[name][places_of_files[file]] for name in table.column_names} for file in files
    ]


def _equal(name: str, value: pa.Scalar) -> Any:
    return ds.field(name) == value if value.is_valid else ds.field(name).is_null()

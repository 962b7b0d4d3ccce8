"""Files in S3, Google Cloud Storage or Azure, which pyarrow reaches with its own credentials.

Parquet is read where it is, a column at a time. Any other file is needed whole, so it is fetched.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from pyarrow.fs import FileType

from ruleduck.db.session import Session, blaming
from ruleduck.errors import quoted
from ruleduck.journal import Journal
from ruleduck.settings.source import SourceSettings
from ruleduck.sources import folders
from ruleduck.sources.files import pipeline, where_and_query
from ruleduck.sources.lakes import datasets, delta, remote_parquet
from ruleduck.sources.lakes.buckets import Bucket, files_at, plain_scheme
from ruleduck.sources.unread import Unread


@contextmanager
def reading(
    url: str, settings: SourceSettings, workspace: Session, journal: Journal
) -> Iterator[Unread]:
    """The rows of an object, of a folder or a pattern of them, or of a Delta table."""
    url, name = url.rstrip("/"), quoted(url)
    with blaming(f"cannot read {name}"):
        bucket = Bucket(url)
        is_delta = bucket.type_of(f"{url}/{folders.DELTA_LOG}") == FileType.Directory
        files = [] if is_delta else files_at(url, bucket)
        is_parquet = not is_delta and bucket.is_parquet(files[0])
    if is_delta:
        yield delta.select(delta.at(plain_scheme(url), name), name, settings, workspace)
    elif is_parquet:
        with blaming(f"cannot read {name}"):
            dataset, gaps = remote_parquet.dataset_of(files, bucket, settings, workspace)
        yield datasets.select(dataset, name, settings, workspace, gaps)
    else:
        with pipeline.reading(files, settings, workspace, journal, fetch=bucket.fetch) as rows:
            yield where_and_query.apply(rows, settings)

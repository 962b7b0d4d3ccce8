"""Opens a table that describes the lines, such as the products: in the source, or in a file."""

from collections.abc import Iterator
from contextlib import contextmanager

from ruleduck.db.session import Session
from ruleduck.errors import InputError
from ruleduck.journal import Journal
from ruleduck.settings.source import SourceSettings
from ruleduck.sources import places
from ruleduck.sources.source import Source, parse_source
from ruleduck.sources.unread import Unread


class _SideJournal(Journal):
    """Passes notices on under an option's name. What this table skips is no part of the lines."""

    def __init__(self, journal: Journal, option: str) -> None:
        super().__init__()
        self._journal = journal
        self._option = option

    def notice(self, text: str) -> None:
        self._journal.notice(f"For {self._option}: {text}")


def names_a_table(given: object, source: Source) -> bool:
    """A name is that of a table of the source, unless it is a file's. A URL counts as a file's."""
    return isinstance(given, str) and source.has_tables and not places.is_file_name(given)


@contextmanager
def opened(
    given: object,
    option: str,
    source: Source,
    settings: SourceSettings,
    workspace: Session,
    journal: Journal,
) -> Iterator[Unread]:
    """Open what was `given` to an option, and blame that option for whatever goes wrong."""
    is_in_source = names_a_table(given, source)
    table = str(given) if is_in_source else None
    reading = SourceSettings(
        table=table, missing=settings.missing, lock_timeout=settings.lock_timeout
    )
    try:
        holder = source if is_in_source else parse_source(given)
        with holder.open(reading, workspace, _SideJournal(journal, option)) as unread:
            yield unread
    except InputError as error:
        advice = str(error).replace("give --table,", "name one in the source itself,")
        raise InputError(f"cannot use {option}: {advice}") from error

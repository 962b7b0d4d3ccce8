"""Which stored run to read."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

from ruleduck.settings.headings import RESULTS
from ruleduck.settings.options import Options, option, text

RunKind = Literal["mine", "offers", "substitutes", "learn", "subgroups"]
# Each of these kinds has one view, of its own name, with a list for every item.
PAGE_KINDS = ("offers", "substitutes")


def id_or_date(value: object) -> int | date | str:
    return value if isinstance(value, int | date) else text(value)


@dataclass(frozen=True, kw_only=True)
class WhichRun(Options):
    """A run of a store. Without these, it is the latest run of the only job."""

    job: str | None = option(
        text, "NAME", "Only this job. Not needed if the store has just one.", RESULTS
    )
    run: int | date | str | None = option(
        id_or_date, "ID|DATE", "A run by its id or --as-of date.  [default: the latest]", RESULTS
    )

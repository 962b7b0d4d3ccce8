"""Refuses data that looks like a broken feed, so that yesterday's rules stay the latest."""

from datetime import date

from ruleduck.errors import GuardError, counted
from ruleduck.settings.dates import day, days_in
from ruleduck.settings.mining import Settings


def check(settings: Settings, n_baskets: int, newest: date | None) -> None:
    if settings.min_baskets and n_baskets < settings.min_baskets:
        raise GuardError(
            f"found {counted(n_baskets, 'basket')}, and --min-baskets is {settings.min_baskets:,}"
        )
    check_not_empty(settings, n_baskets)
    if settings.max_staleness is None or newest is None:
        return
    limit = f"--max-staleness is {settings.max_staleness}"
    if (age := (day(settings.as_of) - newest).days) > days_in(settings.max_staleness):
        raise GuardError(
            f"the data is stale: the newest basket is of {newest}, {counted(age, 'day')} before "
            f"{settings.as_of}, and {limit}"
        )


def check_not_empty(settings: Settings, n_baskets: int) -> None:
    """Such a run would replace the job's rules, and its exports, with nothing."""
    if n_baskets:
        return
    if settings.time is None:
        raise GuardError("found no baskets, so the job's earlier results stay")
    since = f"from {settings.window_start} " if settings.window else "up "
    raise GuardError(f"found no baskets {since}to {settings.as_of}; check --as-of and the source")

"""The rules to read first. `sql/store/macros/best.sql` says how they are picked."""

from typing import Any

from ruleduck.results.filtering import Filtering
from ruleduck.settings.filters import RuleFilter
from ruleduck.store.location import Store


def first_screen(
    store: Store, run_id: int, most: int, closest: bool = False
) -> list[dict[str, Any]]:
    """Return the best rules of all segments as one list.

    With `closest`, which is for a run that has no reliable rule, those that come nearest stand in.
    """
    with store.reading(all_views=False) as opened:
        filtering = Filtering(opened, run_id, RuleFilter(best=True))
        sql = filtering.sql(most=most, by_segment=False, closest=closest)
        return opened.session.rows(sql, **filtering.values())

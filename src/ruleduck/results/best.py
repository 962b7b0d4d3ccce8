"""The rules to read first. `sql/store/macros/best.sql` says how they are picked."""

from typing import Any

from ruleduck.results.categories import Categories
from ruleduck.results.filtering import Filtering
from ruleduck.results.stored import StoredRun
from ruleduck.settings.filters import RuleFilter
from ruleduck.store.location import Store


def first_screen(
    store: Store, run_id: int, most: int, closest: bool = False, **filters: Any
) -> list[dict[str, Any]]:
    """Return the best rules of all segments as one list, among those that some filters leave.

    With `closest`, which is for a run that has no reliable rule, those that come nearest stand in.
    """
    with store.reading(all_views=False) as opened:
        filtering = Filtering(opened, run_id, RuleFilter(best=True, **filters))
        sql = filtering.sql(most=most, by_segment=False, closest=closest)
        return opened.session.rows(sql, **filtering.values())


def category_column(run: StoredRun) -> str | None:
    """Name the column across which links are worth showing apart, if the run has one."""
    if run.settings.keys().isdisjoint(["products", "hierarchy"]):
        return None
    with run.location.reading(all_views=False) as opened:
        return Categories(opened, run.run_id).main_column(above=run.settings.get("level"))


def context_names(run: StoredRun) -> list[str]:
    """List what the items of a run's `--context` start with."""
    if "context" not in run.settings:
        return []
    with run.location.reading(all_views=False) as opened:
        sql = f"SELECT DISTINCT name FROM {opened.schema}.stored_context_items WHERE run_id = $id"
        return sorted(row["name"] for row in opened.session.rows(sql, id=run.run_id))

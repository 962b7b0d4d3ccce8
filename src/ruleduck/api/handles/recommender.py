"""What runs of `offers` and of `mine` share: they say what to offer with a cart."""

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY
from typing import Any, cast

from ruleduck.api.handles.any_run import AnyRun
from ruleduck.errors import InputError
from ruleduck.results.row_types import Offer
from ruleduck.results.rows import Rows
from ruleduck.settings.baskets import BasketSettings
from ruleduck.settings.mining import Settings
from ruleduck.settings.options import flag_name, texts
from ruleduck.settings.recommending import Offering
from ruleduck.settings.signatures import SourceLike, arguments, method_takes
from ruleduck.sources.source import parse_source

Items = str | int | Iterable[str | int]
"""One item or several, each by its value or its label."""


@arguments
class _RecommendArguments(Offering, BasketSettings):
    items: Items = ()
    _: KW_ONLY
    carts: SourceLike | None = None


class Recommender(AnyRun):
    @method_takes(_RecommendArguments)
    def recommend(
        self, items: Items = (), *, carts: SourceLike | None = None, **options: Any
    ) -> Rows[Offer]:
        """Say what to offer with the `items` of one cart, or for each of `carts`.

        `carts` is any source that `mine` reads, with the same options; `item` and `customer` are
        then its columns. A `customer` with no items gets their next basket.
        """
        from ruleduck.recommending.requests import for_cart, for_carts  # Slow to load.

        offering = Offering.taken_from(options)
        items = _items_or_item(items, options.pop("item", None))
        if carts is None:
            _refuse_options_of_carts(options)
            offers = for_cart(self, items, offering)
        else:
            options["item"] = _column_of_items(items)
            source = parse_source(carts)
            self.location.note_input(source, options)
            settings = self._filled("basket", "item", "by")
            offers = for_carts(self, settings, source, offering, options)
        return cast(Rows[Offer], offers)


def _items_or_item(items: Items, item: Items | None) -> Items:
    """As on the command line, `item` names a cart's items too."""
    if item is None:
        return items
    are_items_left_out = isinstance(items, tuple) and not items
    if not are_items_left_out:
        raise InputError("give either the items of one cart, or carts= with item= as its column")
    return item


def _column_of_items(names: Items) -> str | None:
    columns = texts(names)
    if len(columns) > 1:
        raise InputError("with --carts, --item names the one column that holds the items")
    return columns[0] if columns else None


def _refuse_options_of_carts(options: Mapping[str, Any]) -> None:
    """The command line passes every option, so those that are empty were not given."""
    for name, value in options.items():
        if value in (None, (), False):
            continue
        Settings.from_keywords({name: value})  # An unknown option has a message of its own.
        message = f"{flag_name(name)} says how to read --carts, which is not given"
        if name == "exclude":
            message += "; to keep an item out of the offers, give --never-offer"
        raise InputError(message)

"""The run that `offers` returns."""

import html
from typing import Any, cast

from ruleduck.api.handles.recommender import Recommender
from ruleduck.errors import counted
from ruleduck.results.pages import first_pages, pages_of
from ruleduck.results.row_types import PageOffer
from ruleduck.results.rows import Rows


class OfferRun(Recommender):
    """A run of `offers`. Its `n_rules` counts the weighted rules that `recommend` adds up."""

    @property
    def offers(self) -> Rows[PageOffer]:
        """What goes with each item: this run's rows of the view."""
        return cast(Rows[PageOffer], pages_of(self))

    def first_screen(self, most: int = 10) -> list[dict[str, Any]]:
        """Return the pages that `ruleduck offers` prints: those of best sellers with rules."""
        return first_pages(self, int(most))

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(repr(self))}\n{html.escape(repr(self.offers))}</pre>"

    def __repr__(self) -> str:
        baskets = counted(self.n_baskets, "basket")
        return f"<run {self.run_id} of offers: {counted(self.n_rules, 'rule')} from {baskets}>"

"""The run that `substitutes` returns."""

import html
from typing import cast

from ruleduck.api.handles.any_run import AnyRun
from ruleduck.errors import counted
from ruleduck.results.pages import pages_of, surest_substitutes
from ruleduck.results.row_types import Substitute
from ruleduck.results.rows import Rows


class SubstituteRun(AnyRun):
    """A run of `substitutes`. Its `n_rules` counts its rows."""

    @property
    def substitutes(self) -> Rows[Substitute]:
        """What is bought in place of each item: this run's rows of the view."""
        return cast(Rows[Substitute], pages_of(self))

    def first_screen(self, most: int = 10) -> list[Substitute]:
        """Return the rows that `ruleduck substitutes` prints: the surest pairs, each once."""
        return cast(list[Substitute], surest_substitutes(self, int(most)))

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(repr(self))}\n{html.escape(repr(self.substitutes))}</pre>"

    def __repr__(self) -> str:
        rows, baskets = counted(self.n_rules, "row"), counted(self.n_baskets, "basket")
        return f"<run {self.run_id} of substitutes: {rows} from {baskets}>"

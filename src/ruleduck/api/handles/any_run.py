"""What runs of every kind offer."""

import os
from pathlib import Path

from ruleduck.db.session import Connection
from ruleduck.results.rows import Rows
from ruleduck.results.stored import StoredRun, rows_of


class AnyRun(StoredRun):
    """A run as the user holds it. It keeps no file open: each read opens the store briefly."""

    @property
    def store(self) -> Path | Connection:
        """The file that holds the results, or the connection to their database."""
        return self.location.shared()

    @property
    def left_out(self) -> Rows:
        """How many rows and baskets were not used, by reason."""
        return rows_of(self, "left_out", "reason")

    def report(
        self,
        output: str | os.PathLike[str] = "report.html",
        *,
        title: str | None = None,
        segment: str | None = None,
    ) -> Path:
        """Write one HTML page that opens offline. `segment` is for runs mined with `by`."""
        from ruleduck.report import rendering

        return rendering.write(self, output, title, segment)

    def _repr_html_(self) -> str:
        from ruleduck.report import rendering

        return rendering.summary(self)

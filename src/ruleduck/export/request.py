"""What to publish, and where."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Self

from ruleduck.errors import InputError, listed, quoted
from ruleduck.settings.exporting import (
    FILTERS_OF_ANY_VIEW,
    PATTERN_VIEWS,
    PREFIX,
    VIEWS_OF_KIND,
    ExportSettings,
)
from ruleduck.settings.filters import RuleFilter
from ruleduck.settings.formats import EXPORT_FORMATS, format_named
from ruleduck.settings.options import file_named, flag_name
from ruleduck.settings.resources import CATALOG
from ruleduck.settings.which_run import PAGE_KINDS

DATABASE = "database"


@dataclass(frozen=True, repr=False)
class Export:
    """A request to export. It has no `repr`, as its `target` may hold a password."""

    target: str
    format: str
    settings: ExportSettings
    kind: str
    """The kind of run that it is of."""

    @classmethod
    def to(cls, target: str | os.PathLike[str], options: Mapping[str, Any], kind: str) -> Self:
        """Check a request, and refuse any option that its target would ignore."""
        target = os.fspath(target)
        settings = ExportSettings.from_keywords(options)
        if "://" in target:
            format = DATABASE
            unused = ["format"]
        else:
            format = settings.format or format_named(target, EXPORT_FORMATS)
            unused = ["schema", "prefix"]
        if format == "pmml":
            unused.append("view")
        for name in unused:
            if getattr(settings, name) is not None:
                raise InputError(f"{flag_name(name)} does not apply to a {format} export")
        _check_kind(kind, format, settings)
        export = cls(target, format, settings, kind)
        for view in export.views:
            _check_filters(view, settings)
        if settings.master and not export.is_for_spark:
            raise InputError(f"--master applies only to an export to {CATALOG}")
        return export

    @property
    def path(self) -> Path | None:
        """The file, unless the target is a database."""
        return None if self.format == DATABASE else file_named(self.target)

    @property
    def tables(self) -> dict[str, str]:
        """The view that each table of a database is to hold."""
        prefix = PREFIX if self.settings.prefix is None else self.settings.prefix
        return {prefix + view: view for view in self.views}

    @property
    def is_for_spark(self) -> bool:
        return self.target.startswith(CATALOG)

    @property
    def views(self) -> tuple[str, ...]:
        if self.settings.view:
            return (self.settings.view,)
        if self.kind in PAGE_KINDS:
            return VIEWS_OF_KIND[self.kind]
        if self.format == DATABASE:
            return PATTERN_VIEWS
        if self.format == "xlsx":
            return ("rules", "itemsets")
        return ("rules",)


def _check_kind(kind: str, format: str, settings: ExportSettings) -> None:
    if kind not in VIEWS_OF_KIND:
        raise InputError(
            f"export is for mining jobs, offers and substitutes; "
            f"read the results of {kind} from the store"
        )
    if settings.view not in (None, *VIEWS_OF_KIND[kind]):
        raise InputError(
            f"`ruleduck {kind}` makes no view {quoted(settings.view)}; "
            f"choose from {listed(VIEWS_OF_KIND[kind])}"
        )
    if kind in PAGE_KINDS and format == "pmml":
        raise InputError(f"PMML holds mined rules, and not {kind}; choose another format")


def _check_filters(view: str, settings: ExportSettings) -> None:
    if view in PATTERN_VIEWS:
        return
    for field in fields(RuleFilter):
        if field.name not in FILTERS_OF_ANY_VIEW and getattr(settings, field.name) != field.default:
            raise InputError(f"{flag_name(field.name)} chooses rules, and does not apply to {view}")


@dataclass(frozen=True)
class Exported:
    """What came of an export."""

    target: str
    """It is shown without any password."""
    run_id: int
    status: str
    """It is `written`, or `unchanged` if the target had this very export already."""

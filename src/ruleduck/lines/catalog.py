"""The catalog: each spelling of an item, with the item that it counts as and its label.

Options that name items, such as `--exclude`, are matched against it, and not against the lines.
"""

from ruleduck.db.session import Session
from ruleduck.db.templates import render
from ruleduck.errors import InputError, quoted, suggestion
from ruleduck.journal import Journal
from ruleduck.settings.baskets import BasketSettings
from ruleduck.settings.mining import Settings
from ruleduck.sources.relation import Relation, keep

# A hint for a name that matches nothing is sought among so many of the commonest.
SUGGESTED_FROM = 20_000


def spellings_of(lines: Relation, label: str | None) -> str:
    """A scratch table that counts the lines of each item with each value of a column of labels."""
    counted_lines = lines.bring(render("lines/spellings", lines=lines.sql, label=label))
    return keep(lines.session, f"FROM {counted_lines}")


def catalog_of(
    lines: Relation,
    settings: BasketSettings,
    product_labels: str | None,
    spellings: str | None = None,
) -> str:
    """A scratch table with the spellings of the items, and their labels."""
    spellings = spellings or spellings_of(lines, "label" if "label" in lines.columns() else None)
    if product_labels:
        sql = render(
            "lines/named_spellings",
            spellings=spellings,
            labels=product_labels,
            ignore_case=settings.ignore_case,
        )
        spellings = f"({sql})"
    return keep(lines.session, render("lines/catalog", spellings=spellings, settings=settings))


def wanted_items(
    lines: Relation, settings: Settings, journal: Journal, product_labels: str | None
) -> dict[str, list[list[str]]]:
    """For each option that steers the search, the items that each of its patterns names."""
    options = [name for name in ("antecedent", "consequent", "containing") if vars(settings)[name]]
    if not options:
        return {}
    catalog = catalog_of(lines, settings, product_labels)
    return {
        option: named_items(lines.session, catalog, option, settings, journal) for option in options
    }


def named_items(
    workspace: Session, catalog: str, option: str, settings: BasketSettings, journal: Journal
) -> list[list[str]]:
    """The items of each pattern. A star is a wildcard, unless an item has that very name."""
    patterns = list(getattr(settings, option))
    sql = render("lines/matching", catalog=catalog, fold="lower" if settings.ignore_case else "")
    found = {row["pattern"]: row["items"] for row in workspace.rows(sql, patterns=patterns)}
    # Such a run could find nothing, and would still take the place of the job's last.
    is_hopeless = option == "containing" or (option != "exclude" and not found)
    for pattern in patterns:
        if pattern not in found:
            names = workspace.run(render("lines/suggestions", catalog=catalog))[0]
            if not len(names):  # The run says that there are no baskets.
                break
            hint = suggestion(pattern, names[:SUGGESTED_FROM].to_pylist())
            problem = f"item matches --{option} {quoted(pattern)}; {hint}"
            if is_hopeless:
                raise InputError(f"no {problem}")
            journal.notice(f"No {problem}")
    return [found.get(pattern, []) for pattern in patterns]

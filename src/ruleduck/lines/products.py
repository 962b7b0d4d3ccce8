"""Reads `--products`, which says what each item is: its name, its categories, and anything else."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import pyarrow as pa

from ruleduck.db.session import Session
from ruleduck.db.templates import identifier, render
from ruleduck.errors import InputError, counted, listed, quoted
from ruleduck.journal import Journal, Unheard
from ruleduck.lines import side_tables
from ruleduck.lines.clues import Guesses
from ruleduck.lines.keys import S
from ruleduck.settings.baskets import BasketSettings
from ruleduck.sources.columns import SOURCE_FILE, bare, category_columns, find_column, usual
from ruleduck.sources.relation import NESTED_TYPE, Relation, comparable, keep
from ruleduck.sources.source import Source, parse_source

MOST_COLUMNS = 200
# So many lines show whether the items are the products' keys.
SAMPLED_LINES = 10_000
# A data frame turns a column of codes into fractions if one is missing, so that 101 reads 101.0.
WHOLE_CODE = "[0-9]+"
POINTED_CODE = "[0-9]+[.]0"


@dataclass(frozen=True)
class Products:
    table: str
    """A scratch table with each product's `item`. Its other columns are text: one for each level
    of the hierarchy, by role, and then `column_1` and so on."""
    types: Mapping[str, str]
    """What the user calls those numbered columns, and the types that they had."""
    categories: list[str]
    """The ones that group products, the broadest first."""
    key: str
    """What the user calls the column of the item."""
    name: str
    """What messages call the table."""
    label: str | None = None
    """The column that names the items, if the lines do not."""

    def named(self, wanted: str) -> str | None:
        """Find a column by its name, in any case and spacing."""
        alike = [name for name in self.types if bare(name) == bare(wanted)]
        return wanted if wanted in self.types else next(iter(alike), None)

    @property
    def labels(self) -> str | None:
        """The SQL for each `item` with its `label`, if the labels are from here."""
        if self.label is None:
            return None
        position = list(self.types).index(self.label) + 1
        return f"(SELECT item, column_{position} AS label FROM {self.table})"


def read_products(
    source: Source,
    settings: S,
    workspace: Session,
    journal: Journal,
    brought: pa.Table | None = None,
) -> tuple[Products | None, S]:
    """Return the products as they are listed, and the settings with a file's full path.

    `brought` are the products' rows, if they were on a cluster.
    """
    given = settings.products if brought is None else brought
    if given is None:
        return None, settings
    with side_tables.opened(given, "--products", source, settings, workspace, journal) as unread:
        owner = unread.outline.name
        names = list(unread.outline.columns())
        levels = [find_column(name, names, owner) for name in settings.hierarchy]
        key = _key(settings, [name for name in names if name not in levels], owner)
        wanted = _worth_keeping(unread.outline.columns(), [key, *levels], settings, journal)
        rows = unread.read(workspace, wanted, codes=[key, *levels])
        types = {name: each for name, each in rows.columns().items() if name in wanted}
        del types[key]
        by_role = dict(zip(["item", *settings.level_roles()], [key, *levels], strict=True))
        columns = {role: comparable(name, "VARCHAR") for role, name in by_role.items()}
        for position, name in enumerate(types, 1):
            columns[f"column_{position}"] = f"nullif(trim(CAST({identifier(name)} AS VARCHAR)), '')"
        every_row = keep(workspace, f"FROM {rows.select(columns).sql} WHERE item IS NOT NULL")
    if isinstance(given, str) and not side_tables.names_a_table(given, source):
        settings = replace(settings, products=parse_source(given).address)
    return Products(every_row, types, levels or category_columns(types), key, owner), settings


def check_item(products: Products, settings: BasketSettings, of_lines: Collection[str]) -> None:
    """Refuse an `--item` that only the products have, as its user most likely meant `--level`."""
    item = settings.item
    if not item or bare(item) in map(bare, of_lines):
        return
    is_of_products = bare(item) == bare(products.key) or products.named(item)
    if is_of_products and any(map(products.named, usual("item", of_lines))):
        raise InputError(
            f"--item {quoted(item)} is a column of --products, and not of the lines; "
            f"to mine its values, give --level {quoted(item)} in its place"
        )


def once_each(
    products: Products, settings: BasketSettings, workspace: Session, journal: Journal
) -> Products:
    """Merge the rows of an item that has several. They must agree on its place in the hierarchy."""
    rows = products.table
    if settings.ignore_case:
        first_spelling = "min(item) OVER (PARTITION BY lower(item))"
        rows = keep(workspace, f"SELECT * REPLACE ({first_spelling} AS item) FROM {rows}")
    if not workspace.value(f"SELECT count(*) > count(DISTINCT item) FROM {rows}"):
        return replace(products, table=rows)
    levels = settings.level_roles()
    places = f"(SELECT DISTINCT {', '.join(['item', *levels])} FROM {rows})"
    if repeated := workspace.value(render("lines/repeated_products", products=places)):
        raise InputError(
            f"{products.name} puts {listed(repeated, 3)} in more than one group; "
            "keep one row for each item"
        )
    distinct_rows = f"(SELECT DISTINCT * FROM {rows})"
    if repeated := workspace.value(render("lines/repeated_products", products=distinct_rows)):
        journal.notice(
            f"Found {counted(len(repeated), 'item')} with differing rows in --products, such as "
            f"{quoted(repeated[0])}; a value on which they differ is left empty."
        )
    numbered = [f"column_{position}" for position, _ in enumerate(products.types, 1)]
    merged = render("lines/merged_products", rows=rows, columns=[*levels, *numbered])
    return replace(products, table=keep(workspace, merged))


def numbered_as_sold(products: Products, lines: Relation) -> Products:
    """Write the products' codes as 101 or as 101.0, whichever the lines do."""
    workspace = lines.session
    listed_as = _form_of_codes(workspace, products.table)
    if listed_as is None:
        return products
    sold_as = _form_of_codes(workspace, _some_items(lines))
    if sold_as in (None, listed_as):
        return products
    code = "item || '.0'" if sold_as == POINTED_CODE else "split_part(item, '.', 1)"
    item = f"if(regexp_full_match(item, '{listed_as}'), {code}, item)"
    renumbered = keep(workspace, f"SELECT * REPLACE ({item} AS item) FROM {products.table}")
    return replace(products, table=renumbered)


def _form_of_codes(workspace: Session, items: str) -> str | None:
    """Return the one way in which these items write whole numbers. With both, 1 is not 1.0."""
    forms = [
        form
        for form in (WHOLE_CODE, POINTED_CODE)
        if workspace.rows(f"SELECT 1 FROM {items} WHERE regexp_full_match(item, '{form}') LIMIT 1")
    ]
    return forms[0] if len(forms) == 1 else None


def _some_items(lines: Relation) -> str:
    select = f"SELECT CAST(item AS STRING) AS item FROM {lines.sql} LIMIT {SAMPLED_LINES}"
    return lines.bring(select)


def spelled_as_sold(products: Products, catalog: str, workspace: Session) -> Products:
    """Give each product the spelling that `--ignore-case` has chosen for its item in the lines."""
    sql = render("lines/respelled_products", products=products.table, catalog=catalog)
    return replace(products, table=keep(workspace, sql))


def report_mismatch(products: Products, lines: Relation, journal: Journal) -> None:
    """A few items are missing from any table of products. If most are, the key is in doubt."""
    sql = render("lines/unlisted_items", lines=_some_items(lines), products=products.table)
    (found,) = lines.session.rows(sql)
    if 2 * found["n_unlisted"] > found["n_items"]:
        journal.notice(
            f"Many items, such as {quoted(found['example'])}, are not in the column "
            f"{quoted(products.key)} of --products; if another holds them, give --product-key."
        )


def product_columns(source: Source, settings: BasketSettings, workspace: Session) -> list[str]:
    """The names of the columns of `--products`: none, if looking would use its rows up."""
    given = settings.products
    if not (side_tables.names_a_table(given, source) or parse_source(given).can_be_read_again):
        return []
    with side_tables.opened(given, "--products", source, settings, workspace, Unheard()) as unread:
        return list(unread.outline.columns())


def asked_label(
    products: Products, settings: BasketSettings, kept: Guesses, of_lines: Collection[str]
) -> str | None:
    """Return the products' column that `--label` or an earlier run named, if the lines lack it."""
    wanted = settings.label or kept.get("label")
    if not wanted or bare(wanted) in map(bare, of_lines):
        return None
    return products.named(wanted)


def guessed_label(products: Products, groups: Collection[str], workspace: Session) -> str | None:
    """Return the products' column of names, if their items are codes.

    Without one, the finest category says more than a bare code does, unless it is among the
    columns whose `groups` are mined as items too.
    """
    share_with_digits = f"SELECT avg(regexp_matches(item, '[0-9]')::INT) FROM {products.table}"
    if (workspace.value(share_with_digits) or 0) <= 0.5:
        return None
    texts = [name for name, type_name in products.types.items() if type_name == "VARCHAR"]
    levels = list(map(bare, groups))
    stand_ins = [name for name in category_columns(texts)[-1:] if bare(name) not in levels]
    return next(iter(usual("label", texts) + stand_ins), None)


def _key(settings: BasketSettings, columns: list[str], owner: str) -> str:
    """The column of the products that holds the item."""
    if settings.product_key:
        return find_column(settings.product_key, columns, owner)
    found = [name for name in columns if name == settings.item] or usual("item", columns) or columns
    codes = [name for name in found if not usual("label", [name])]
    if len(found) != 1 and len(codes) != 1:
        raise InputError(
            f"cannot tell which column of {owner} holds the item; "
            f"give --product-key, one of {listed(found)}"
        )
    return found[0] if len(found) == 1 else codes[0]


def _worth_keeping(
    types: Mapping[str, str], needed: list[str], settings: BasketSettings, journal: Journal
) -> list[str]:
    """Choose the columns that hold one plain value each, in their own order."""
    plain = [
        name
        for name, type_name in types.items()
        if type_name != "BLOB" and not NESTED_TYPE.fullmatch(type_name) and name != SOURCE_FILE
    ]
    if len(plain) > MOST_COLUMNS:
        journal.notice(f"Kept only the first {MOST_COLUMNS} of the columns of --products.")
    labels = [name for name in plain if bare(name) == bare(settings.label or "")]
    chosen = {*needed, *labels, *plain[:MOST_COLUMNS]}
    return [name for name in types if name in chosen]

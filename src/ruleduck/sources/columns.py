"""Finds the columns that the user named, or the obvious ones if they named none."""

import re
import unicodedata
from collections.abc import Collection, Iterable

from ruleduck.errors import InputError, quoted, suggestion

SOURCE_FILE = "source_file"
# The number that a record had before its lines were taken out of it.
ROW = "ruleduck_row"

# The name of a column of codes ends in one of these words.
ID_WORDS = {"id", "key", "code", "zip", "zipcode", "postcode", "sku"}
NUMBER_WORDS = {"no", "nr", "nbr", "num", "number", "#"}
NUMBERED_THINGS = {"invoice", "order", "receipt", "ticket", "customer", "member"}

_ID = f"(id|key|code|{'|'.join(sorted(NUMBER_WORDS))})"
_BASKET = "(basket|transaction|txn|order|invoice|receipt|ticket|cart|bill|sale)"
_ITEM = "(item|product|sku|article|stock)"
_CUSTOMER = "(customer|cust|client|member|household|shopper|buyer|loyalty(card)?|kunden?|cliente)"
_STORE = "(store|shop|branch|outlet|filiale|tienda|magasin)"
_TILL = "(till|register|terminal|checkoutlane|lane|pos|kasse)"

# For each role, patterns for a name without its case and spacing. The plainest comes first.
USUAL_NAMES = {
    "basket": (
        f"{_BASKET}{_ID}?|tid",
        f"{_BASKET}ref(erence)?|(trans|trx|amazonorder|salesorder){_ID}",
    ),
    "item": (
        f"{_ITEM}s?({_ID}|name|description|list)?|upc|ean|gtin",
        rf"{_ITEM}(\(s\)|title)|lineitem(s|sku|name|title)?",
    ),
    "numbered item": (rf"{_ITEM}{_ID}?\d+",),
    "label": (
        f"(line)?{_ITEM}(name|title|label)",
        f"(line)?{_ITEM}(description|desc)",
        "description|descr?|(artikel)?bezeichnung|descripci[oó]n|d[eé]signation",
        "item|product|article",
        "name|title|label",
    ),
    "quantity": (
        f"((line)?{_ITEM}|order|line|sales?|net|unit)?(quantity|qty)(sold|ordered|purchased)?",
        "(item|order|line|sales|net)?units(sold)?",
        "menge|anzahl|cantidad|quantit[eéà]|quantidade|aantal|pcs|pieces",
    ),
    "customer": (
        f"{_CUSTOMER}{_ID}",
        f"{_CUSTOMER}",
        f"{_CUSTOMER}?email|{_CUSTOMER}name|user{_ID}",
    ),
    # Whoever comes back again and again, whether or not they are plainly a customer.
    "person": (
        f"(.*customer|{_CUSTOMER}|user|account|card(holder)?|person|patient|visitor|student|guest"
        f"|subscriber)(unique|account|card|user)?({_ID}|name|email|ref(erence)?|sk|[gu]?uid|hash)?"
        "|email",
    ),
    "store": (f"{_STORE}({_ID})?", f"{_STORE}(name|location)"),
    "till": (f"{_TILL}({_ID}|name)?",),
    # It may be a store, or the shelf or warehouse of one line.
    "place": (f"(location|site)({_ID}|name)?",),
    "time": (
        f"({_BASKET}|sales|purchase)?(date|day|datetime|timestamp)|(sold|ordered|purchased)(at|on)",
        "(trans|trx|business|trading|sold)(date|day)|dateof(sale|purchase)|datum|fecha",
        f"created(at|on)|({_BASKET}|sales|purchase)?(time|dt|ts)",
    ),
    # It may be the time of the sale, or some date of one line.
    "date": (".*(date|time|stamp|dt|dttm)|date.*|when|created",),
    "other event": (
        ".*(ship|deliver|dispatch|fulfil|pick|due|paid|pay|refund|return|cancel|update|modif|edit"
        "|load|import|export|sync|ingest|etl|expir|before|valid|launch|release|birth|added).*",
    ),
    "money": (
        ".*(total|price|amount|discount|balance|revenue|refund(ed|s)?|shipping|cost|profit)"
        "|(net|gross)(sales|value)?|sales(value)?|tax(es)?|vat|fees?",
    ),
    "row number": (r"id|index|row|unnamed:0",),
}

# Patterns for the names of columns that group products, from the broadest kind to the finest.
CATEGORY_NAMES = (
    "department|dept|division|level1",
    "category|group|family|aisle|commodity|class|kategorie|warengruppe|cat[eé]gor(ie|[ií]a)|level2",
    "sub(category|group|commodity|class)|type|level3",
)


def bare(name: str) -> str:
    """A name without its case and spacing."""
    return re.sub(r"[\s_.-]", "", unicodedata.normalize("NFKC", name).casefold())


def usual(role: str, columns: Iterable[str]) -> list[str]:
    """The columns that have the plainest of the role's usual names.

    >>> usual("basket", ["Invoice No.", "InvoiceDate"])
    ['Invoice No.']
    >>> usual("customer", ["email", "CustomerID"]), usual("customer", ["email"])
    (['CustomerID'], ['email'])
    """
    bare_names = {name: bare(name) for name in columns}
    for pattern in USUAL_NAMES[role]:
        if found := [name for name, plain in bare_names.items() if re.fullmatch(pattern, plain)]:
            return found
    return []


def category_columns(columns: Iterable[str]) -> list[str]:
    """The columns that are named like groups of products, the broadest first.

    >>> category_columns(["sku", "product_type", "brand", "Department"])
    ['Department', 'product_type']
    """
    names = list(columns)
    levels = []
    for pattern in CATEGORY_NAMES:
        whole_name = re.compile(f"(product|item|article)?({pattern})(name|desc|description)?")
        levels += [name for name in names if whole_name.fullmatch(bare(name))][:1]
    return levels


def is_named_as_name(name: str) -> bool:
    """Whether a column's name says that it holds what things are called."""
    return bool(re.search("(name|title|label)$", bare(name)))


def is_named_as_words(name: str) -> bool:
    """Whether a column's name says that it holds names or descriptions."""
    return is_named_as_name(name) or bool(re.search("desc(ription)?$", bare(name)))


def is_named_as_item_code(name: str) -> bool:
    """Whether a column's name says that it holds the codes of items.

    >>> [name for name in ("StockCode", "Lineitem sku", "product") if is_named_as_item_code(name)]
    ['StockCode', 'Lineitem sku']
    """
    return bool(re.fullmatch(f"{_ITEM}{_ID}|.*sku|upc|ean|gtin|asin|plu|(bar)?code", bare(name)))


def is_named_as_id(name: str) -> bool:
    """Whether a column's name leaves no doubt that its values identify things.

    >>> [name for name in ("CustomerID", "zip", "paid", "room_num") if is_named_as_id(name)]
    ['CustomerID', 'zip']
    """
    return _last_word(name) in ID_WORDS


def is_named_as_serial(name: str) -> bool:
    """Whether a column's name says that it may number the rows, one after the other.

    >>> [name for name in ("InvoiceNo", "customer", "stock") if is_named_as_serial(name)]
    ['InvoiceNo', 'customer']
    """
    return _last_word(name) in NUMBER_WORDS or name.casefold() in NUMBERED_THINGS


def is_code(name: str) -> bool:
    """Whether a column's name says that its values may identify things.

    Every id is a code. But "stock" and "room_num" may as well be amounts, as a learner takes them.

    >>> [name for name in ("CustomerID", "paid", "stock", "room_num") if is_code(name)]
    ['CustomerID', 'stock', 'room_num']
    """
    if _last_word(name) in ID_WORDS | NUMBER_WORDS:
        return True
    return any(usual(role, [name]) for role in ("basket", "item", "numbered item"))


def _last_word(name: str) -> str:
    words = re.split(r"[\s_.-]+|(?<=[a-z])(?=[A-Z#])", name.strip(" ."))
    return words[-1].casefold()


def find_column(wanted: str, columns: Collection[str], owner: str) -> str:
    """A column by its name, in any case and spacing that leaves no doubt."""
    if wanted in columns:
        return wanted
    matches = [name for name in columns if bare(name) == bare(wanted)]
    if len(matches) != 1:
        raise InputError(f"{owner} has no column {quoted(wanted)}; {suggestion(wanted, columns)}")
    return matches[0]


def find_columns(wanted: Iterable[str], columns: Collection[str], owner: str) -> list[str]:
    """Columns by name, where `FIRST..LAST` is a range.

    >>> find_columns(["b..d", "a"], "abcde", "the table")
    ['a', 'b', 'c', 'd']
    """
    names = list(columns)
    found = set()
    for each in wanted:
        ends = [each] if each in names else each.split("..", 1)
        places = [names.index(find_column(end, names, owner)) for end in ends]
        found.update(names[min(places) : max(places) + 1])
    return [name for name in names if name in found]


def distinct_names(headings: Iterable[str]) -> dict[str, str]:
    """Each heading under a name that SQL can tell from the others.

    >>> distinct_names(["", "tea", "Tea"])
    {'column1': '', 'tea': 'tea', 'Tea_3': 'Tea'}
    """
    names: dict[str, str] = {}
    taken = set()
    for place, heading in enumerate(headings, 1):
        name = heading or f"column{place}"
        while name.lower() in taken:
            name += f"_{place}"
        taken.add(name.lower())
        names[name] = heading
    return names

"""The headings under which `--help` lists options. An option has the same one on every command."""

COLUMNS = "Columns"
THRESHOLDS = "Thresholds"
ROWS = "Rows"
BASKETS = "Baskets"
FILTERS = "Filters"
OUTPUT = "Output"
RESULTS = "Store and job"
WINDOW = "Window"
EVIDENCE = "Revenue, customers and context"
HIERARCHY = "Products and categories"
NIGHTLY = "Unattended runs"
FILES = "Text files and workbooks"
RESOURCES = "Limits and resources"

# The help has them in this order, after those that the examples use and any of the command's own.
ORDER = (
    COLUMNS, THRESHOLDS, ROWS, BASKETS, FILTERS, OUTPUT, RESULTS, WINDOW, EVIDENCE, HIERARCHY,
    NIGHTLY, FILES, RESOURCES,
)  # fmt: skip

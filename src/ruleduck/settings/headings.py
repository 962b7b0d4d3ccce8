"""The headings under which `--help` lists options. An option has the same one on every command."""

ROWS, COLUMNS, BASKETS, FILES = "Rows", "Columns", "Baskets", "Text files and workbooks"
THRESHOLDS, FILTERS, OUTPUT = "Thresholds", "Filters", "Output"
RESULTS, RESOURCES = "Store and job", "Limits and resources"
HIERARCHY, EVIDENCE = "Hierarchy", "Revenue and customers"
WINDOW, NIGHTLY = "Window", "Unattended runs"

"""The headings under which `--help` lists options."""

ROWS, COLUMNS, BASKETS, FILES = "Rows", "Columns", "Baskets", "Text files and workbooks"
THRESHOLDS, RESULTS, RESOURCES = "Thresholds", "Results", "Resources"
HIERARCHY, EVIDENCE, STEERING = "Hierarchy", "Revenue and customers", "Which rules"
WINDOW, NIGHTLY = "Window", "Unattended runs"

"""The views that compare runs, in the order in which they depend on each other."""

CHANGE_VIEWS: tuple[str, ...] = ("latest_pairs", "rule_changes", "rule_comparisons")

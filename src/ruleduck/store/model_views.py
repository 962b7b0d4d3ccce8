"""The views of models and subgroups, in the order in which they depend on each other."""

MODEL_VIEWS = (
    "model_history",
    "models",
    "model_rule_history",
    "model_rules",
    "model_classes",
    "model_terms",
    "subgroup_searches",
    "subgroup_history",
    "subgroups",
    "conditions",
    "coverage_points",
)

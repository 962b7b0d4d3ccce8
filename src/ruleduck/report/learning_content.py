"""What the pages of a model and of subgroups hold."""

from ruleduck.report.learning_facts import Distribution, ModelFacts, SubgroupFacts
from ruleduck.report.plotly_json import Json
from ruleduck.report.words import clipped

MOST_CLASSES = 8
OTHER_QUALITIES = ("wracc", "lift", "chi-square")


def model_content(facts: ModelFacts) -> Json:
    model = facts.model
    classes = list(dict.fromkeys([facts.default_class, *facts.classes]))[:MOST_CLASSES]
    has_plot = len(facts.classes) > 1 and len(facts.rules) > 1
    plots = [(clipped(name, 40), facts.coverage(name)) for name in classes if has_plot]
    scores = {"training": facts.training, "unseen": facts.cross_validation}
    return _table(facts.distribution) | {
        "form": model.form,
        "task": model.task,
        "target": model.target,
        "trend": str(model).partition("\n")[0] if model.trend else "",
        "n_rules": len(facts.rules) - 1,
        "n_classes": len(facts.classes),
        "scores": {name: vars(score) for name, score in scores.items() if score},
        "plots": {"coverage": plots} if plots else {},
    }


def subgroup_content(facts: SubgroupFacts) -> Json:
    """The run's own quality comes first, then qg from small g to large, then the others."""
    search = facts.search
    own = search["quality_function"], search["g"]
    choices = [own]
    if facts.has_classes:
        negatives = search["total_count"] - search["total_positives"]
        powers = range(max(3, len(str(negatives)) + 1))
        choices += [("qg", 10**power) for power in (*powers[:1], *powers[1:][-3:])]
        choices += [(name, None) for name in OTHER_QUALITIES]
    plots = [
        ((f"g = {g:,g}" if name == "qg" else name) + " (this run)" * ((name, g) == own), plot)
        for name, g in dict.fromkeys(choices)
        if (plot := facts.coverage(name, g))
    ]
    return _table(facts.distribution) | {
        "search": search,
        "plots": {"coverage": plots} if plots else {},
    }


def _table(distribution: Distribution) -> Json:
    means = [row["mean"] for row in (distribution.whole, *distribution.rows)]
    known = [mean for mean in means if mean is not None]
    reach = max((abs(mean - known[0]) for mean in known), default=0)
    return vars(distribution) | {"reach": reach or 1}

"""Chooses what the page of a model, or of subgroups, holds."""

from ruleduck.learning.subgroups.discovery import SIGNIFICANCE
from ruleduck.report.learning_facts import Distribution, ModelFacts, SubgroupFacts
from ruleduck.report.plotly_json import Choice, Json
from ruleduck.report.words import clipped

MOST_CLASSES = 8
OTHER_QUALITIES = ("wracc", "lift", "chi-square")
MEANINGS = {
    "wracc": "weighted relative accuracy, or the rows of the class that a group has beyond its "
    "fair share, as a share of all rows. It favours large groups.",
    "qg": "a group’s rows of the class, divided by its other rows plus a number g. A small g "
    "favours pure groups, and a large one large groups.",
    "lift": "how many times as common the class is in a group as in all rows. It favours pure "
    "groups, however small.",
    "chi-square": "how far a group is from what chance would give. It favours the best evidence.",
    "mean-shift": "the distance of a group’s mean from the overall one, times the square root of "
    "its rows.",
}


def model_content(facts: ModelFacts) -> Json:
    """Return the variables of the template `learn.html`."""
    model = facts.model
    plots = []
    if len(facts.classes) > 1 and len(facts.rules) > 1:
        classes = list(dict.fromkeys([facts.default_class, *facts.classes]))[:MOST_CLASSES]
        plots = [Choice(clipped(name, 40), facts.coverage(name)) for name in classes]
    scores = {"training": facts.training, "unseen": facts.cross_validation}
    return _table(facts.distribution) | {
        "form": model.form,
        "task": model.task,
        "target": model.target,
        "trend": str(model).partition("\n")[0] if model.trend else "",
        "n_rules": len(facts.rules) - 1,  # The last one is the default.
        "n_classes": len(facts.classes),
        "scores": {name: vars(score) for name, score in scores.items() if score},
        "plots": {"coverage": plots} if plots else {},
    }


def subgroup_content(facts: SubgroupFacts) -> Json:
    """Return the variables of the template `subgroups.html`.

    The run's own quality is plotted first, then qg from small g to large, then the others.
    """
    search = facts.search
    own = (search["quality_function"], search["g"])
    qualities = [own]
    if facts.has_classes:
        negatives = search["total_count"] - search["total_positives"]
        qualities += [("qg", g) for g in _values_of_g(negatives)]
        qualities += [(name, None) for name in OTHER_QUALITIES]
    plots = []
    for name, g in dict.fromkeys(qualities):
        label = f"qg, g = {g:,g}" if name == "qg" else name
        if (name, g) == own:
            label += " (this run)"
        if plot := facts.coverage(name, g):
            plots.append(Choice(label, plot))
    return _table(facts.distribution) | {
        "search": search,
        "meanings": {name: MEANINGS[name] for name, _ in qualities},
        "significance": SIGNIFICANCE,
        "plots": {"coverage": plots} if plots else {},
    }


def _values_of_g(negatives: int) -> list[int]:
    """Return 1, and up to three powers of ten that end just above the number of negatives.

    >>> _values_of_g(5), _values_of_g(54_321)
    ([1, 10, 100], [1, 1000, 10000, 100000])
    """
    highest = max(2, len(str(negatives)))
    lowest = max(1, highest - 2)
    return [1, *(10**power for power in range(lowest, highest + 1))]


def _table(distribution: Distribution) -> Json:
    """Return the table's variables. `reach` is the largest shift of a mean, which fills its bar."""
    rows = [distribution.whole, *distribution.rows]
    means = [row["mean"] for row in rows if row["mean"] is not None]
    reach = max((abs(mean - means[0]) for mean in means), default=0)
    return vars(distribution) | {"reach": reach or 1}

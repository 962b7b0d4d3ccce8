"""How well a stored model predicts."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ruleduck.learning.models.model import Model


@dataclass(frozen=True)
class Score:
    measure: str
    """`accuracy` or `rmse`."""
    value: float
    baseline: float
    """Of always guessing the commonest class, or the mean."""


def scores_of(model: Model, summary: Mapping[str, Any]) -> tuple[Score | None, Score | None]:
    """On the training rows and by cross-validation, from the model's row of `stored_models`."""
    measure = "accuracy" if model.classes else "rmse"

    def score(prefix: str) -> Score | None:
        value = summary[f"{prefix}_score"]
        return None if value is None else Score(measure, value, summary[f"{prefix}_baseline"])

    return score("training"), score("cv")

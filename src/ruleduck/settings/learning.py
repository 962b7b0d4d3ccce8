"""What `learn`, `subgroups` and `predict` can be told."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, ClassVar, Literal

from ruleduck.errors import InputError
from ruleduck.settings.headings import COLUMNS
from ruleduck.settings.options import (
    Names,
    Number,
    choices,
    number,
    one_of,
    option,
    switch,
    text,
    texts,
    unicode,
    whole,
)
from ruleduck.settings.source import Shape, SourceSettings
from ruleduck.settings.storing import StoringSettings

# The headings of `--help` that only these commands have.
CONDITIONS = "Conditions"
MODEL = "Model"
SEARCH = "Search"
INTEREST = "Interest"

ConditionKind = Literal["equal", "not-equal", "set", "cut", "missing"]
ConditionKinds = ConditionKind | Iterable[ConditionKind]
ModelForm = Literal["list", "set"]
Task = Literal["classification", "regression", "clustering"]
ListHeuristic = Literal["minority", "entropy", "gini"]
SetHeuristic = Literal["m-estimate", "laplace", "precision"]
Heuristic = Literal[ListHeuristic, SetHeuristic]
ClassQuality = Literal["wracc", "qg", "lift", "chi-square"]
Quality = Literal[ClassQuality, "mean-shift"]
Direction = Literal["high", "low", "both"]
SearchKind = Literal["exact", "beam"]

# The first heuristic of each form is its default.
HEURISTICS = {"list": choices(ListHeuristic), "set": choices(SetHeuristic)}
# By default, the m-estimate draws a rule's precision towards the prior as this many rows would.
M = 16
# A subgroup is compared with every subset of its conditions.
LONGEST_SUBGROUP = 10
MOST_BINS = 1000
MOST_CONDITIONS = 32
WIDEST_BEAM = 1000
MOST_FOLDS = 100
MOST_SUBGROUPS = 10_000


def condition_kinds(value: object) -> tuple[str, ...]:
    kinds = [kind.strip() for each in texts(value) for kind in each.split(",")]
    return tuple(map(one_of(ConditionKind), kinds))


def class_name(value: object) -> str:
    """Spell a class as DuckDB would, which writes true and false in lower case."""
    return str(value).lower() if isinstance(value, bool) else unicode(value)


@dataclass(frozen=True, kw_only=True)
class TableSettings(SourceSettings):
    """A learner's source is always a table, and never baskets, so its shape is no option."""

    if TYPE_CHECKING:  # mypy does not see that a ClassVar takes an inherited keyword away.
        shape: Shape = field(init=False)
    else:
        shape: ClassVar[Shape] = "attributes"


@dataclass(frozen=True, kw_only=True)
class ExampleSettings(StoringSettings, TableSettings):
    """Which columns conditions are made of, and what they are to explain."""

    target: str | None = option(text, "COLUMN", "The column that the rules are about.", COLUMNS)
    column: Names = option(
        texts, "COLUMN", "Use only this column, or the range FIRST..LAST. Repeatable.", COLUMNS, ()
    )
    ignore_column: Names = option(texts, "COLUMN", "Never use this one. Repeatable.", COLUMNS, ())
    categorical: Names = option(
        texts, "COLUMN", "Its numbers are names, with no order. Repeatable.", COLUMNS, ()
    )
    conditions: ConditionKinds = option(
        condition_kinds,
        "KIND",
        f"Use only these kinds: {', '.join(choices(ConditionKind))}. Repeatable.",
        CONDITIONS,
        (),
    )
    bins: int | None = option(
        whole(2, MOST_BINS),
        "N",
        "Ranges to cut a number into: 128, or fewer in a wide table.",
        CONDITIONS,
    )

    def named_columns(self) -> tuple[str, ...]:
        return (self.target, *self.column) if self.target else tuple(self.column)

    def allows(self, kind: str) -> bool:
        return not self.conditions or kind in self.conditions


@dataclass(frozen=True, kw_only=True)
class LearnSettings(ExampleSettings):
    """Everything that `learn` can be told, apart from the source itself."""

    target: str | None = option(
        text, "COLUMN", "The column to predict. Without it, the rules describe clusters.", COLUMNS
    )
    model: ModelForm = option(
        one_of(ModelForm), "list|set", "Ordered rules, or rules that vote.", MODEL, "list"
    )
    task: Task | None = option(
        one_of(Task),
        "NAME",
        "classification, regression or clustering. By default the target decides.",
        MODEL,
    )
    heuristic: Heuristic | None = option(
        one_of(Heuristic),
        "NAME",
        "For a list: minority, entropy or gini. For a set: m-estimate, laplace or precision.",
        SEARCH,
    )
    m: Number | None = option(number, "NUMBER", f"The m of the m-estimate.  [default: {M}]", SEARCH)
    beam: int = option(whole(1, WIDEST_BEAM), "N", "Rules to refine at each step.", SEARCH, 5)
    max_conditions: int = option(
        whole(1, MOST_CONDITIONS), "N", "The most conditions in a rule.", CONDITIONS, 10
    )
    min_count: int | None = option(whole(1), "N", "The fewest rows that a rule may cover.", MODEL)
    max_rules: int | None = option(
        whole(0), "N", "Fit the model into this many rules and a default.", MODEL
    )
    no_prune: bool = option(
        switch, "", "Fit the rows as closely as possible, noise and all.", MODEL, False
    )
    no_trend: bool = option(switch, "", "Let each rule predict a constant number.", MODEL, False)
    sample: int = option(
        whole(100), "N", "Search among about this many distinct rows at most.", SEARCH, 100_000
    )
    cross_validate: int | None = option(
        whole(2, MOST_FOLDS), "FOLDS", "Also measure the model on unseen rows.", MODEL
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        allowed = HEURISTICS[self.model]
        if self.heuristic not in (None, *allowed):
            raise InputError(
                f"--heuristic {self.heuristic} does not apply to --model {self.model}; "
                f"choose from {', '.join(allowed)}"
            )
        if self.m is not None and (self.heuristic or allowed[0]) != "m-estimate":
            raise InputError("--m needs --model set, with the heuristic m-estimate")
        if self.target is None and self.task in ("classification", "regression"):
            raise InputError(f"--task {self.task} needs a --target")
        if self.target is not None and self.task == "clustering":
            raise InputError("--task clustering takes no --target")
        if self.needs_classes and (self.target is None or self.task == "regression"):
            raise InputError("--model set and --heuristic need a --target that holds classes")
        if self.target is None and (self.cross_validate or self.no_prune):
            raise InputError("--cross-validate and --no-prune need a --target")

    @property
    def needs_classes(self) -> bool:
        """Whether some option makes sense only if the target holds classes."""
        return self.model == "set" or self.heuristic is not None or self.task == "classification"

    @property
    def needs_number(self) -> bool:
        """Whether some option makes sense only if the target, if any, is a number."""
        return self.task in ("regression", "clustering")


@dataclass(frozen=True, kw_only=True)
class SubgroupSettings(ExampleSettings):
    """Everything that `subgroups` can be told, apart from the source itself."""

    positive: str | int | bool | None = option(
        class_name, "VALUE", "The class of interest. By default the rarest.", COLUMNS
    )
    bins: int = option(whole(2, MOST_BINS), "N", "Ranges to cut a number into.", CONDITIONS, 8)
    max_conditions: int = option(
        whole(1, LONGEST_SUBGROUP), "N", "The most conditions in a subgroup.", CONDITIONS, 3
    )
    quality: Quality | None = option(
        one_of(Quality),
        "NAME",
        f"{', '.join(choices(Quality))}. By default wracc, or mean-shift for a number.",
        SEARCH,
    )
    g: Number | None = option(
        number, "NUMBER", "The g of TP/(FP+g). More gives larger subgroups.  [default: 1]", SEARCH
    )
    direction: Direction | None = option(
        one_of(Direction), "NAME", "Seek high or low means, or both.", SEARCH
    )
    top: int = option(whole(1, MOST_SUBGROUPS), "N", "How many subgroups to find.", SEARCH, 10)
    min_count: int | None = option(whole(1), "N", "The fewest rows in a subgroup.", SEARCH)
    search: SearchKind | None = option(
        one_of(SearchKind), "exact|beam", "By default exact, unless that is slow.", SEARCH
    )
    beam: int | None = option(
        whole(1, WIDEST_BEAM),
        "N",
        "Subgroups to refine at each step. Implies --search beam.",
        SEARCH,
    )
    diverse: bool = option(
        switch, "", "Weigh down the rows that earlier subgroups cover.", INTEREST, False
    )
    require: Names = option(
        texts, "COLUMN", "Every subgroup must mention it. Repeatable.", INTEREST, ()
    )
    condition_cost: Number | None = option(
        number, "NUMBER", "Take this off the quality for each condition.", INTEREST
    )
    known: Names = option(
        texts, "SQL", "Discount what this condition already explains. Repeatable.", INTEREST, ()
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.target is None:
            raise InputError("give --target, the column that subgroups are to be unusual in")
        if self.g is not None and self.quality not in (None, "qg"):
            raise InputError(f"--g needs --quality qg, not {self.quality}")
        if self.g == 0:
            raise InputError("--g must be above 0, or every pure subgroup is infinitely good")
        if self.beam and self.search == "exact":
            raise InputError("--beam and --search exact exclude each other; give one of them")
        if self.needs_classes and self.needs_number:
            raise InputError(
                "mean-shift and --direction are for a number; --positive, --g and the other "
                "qualities are for a class"
            )
        if len(tuple(self.require)) > self.max_conditions:
            raise InputError("--require names more columns than --max-conditions allows")

    @property
    def needs_classes(self) -> bool:
        """Whether some option makes sense only if the target holds classes."""
        if self.positive is not None or self.g is not None:
            return True
        return self.quality in choices(ClassQuality)

    @property
    def needs_number(self) -> bool:
        """Whether some option makes sense only if the target is a number."""
        return self.quality == "mean-shift" or self.direction is not None


@dataclass(frozen=True, kw_only=True)
class PredictSettings(TableSettings):
    """How to read the new rows, and what to keep of them."""

    keep_column: Names = option(
        texts, "COLUMN", "Copy only this column to the output. Repeatable.", COLUMNS, ()
    )
    ignore_case: bool = option(
        switch, "", "Match the model's values whatever their case and blanks.", COLUMNS, False
    )

"""A learnt model, as plain values: its text, its SQL, and its rules made exclusive."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from ruleduck.errors import InputError, counted
from ruleduck.learning.examples.conditions import (
    Condition,
    Conjunction,
    is_impossible,
    shown,
    simplified,
    sql_column,
    sql_of,
    sql_value,
    text_of,
)
from ruleduck.learning.models.trend import Term

SHOWN_DIGITS = 5
LONGEST_FLAT_SUM = 8


@dataclass(frozen=True)
class Rule:
    """A rule, and what it met in the training rows: classes, or else a number."""

    conditions: Conjunction
    count: int
    """In a list, the training rows that it fired for. In a set, all that it covers."""
    class_counts: tuple[int, ...] = ()
    first_counts: tuple[int, ...] = ()
    """The class counts of the rows that no earlier rule covers."""
    mean: float | None = None
    value: float | None = None
    """What it predicts, before the trend is added."""
    rmse: float | None = None
    exceptions: tuple[Conjunction, ...] = ()
    """It does not fire where any of these holds."""

    @property
    def description(self) -> str:
        tests = [str(condition) for condition in self.conditions]
        tests += [f"not ({text_of(exception)})" for exception in self.exceptions]
        return " and ".join(tests) or "true"

    def sql(self) -> str:
        tests = [sql_of(self.conditions)]
        for exception in self.exceptions:
            tests.append(f"({' OR '.join(each.negated().sql() for each in exception)})")
        return " AND ".join(tests)


@dataclass(frozen=True)
class Model:
    """A list or a set of rules. A *label* is the place of a class in `classes`."""

    form: str
    """`list`, `set`, or `exclusive` for a list whose rules no longer have an order."""
    task: str
    target: str | None
    target_kind: str | None
    classes: tuple[str, ...]
    class_counts: tuple[int, ...]
    rules: tuple[Rule, ...]
    """The last is the default."""
    trend: tuple[Term, ...] = ()

    @cached_property
    def commonest_first(self) -> list[int]:
        """The labels, in the order that settles ties."""
        return sorted(range(len(self.classes)), key=lambda label: -self.class_counts[label])

    @cached_property
    def priors(self) -> list[float]:
        total = sum(self.class_counts)
        return [count / total for count in self.class_counts]

    def label_of(self, rule: Rule) -> int:
        """Return the label of the class that a rule predicts."""
        return max(self.commonest_first, key=lambda label: rule.class_counts[label])

    def conditions(self) -> list[Condition]:
        conjunctions = (each for rule in self.rules for each in (rule.conditions, *rule.exceptions))
        return [condition for conjunction in conjunctions for condition in conjunction]

    def columns(self) -> dict[str, str]:
        """Return the kind of each column that the model reads."""
        tested = {each.column: each.kind for each in self.conditions()}
        return tested | {term.column: term.kind for term in self.trend}

    def predictions(self) -> list[str]:
        """Write what each rule predicts: a class, the number of a cluster, or an amount."""
        if self.classes:
            return [self.classes[self.label_of(rule)] for rule in self.rules]
        if self.target is None:
            return [str(position) for position in range(1, len(self.rules) + 1)]
        values = [_short(rule.value or 0, self._digits()) for rule in self.rules]
        return [f"trend + {each}".replace("+ -", "- ") for each in values] if self.trend else values

    def rule_texts(self) -> list[str]:
        subject = shown(self.target or "cluster")
        texts = []
        for rule, says in zip(self.rules, self.predictions(), strict=True):
            is_default = rule is self.rules[-1] and self.form != "exclusive"
            outcome = f"{subject} = {shown(says) if self.classes else says}"
            texts.append(outcome if is_default else f"if {rule.description} then {outcome}")
        return texts

    def __str__(self) -> str:
        lines = []
        if self.trend:
            digits = self._digits()
            terms = [f"{_short(term.slope, digits)} * {shown(term.column)}" for term in self.trend]
            lines.append("trend = " + " + ".join(terms).replace("+ -", "- "))
        for place, (rule, text) in enumerate(zip(self.rules, self.rule_texts(), strict=True)):
            lines.append(f"{self._lead(place)}{text}  [{self._evidence(rule)}]")
        return "\n".join(lines)

    def _lead(self, place: int) -> str:
        """Return the word that joins a rule's line to the one before."""
        if place == 0:
            return ""
        if self.form == "list":
            return "else "
        is_default = place == len(self.rules) - 1
        return "otherwise " if self.form == "set" and is_default else ""

    def _digits(self) -> int:
        """Say how many digits to show of a trend and its constants.

        A column far from 0, such as a year, gives large terms that all but cancel, and needs more.
        """
        size = sum(abs(term.slope) * max(-term.low, term.high) for term in self.trend)
        spread = sum(abs(term.slope) * (term.high - term.low) for term in self.trend)
        if not spread:
            return SHOWN_DIGITS
        return SHOWN_DIGITS + max(int(math.log10(size / spread)), 0)

    def _evidence(self, rule: Rule) -> str:
        rows = counted(rule.count, "row")
        if rule.mean is not None:
            return f"{rows}, mean {_short(rule.mean)}"
        if self.classes and rule.count:
            return f"{rule.class_counts[self.label_of(rule)]:,} of {rows}"
        return rows

    def exclusive(self) -> "Model":
        """Rewrite a list so that exactly one rule holds for any row, and their order is free.

        Each rule gains the negation of every earlier rule that overlaps it. Multiplying those out
        could take exponentially many rules, so one that is no single condition stays an exception.
        """
        if self.form == "set":
            raise InputError("only a list can be made exclusive; the rules of a set vote")
        if self.form == "exclusive":
            return self
        rules = [
            _excluding(rule, [each.conditions for each in self.rules[:place]])
            for place, rule in enumerate(self.rules)
        ]
        return replace(self, form="exclusive", rules=tuple(rules))

    def sql(self) -> str:
        """Write one expression for the prediction."""
        tests = [rule.sql() for rule in self.rules]
        if self.form == "set":
            return self.winner_sql([votes_sql(tests, line) for line in self.counts_by_class()])
        if self.task != "regression":
            return self.first_sql(tests, list(map(self.class_sql, self.predictions())))
        steps = self.first_sql(tests, [sql_float(rule.value or 0) for rule in self.rules])
        return "\n+ ".join([steps, *map(_term_sql, self.trend)])

    def class_sql(self, name: str) -> str:
        return sql_value(self.target_kind or "number", name)

    def counts_by_class(self) -> list[tuple[int, ...]]:
        """Return, for each class, its count in each rule."""
        return list(zip(*(rule.class_counts for rule in self.rules), strict=True))

    def first_sql(self, tests: Sequence[str], results: Sequence[str]) -> str:
        """Write the SQL that gives the result of the first test to hold."""
        pairs = zip(tests, results, strict=True)
        branches = [f"  WHEN {test} THEN {result}" for test, result in pairs]
        if len(branches) > 1 and self.form != "exclusive":
            branches[-1] = f"  ELSE {results[-1]}"
        return "\n".join(["CASE", *branches, "END"])

    def winner_sql(self, votes: Sequence[str]) -> str:
        """Write the SQL for the class with the most of these votes, or else the default's."""
        default = self.class_sql(self.classes[self.label_of(self.rules[-1])])
        if len(self.rules) == 1:
            return default
        lines = [f"CASE GREATEST({', '.join(votes)})", f"  WHEN 0 THEN {default}"]
        lines += [
            f"  WHEN {votes[label]} THEN {self.class_sql(self.classes[label])}"
            for label in self.commonest_first
        ]
        return "\n".join([*lines, "END"])


def votes_sql(tests: Sequence[str], counts: Sequence[int]) -> str:
    """Write the SQL that sums these counts over the rules that hold, without the default."""
    voters = zip(tests[:-1], counts[:-1], strict=True)
    return _sum_sql([f"CASE WHEN {test} THEN {n} ELSE 0 END" for test, n in voters if n])


def _excluding(rule: Rule, earlier: list[Conjunction]) -> Rule:
    """Narrow a rule so that it holds only where none of the earlier rules does."""
    conditions = rule.conditions
    rivals = earlier
    # Each condition that the rule gains may shorten more rivals to a single condition.
    while not is_impossible(conditions):
        rivals = [
            _not_implied(rival, conditions)
            for rival in rivals
            if not is_impossible([*conditions, *rival])
        ]
        if () in rivals:  # An earlier rule takes all of its rows, so it gets a contradiction.
            any_condition = earlier[0][0]
            return replace(rule, conditions=(any_condition, any_condition.negated()))
        negations = [rival[0].negated() for rival in rivals if len(rival) == 1]
        if not negations:
            break
        conditions = simplified([*conditions, *negations])
        rivals = [rival for rival in rivals if len(rival) > 1]
    return replace(rule, conditions=conditions, exceptions=tuple(dict.fromkeys(rivals)))


def _not_implied(tests: Conjunction, given: Conjunction) -> Conjunction:
    """Return those of the tests that may fail where the given conditions hold."""
    return tuple(test for test in tests if not is_impossible([*given, test.negated()]))


def sql_float(value: float) -> str:
    """Write a float with an exponent: SQL reads 0.5 as a decimal, whose arithmetic can overflow."""
    written = repr(float(value)).upper()
    return written if "E" in written else f"{written}E0"


def _short(value: float, digits: int = SHOWN_DIGITS) -> str:
    """Round a number for people, who would rather read 123456 than 1.2346e+05."""
    return f"{value:.0f}" if 10**digits <= abs(value) < 1e15 else f"{value:.{digits}g}"


def _term_sql(term: Term) -> str:
    column = sql_column(term.column, term.kind)
    slope, low, high, fill = map(sql_float, (term.slope, term.low, term.high, term.fill))
    return (
        f"{slope} * CASE WHEN {column} IS NULL THEN {fill} WHEN {column} < {low} THEN {low} "
        f"WHEN {column} > {high} THEN {high} ELSE {column} END"
    )


def _sum_sql(terms: Sequence[str]) -> str:
    """Add a long sum in halves, as databases limit the depth of an expression."""
    if len(terms) <= LONGEST_FLAT_SUM:
        return "\n    + ".join(terms) or "0"
    middle = len(terms) // 2
    return f"({_sum_sql(terms[:middle])})\n    + ({_sum_sql(terms[middle:])})"

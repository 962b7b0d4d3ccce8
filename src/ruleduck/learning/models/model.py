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


@dataclass(frozen=True)
class Rule:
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
        tests = [*map(str, self.conditions), *(f"not ({text_of(e)})" for e in self.exceptions)]
        return " and ".join(tests) or "true"

    def sql(self) -> str:
        tests = [sql_of(self.conditions)]
        for exception in self.exceptions:
            tests.append(f"({' OR '.join(each.negated().sql() for each in exception)})")
        return " AND ".join(tests)


@dataclass(frozen=True)
class Model:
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
        return max(self.commonest_first, key=rule.class_counts.__getitem__)

    def conditions(self) -> list[Condition]:
        return [t for rule in self.rules for c in (rule.conditions, *rule.exceptions) for t in c]

    def columns(self) -> dict[str, str]:
        """The kind of each column that it reads."""
        tested = {each.column: each.kind for each in self.conditions()}
        return tested | {term.column: term.kind for term in self.trend}

    def predictions(self) -> list[str]:
        """What each rule says."""
        if self.classes:
            return [self.classes[self.label_of(rule)] for rule in self.rules]
        if self.target is None:
            return [str(position) for position in range(1, len(self.rules) + 1)]
        values = [_short(rule.value or 0, self._digits()) for rule in self.rules]
        return [f"trend + {each}".replace("+ -", "- ") for each in values] if self.trend else values

    def rule_texts(self) -> list[str]:
        subject, texts = shown(self.target or "cluster"), []
        for rule, says in zip(self.rules, self.predictions(), strict=True):
            is_default = rule is self.rules[-1] and self.form != "exclusive"
            outcome = f"{subject} = {shown(says) if self.classes else says}"
            texts.append(outcome if is_default else f"if {rule.description} then {outcome}")
        return texts

    def __str__(self) -> str:
        lines = []
        if self.trend:
            digits = self._digits()
            terms = " + ".join(f"{_short(t.slope, digits)} * {shown(t.column)}" for t in self.trend)
            lines.append(f"trend = {terms.replace('+ -', '- ')}")
        for place, (rule, text) in enumerate(zip(self.rules, self.rule_texts(), strict=True)):
            is_last = place == len(self.rules) - 1
            lead = {"list": "else ", "set": "otherwise " * is_last}.get(self.form, "")
            lines.append(f"{lead if place else ''}{text}  [{self._evidence(rule)}]")
        return "\n".join(lines)

    def _digits(self) -> int:
        """A column far from 0, such as a year, gives large terms that all but cancel."""
        size = sum(abs(t.slope) * max(-t.low, t.high) for t in self.trend)
        spread = sum(abs(t.slope) * (t.high - t.low) for t in self.trend)
        return SHOWN_DIGITS + (max(int(math.log10(size / spread)), 0) if spread else 0)

    def _evidence(self, rule: Rule) -> str:
        rows = counted(rule.count, "row")
        if rule.mean is not None:
            return f"{rows}, mean {_short(rule.mean)}"
        if self.classes and rule.count:
            return f"{rule.class_counts[self.label_of(rule)]:,} of {rows}"
        return rows

    def exclusive(self) -> "Model":
        """The same predictions from rules of which exactly one fires, so that order is free.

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
        """One expression for the prediction."""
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
        """For each class, its count in each rule."""
        return list(zip(*(rule.class_counts for rule in self.rules), strict=True))

    def first_sql(self, tests: Sequence[str], results: Sequence[str]) -> str:
        """The result for the first rule that fires."""
        branches = [f"  WHEN {test} THEN {x}" for test, x in zip(tests, results, strict=True)]
        if len(branches) > 1 and self.form != "exclusive":
            branches[-1] = f"  ELSE {results[-1]}"
        return "\n".join(["CASE", *branches, "END"])

    def winner_sql(self, votes: Sequence[str]) -> str:
        """The class with the most of these votes, or else the default's."""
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
    """The sum of these counts over the rules that fire, without the default."""
    voters = zip(tests[:-1], counts[:-1], strict=True)
    return _sum_sql([f"CASE WHEN {test} THEN {n} ELSE 0 END" for test, n in voters if n])


def _excluding(rule: Rule, earlier: list[Conjunction]) -> Rule:
    conditions, first = rule.conditions, earlier[0] if earlier else ()
    while not is_impossible(conditions):
        overlapping = (each for each in earlier if not is_impossible([*conditions, *each]))
        earlier = [
            tuple(test for test in each if not is_impossible([*conditions, test.negated()]))
            for each in overlapping
        ]
        if () in earlier:  # An earlier rule takes all of its rows.
            return replace(rule, conditions=(first[0], first[0].negated()))
        if not (lone := [each[0].negated() for each in earlier if len(each) == 1]):
            break
        conditions = simplified([*conditions, *lone])
        earlier = [each for each in earlier if len(each) > 1]
    return replace(rule, conditions=conditions, exceptions=tuple(dict.fromkeys(earlier)))


def sql_float(value: float) -> str:
    """With an exponent, since SQL reads 0.5 as a decimal, whose arithmetic can overflow."""
    written = repr(float(value)).upper()
    return written if "E" in written else f"{written}E0"


def _short(value: float, digits: int = SHOWN_DIGITS) -> str:
    return f"{value:.0f}" if 10**digits <= abs(value) < 1e15 else f"{value:.{digits}g}"


def _term_sql(term: Term) -> str:
    column = sql_column(term.column, term.kind)
    slope, low, high, fill = map(sql_float, (term.slope, term.low, term.high, term.fill))
    return (
        f"{slope} * CASE WHEN {column} IS NULL THEN {fill} WHEN {column} < {low} THEN {low} "
        f"WHEN {column} > {high} THEN {high} ELSE {column} END"
    )


def _sum_sql(terms: Sequence[str]) -> str:
    """In halves, as databases limit the depth of an expression."""
    if len(terms) <= 8:
        return "\n    + ".join(terms) or "0"
    middle = len(terms) // 2
    return f"({_sum_sql(terms[:middle])})\n    + ({_sum_sql(terms[middle:])})"

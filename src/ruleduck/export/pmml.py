"""Writes rules as PMML 4.4, with an AssociationModel for each segment."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, TextIO
from xml.sax.saxutils import quoteattr

from ruleduck.errors import InputError, counted, quoted
from ruleduck.export.staged_rows import StagedRows
from ruleduck.journal import Journal
from ruleduck.results.names import segment_of, segments_of
from ruleduck.results.stored import StoredRun

NAMESPACE = "http://www.dmg.org/PMML-4_4"
FIELDS = {"transaction": "group", "item": "active"}
MEASURES = ("support", "confidence", "lift", "leverage")
COLUMNS = (
    "segment",
    "rule_id",
    "antecedent",
    "antecedent_labels",
    "antecedent_count",
    "consequent",
    "consequent_labels",
    "consequent_count",
    *MEASURES,
)
# Rules are many, and have only numbers and a hash, so they are written without any escaping.
RULE = (
    '<AssociationRule id="{}" antecedent="{}" consequent="{}" '
    'support="{}" confidence="{}" lift="{}" leverage="{}"/>\n'
)
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class _Itemset(NamedTuple):
    number: int
    n_baskets: int


class _Model:
    """A segment's rules, with their items and sides numbered from 1."""

    def __init__(self) -> None:
        self.items: dict[tuple[str, str], int] = {}
        """The number of each item, by its value and its label."""
        self.itemsets: dict[tuple[int, ...], _Itemset] = {}
        """Each side of a rule, by its items' numbers."""
        self.rules: list[tuple[Any, ...]] = []
        """The values for `RULE`."""

    def add(self, rule: dict[str, Any]) -> None:
        antecedent = self._number_of_side(rule, "antecedent")
        consequent = self._number_of_side(rule, "consequent")
        measures = (rule[name] for name in MEASURES)
        self.rules.append((rule["rule_id"], antecedent, consequent, *measures))

    def _number_of_side(self, rule: dict[str, Any], side: str) -> int:
        return self.number_of(rule[side], rule[f"{side}_labels"], rule[f"{side}_count"])

    def number_of(self, values: list[str], labels: list[str], n_baskets: int) -> int:
        """Return an itemset's number, and add it if it is new."""
        items = zip(values, labels, strict=True)
        numbers = tuple(self.items.setdefault(item, len(self.items) + 1) for item in items)
        if numbers not in self.itemsets:
            self.itemsets[numbers] = _Itemset(len(self.itemsets) + 1, n_baskets)
        return self.itemsets[numbers].number


class _Document:
    """Writes XML as it goes, without building a tree of all the rules."""

    def __init__(self, file: TextIO) -> None:
        self.file = file

    def leaf(self, tag: str, **attributes: object) -> None:
        self.file.write(f"<{tag}{_spelled(attributes)}/>\n")

    @contextmanager
    def within(self, tag: str, **attributes: object) -> Iterator[None]:
        self.file.write(f"<{tag}{_spelled(attributes)}>\n")
        yield
        self.file.write(f"</{tag}>\n")


def write(staged: StagedRows, path: Path) -> None:
    run = staged.run
    models: dict[str | None, _Model] = defaultdict(_Model)
    for rule in chain.from_iterable(staged.batches("rules", COLUMNS)):
        models[rule["segment"]].add(rule)
    segments = _wanted_segments(run, staged.export.settings.segment)
    if len(segments) > 1:
        Journal().notice(
            f"The PMML has {counted(len(segments), 'model')}, one for each segment. For a reader "
            "that takes only the first, as arules does, give --segment."
        )
    _add_single_items(staged, models, {each["segment"] for each in segments} - set(models))

    with path.open("w", encoding="utf-8") as file:
        file.write('<?xml version="1.0" encoding="UTF-8"?>\n')
        xml = _Document(file)
        with xml.within("PMML", xmlns=NAMESPACE, version="4.4"):
            with xml.within("Header", description=f"Run {run.run_id} of job {run.job}"):
                xml.leaf("Application", name="ruleduck", version=version("ruleduck"))
            with xml.within("DataDictionary", numberOfFields=len(FIELDS)):
                for name in FIELDS:
                    xml.leaf("DataField", name=name, optype="categorical", dataType="string")
            for segment in segments:
                name = _model_name(run.job, segment["segment"])
                _write_model(xml, name, models[segment["segment"]], segment, run.settings)


def _add_single_items(
    staged: StagedRows, models: dict[str | None, _Model], without_rules: set[str | None]
) -> None:
    """Give a model with no rules its frequent items, as arules cannot read one that is empty."""
    if not without_rules:
        return
    columns = ("segment", "items", "labels", "count")
    for itemset in chain.from_iterable(staged.batches("itemsets", columns)):
        if itemset["segment"] in without_rules and len(itemset["items"]) == 1:
            model = models[itemset["segment"]]
            model.number_of(itemset["items"], itemset["labels"], itemset["count"])


def _wanted_segments(run: StoredRun, name: str | None) -> list[dict[str, Any]]:
    with run.location.reading() as store:
        if name is None:
            return segments_of(store, run.run_id)
        return [segment_of(store, run.run_id, name)]


def _model_name(job: str, segment: str | None) -> str:
    if segment is None:
        return f"{job}: NULL"
    return f"{job}: {segment}" if segment else job


def _write_model(
    xml: _Document, name: str, model: _Model, segment: dict[str, Any], settings: dict[str, Any]
) -> None:
    n_baskets = segment["n_baskets"]
    with xml.within(
        "AssociationModel",
        modelName=name,
        functionName="associationRules",
        numberOfTransactions=n_baskets,
        minimumSupport=settings.get("min_support") or segment["min_count"] / max(n_baskets, 1),
        minimumConfidence=settings.get("min_confidence", 0),
        numberOfItems=len(model.items),
        numberOfItemsets=len(model.itemsets),
        numberOfRules=len(model.rules),
    ):
        with xml.within("MiningSchema"):
            for field, usage in FIELDS.items():
                xml.leaf("MiningField", name=field, usageType=usage)
        # arules reads the items only if they all have the same attributes.
        has_labels = any(label != item for item, label in model.items)
        for (item, label), number in model.items.items():
            if has_labels:
                xml.leaf("Item", id=number, value=item, mappedValue=label)
            else:
                xml.leaf("Item", id=number, value=item)
        for items, itemset in model.itemsets.items():
            support = itemset.n_baskets / n_baskets
            with xml.within(
                "Itemset", id=itemset.number, support=support, numberOfItems=len(items)
            ):
                for number in items:
                    xml.leaf("ItemRef", itemRef=number)
        xml.file.writelines(RULE.format(*rule) for rule in model.rules)


def _spelled(attributes: dict[str, object]) -> str:
    return "".join(f" {name}={_in_quotes(value)}" for name, value in attributes.items())


def _in_quotes(value: object) -> str:
    if not isinstance(value, str):
        return f'"{value}"'
    if NOT_IN_XML.search(value):
        raise InputError(f"{quoted(value)} has a control character, which PMML cannot hold")
    return quoteattr(value)

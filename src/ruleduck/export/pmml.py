"""Writes rules as PMML 4.4, with an AssociationModel for each segment."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from itertools import chain
from pathlib import Path
from typing import Any, TextIO
from xml.sax.saxutils import quoteattr

from ruleduck.errors import InputError, quoted
from ruleduck.export.staged_rows import StagedRows
from ruleduck.results.names import segment_of
from ruleduck.results.stored import rows_of

NAMESPACE = "http://www.dmg.org/PMML-4_4"
FIELDS = {"transaction": "group", "item": "active"}
MEASURES = ("support", "confidence", "lift", "leverage")
SIDES = ("antecedent", "consequent")
COLUMNS = (
    *("segment", "rule_id", *MEASURES),
    *(side + part for side in SIDES for part in ("", "_labels", "_count")),
)
# For the many rules, which have only numbers and a hash, and so need no escapes.
RULE = (
    "<AssociationRule" + "".join(f' {name}="{{}}"' for name in ("id", *SIDES, *MEASURES)) + "/>\n"
)
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class _Model:
    """A segment's rules, with their items and sides numbered from 1."""

    def __init__(self) -> None:
        self.items: dict[tuple[str, str], int] = {}
        self.itemsets: dict[tuple[int, ...], tuple[int, int]] = {}
        self.rules: list[tuple[Any, ...]] = []

    def add(self, rule: dict[str, Any]) -> None:
        sides = (self._itemset(rule, side) for side in SIDES)
        self.rules.append((rule["rule_id"], *sides, *(rule[name] for name in MEASURES)))

    def _itemset(self, rule: dict[str, Any], side: str) -> int:
        named = zip(rule[side], rule[f"{side}_labels"], strict=True)
        ids = tuple(self.items.setdefault(item, len(self.items) + 1) for item in named)
        return self.itemsets.setdefault(ids, (len(self.itemsets) + 1, rule[f"{side}_count"]))[0]


class _Document:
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
    run, wanted = staged.run, staged.export.settings.segment
    models: dict[str | None, _Model] = defaultdict(_Model)
    for rule in chain.from_iterable(staged.batches("rules", COLUMNS)):
        models[rule["segment"]].add(rule)
    if wanted is None:
        segments = list(rows_of(run, "segments", "segment_id"))
    else:
        with run.location.reading() as store:
            segments = [segment_of(store, run.run_id, wanted)]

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
                part = "NULL" if segment["segment"] is None else segment["segment"]
                name = f"{run.job}: {part}" if part else run.job
                _write_model(xml, name, models[segment["segment"]], segment, run.settings)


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
        for (item, label), number in model.items.items():
            xml.leaf(
                "Item", id=number, value=item, **({"mappedValue": label} if label != item else {})
            )
        for items, (number, count) in model.itemsets.items():
            with xml.within(
                "Itemset", id=number, support=count / n_baskets, numberOfItems=len(items)
            ):
                for each in items:
                    xml.leaf("ItemRef", itemRef=each)
        xml.file.writelines(RULE.format(*rule) for rule in model.rules)


def _spelled(attributes: dict[str, object]) -> str:
    for value in attributes.values():
        if isinstance(value, str) and NOT_IN_XML.search(value):
            raise InputError(f"{quoted(value)} has a control character, which PMML cannot hold")
    return "".join(
        f" {name}={quoteattr(value)}" if isinstance(value, str) else f' {name}="{value}"'
        for name, value in attributes.items()
    )

"""The Python reference has every public name."""

import re
from pathlib import Path

import pytest

import ruleduck
from ruleduck.results.patterns import Rules

PAGE = Path(__file__).parents[2] / "docs" / "reference" / "python.md"
REFERENCE = PAGE.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "owner",
    [
        ruleduck,
        ruleduck.Results,
        ruleduck.Run,
        ruleduck.OfferRun,
        ruleduck.SubstituteRun,
        ruleduck.ModelRun,
        ruleduck.SubgroupRun,
        Rules,
    ],
)
def test_every_public_name_is_in_the_reference(owner):
    public = {name for name in dir(owner) if not name.startswith("_")} - {"from_row"}
    assert public - set(re.findall(r"`(\w+)[`(]", REFERENCE)) == set()

"""The wheel holds every package, which a checkout would import whether it is listed or not."""

import tomllib
from pathlib import Path

ROOT = Path(__file__).parent.parent


def test_every_package_is_listed_for_the_wheel():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    listed = set(project["tool"]["setuptools"]["packages"])

    source = ROOT / "src"
    present = {".".join(module.parent.relative_to(source).parts) for module in source.rglob("*.py")}

    assert present - listed == set()

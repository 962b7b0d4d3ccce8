"""The wheel holds every package, which a checkout would import whether it is listed or not."""

from pathlib import Path

from setuptools import Distribution

ROOT = Path(__file__).parent.parent


def test_every_package_is_listed_for_the_wheel(monkeypatch):
    monkeypatch.chdir(ROOT)
    distribution = Distribution()
    distribution.parse_config_files()
    distribution.set_defaults()
    listed = set(distribution.packages)

    source = ROOT / "src"
    present = {".".join(module.parent.relative_to(source).parts) for module in source.rglob("*.py")}

    assert present - listed == set()

"""The examples in the README and the docs run, on the demo's shop, and print what they show."""

import doctest
import re
import runpy
import shlex
import shutil
from pathlib import Path

import duckdb
import pytest

import ruleduck
from ruleduck.cli.main import cli as commands

ROOT = Path(__file__).parent.parent
MANUAL = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
PAGES = sorted({*MANUAL, *ROOT.glob("*.md"), *ROOT.glob("benchmarks/*.md")})
EXAMPLE = re.compile(r"^```(console|pycon|sql)\n(.*?)^```", re.DOTALL | re.MULTILINE)
JOB_FILE = re.compile(r'^```toml title="(.*?)"\n(.*?)^```', re.DOTALL | re.MULTILINE)


def name_of(page):
    return page.relative_to(ROOT).as_posix()


@pytest.fixture(scope="module")
def demo_file(tmp_path_factory):
    return ruleduck.demo(tmp_path_factory.mktemp("demo") / "demo.duckdb").store


@pytest.mark.parametrize(
    "page", [page for page in MANUAL if EXAMPLE.search(page.read_text())], ids=name_of
)
def test_examples(page, demo_file, cli):
    shutil.copy(demo_file, "demo.duckdb")
    for name, text in JOB_FILE.findall(page.read_text()):
        Path(name).write_text(text)
    names = {}
    for language, example in EXAMPLE.findall(page.read_text()):
        if language == "sql":
            with duckdb.connect("demo.duckdb") as connection:
                assert connection.execute(example).fetchall(), example
        elif language == "pycon":
            test = doctest.DocTestParser().get_doctest(example, names, page.name, None, None)
            report = []
            doctest.DocTestRunner().run(test, out=report.append, clear_globs=False)
            assert not report, "".join(report)
            names = test.globs
        else:
            for command, shown in re.findall(r"^\$ ruleduck (.*)\n((?:[^$].*\n)*)", example, re.M):
                outcome = cli(*shlex.split(command))
                assert (outcome.code, outcome.out) == (0, shown), outcome.err


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text().lower())
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]


def test_the_readme_leads_to_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [name_of(page) for page in MANUAL[1:] if f"]({name_of(page)})" not in readme] == []


def test_the_page_of_options_is_up_to_date():
    writer = runpy.run_path(str(ROOT / "docs" / "write_options.py"))
    on_disk = writer["PAGE"].read_text(encoding="utf-8")
    assert on_disk == writer["page"](), "run `python docs/write_options.py`"


def test_every_command_and_option_is_documented():
    manual = "".join(page.read_text() for page in MANUAL)
    for name, command in commands.commands.items():
        assert f"ruleduck {name}" in manual
        options = [flag for each in command.params for flag in each.opts if flag.startswith("--")]
        assert [flag for flag in options if not re.search(f"{flag}(?![\\w-])", manual)] == []

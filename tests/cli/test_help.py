import re
import shlex
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from shorthand import saved

from ruleduck.cli.main import cli as ruleduck


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "ruleduck", "--help"]
    imports = subprocess.run(command, capture_output=True, text=True)
    assert "mine" in imports.stdout
    heavy = {"duckdb", "numpy", "pandas", "pyarrow", "rich", "sqlalchemy"}
    assert not heavy & set(imports.stderr.split())


def test_commands_are_listed_by_topic_with_whole_summaries(cli):
    shown = cli("--help").out
    listed = dict(re.findall(r"(?m)^  (\w+)  +(.*)$", shown))
    assert list(listed)[:4] == ["demo", "profile", "mine", "rules"]
    assert listed == {name: each.help.split("\n")[0] for name, each in ruleduck.commands.items()}
    assert cli().out == cli("help").out == shown


@pytest.mark.parametrize("name", ruleduck.commands)
def test_the_help_has_every_option_and_examples_that_parse(cli, name):
    command, shown = ruleduck.commands[name], cli("help", name).out
    flags = {flag for each in command.params for flag in each.opts if flag.startswith("--")}
    assert flags <= set(re.findall(r"--[\w-]+", shown))
    examples = re.search(r"\nExamples:\n((?:  .*\n)+)", shown)[1]
    for example in examples.replace("\\\n", "").splitlines():
        program, subject, *arguments = shlex.split(example)
        assert (program, subject) == ("ruleduck", name)
        command.make_context(name, arguments)


def test_the_most_used_options_come_first(cli):
    headings = re.findall(r"(?m)^(\w.*):$", cli("mine", "--help").out)
    assert headings[:4] == ["Examples", "Everyday options", "Columns", "Thresholds"]


def test_the_job_file_in_the_help_runs(cli):
    saved("jobs.toml", textwrap.dedent(ruleduck.commands["run"].blocks["A job file"]))
    saved("inbox/1.csv", "invoice,sku,sold_at\n" + "1,a,2026-03-01\n1,b,2026-03-01\n")
    outcome = cli("run", "jobs.toml", "--as-of", "2026-03-01")
    assert outcome.code == 0, outcome.err
    assert Path("rules.xlsx").exists() and Path("report.html").exists()

"""No item's text can crash printing, whatever the encoding of the console or the pipe."""

import io
import sys

import pytest
from shorthand import saved

import ruleduck
from ruleduck.cli.main import main

MILK, ESCAPED = "牛乳", r"\u725b\u4e73"


@pytest.fixture
def printed(monkeypatch):
    """Runs a command with standard output in cp1252, and gives the bytes."""

    def run(*arguments):
        output = io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True)
        with monkeypatch.context() as patch, pytest.raises(SystemExit) as stop:
            patch.setattr(sys, "stdout", output)
            main(list(arguments))
        assert stop.value.code == 0
        return output.buffer.getvalue()

    return run


@pytest.fixture(autouse=True)
def sales(in_empty_folder):
    lines = [f"{order},{item}" for order in range(20) for item in (MILK, "café")]
    lines += [f"{order},tea" for order in range(20, 40)]
    saved("sales.csv", "\n".join(["order,item", *lines]))


def test_what_the_encoding_lacks_is_escaped_and_the_rest_is_kept(printed):
    for command in [
        ["mine", "sales.csv"],
        ["profile", "sales.csv"],
        ["itemsets", "results.duckdb"],
        ["explain", "results.duckdb", f"{{{MILK}}} => {{café}}"],
        ["baskets", "results.duckdb", "--item", "café"],
    ]:
        text = printed(*command).decode("cp1252")
        assert (ESCAPED in text, "café" in text) == (True, True), command


def test_columns_stay_in_line(printed):
    ruleduck.mine("sales.csv")
    lines = printed("itemsets", "results.duckdb").splitlines()
    assert len(set(map(len, lines))) == 1


def test_output_for_a_program_is_exact_utf8(printed):
    ruleduck.mine("sales.csv")
    assert MILK in printed("rules", "results.duckdb", "--format", "csv").decode()
    cases = [{"drink": drink, "left": drink == MILK} for drink in [MILK, "a", "b", "c"] * 20]
    ruleduck.learn(cases, target="left", store="model.duckdb")
    assert f"'{MILK}'" in printed("model", "model.duckdb", "--sql").decode()
    assert ESCAPED in printed("model", "model.duckdb").decode("cp1252")

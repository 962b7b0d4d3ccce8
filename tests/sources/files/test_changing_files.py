import gzip
import os
from pathlib import Path

import pytest
from shorthand import read, saved

import ruleduck
from ruleduck.loading import parts
from ruleduck.sources.files import pipeline

BEFORE, SWAPPED = "order,item\n1,p\n1,q\n", "item,order\np,1\nq,1\n"


def replace(path):
    saved("new", SWAPPED).replace(path)


def rewrite_keeping_size_and_time(path):
    status = path.stat()
    while path.stat().st_ctime_ns == status.st_ctime_ns:  # The clock may be coarse.
        path.write_text(SWAPPED)
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def append(path):
    with path.open("a") as file:
        file.write("2,r\n")


@pytest.fixture
def after_first_pass(monkeypatch):
    """Has something happen to a file once its layout is known, and before its rows are read."""

    def arrange(change, changed):
        def read_and_change(name, path, *others, original=pipeline._read):
            relation = original(name, path, *others)
            if path.name == changed:
                change(path)
            return relation

        monkeypatch.setattr(pipeline, "_read", read_and_change)

    return arrange


@pytest.mark.parametrize("change", [replace, rewrite_keeping_size_and_time, append, Path.unlink])
def test_a_file_that_changes_between_passes_stops_the_run(after_first_pass, change):
    after_first_pass(change, "sales.csv")
    with pytest.raises(ruleduck.InputError, match=r'"sales\.csv" changed while it was being read'):
        ruleduck.mine(saved("sales.csv", BEFORE))
    assert not Path("results.duckdb").exists()


def test_one_changed_file_among_several_stops_a_load(after_first_pass):
    saved("in/1.csv.gz", gzip.compress(BEFORE.encode())), saved("in/2.csv", BEFORE + "2,r\n")
    after_first_pass(replace, "2.csv")
    with pytest.raises(ruleduck.InputError, match=r'2\.csv" changed'):
        ruleduck.load("in/*")
    assert not Path("results.duckdb").exists()


def test_a_change_to_a_neighbour_is_no_matter(after_first_pass):
    after_first_pass(lambda _: saved("other.csv", SWAPPED), "sales.csv")
    assert read(saved("sales.csv", BEFORE)) == ["p+q"]


def test_no_predictions_are_written_for_a_file_that_changed(after_first_pass, cli):
    assert cli("learn", saved("known.csv", "x,y\n" + "a,p\nb,q\n" * 9), "--target", "y").code == 0
    after_first_pass(append, "new.csv")
    outcome = cli("predict", "results.duckdb", saved("new.csv", "x,n\na,1\n"), "-o", "out.csv")
    assert "changed while it was being read" in outcome.err
    assert not Path("out.csv").exists()


def test_a_file_that_changes_after_its_digest_stops_a_load(monkeypatch):
    def digest_and_change(path, *others, original=parts._file):
        part = original(path, *others)
        append(path)
        return part

    monkeypatch.setattr(parts, "_file", digest_and_change)
    with pytest.raises(ruleduck.InputError, match="changed while it was being read"):
        ruleduck.load(saved("sales.csv", BEFORE))

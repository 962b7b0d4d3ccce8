"""The files of Weka, SPMF and Orange."""

import gzip
import io
import sys
from datetime import date

import duckdb
import pytest
from shorthand import read, saved

import ruleduck

FLAGS = "@relation r\n@attribute 'p' { t}\n@attribute 'q' { t}\n@attribute r {t}\n@data\n"
BASKETS = ["", "p+q", "q+r"]
ARFF = {
    "dense": FLAGS + "t,t,?\n?,t,t\n?,?,?\n",
    "sparse": FLAGS.replace(" t}", "t}").replace("{t}", "{0,1}") + "{0 1, 1 1}\n{1 1,2 1}\n{}\n",
    "sparse numbers": FLAGS.replace(" t}", "t}").replace("{t}", "real")
    + "{0 2,1 1}\n{1 1,2 1}\n{}",
    "sparse flags, by hand": FLAGS + "{0 t, 1 t}\n{1 t, 2 t}\n{}\n",
    "sparse flags, by Weka": FLAGS + "{2 ?}\n{0 ?}\n{0 ?, 1 ?, 2 ?}\n",
    "untidy": (
        "% A till\r\n\r\n@RELATION\t'the till'\r\n@ATTRIBUTE\tp\t{f,t} % tea\r\n% more\r\n"
        ' @Attribute "q"{ f , t }\r\n@ATTRIBUTE r INTEGER [0,9]\r\n'
        "@DATA\r\n% first\r\nt, t, 0\r\n\r\nf,'t',3\r\nf,f,?\r\n"
    ),
}


@pytest.mark.parametrize("form", ARFF)
def test_arff_gives_a_basket_for_each_row(form):
    assert read(saved("till.arff", ARFF[form])) == BASKETS


def test_arff_is_known_by_its_content_even_packed_and_piped(cli, monkeypatch):
    piped = io.BytesIO(gzip.compress(ARFF["dense"].encode()))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(piped))
    assert "from 3 baskets" in cli("mine", "-").err


def test_flags_with_a_class_are_baskets_or_attributes():
    text = FLAGS.replace("@data", "@attribute 'total' { low, high}\n@data")
    path = saved("market.arff", text + "t,t,?,high\n?,t,t,low\n?,?,?,low\n")
    assert read(path) == BASKETS
    assert read(path, shape="attributes")[0] == "p=t+q=t+total=high"


def test_nominal_attributes_are_items_with_their_names():
    header = "@relation r\n@attribute sky {sun,rain}\n@attribute play {yes,no}\n@data\n"
    path = saved("weather.arff", header + "sun,yes\nrain,no\n")
    assert read(path) == ["play=no+sky=rain", "play=yes+sky=sun"]


def test_arff_keeps_names_strings_numbers_and_dates():
    text = r"""@relation r
@attribute 'baker\'s note' string
@attribute size {'very big','a,b'}
@attribute share numeric
@attribute day date "dd/MM/yyyy"
@attribute at date
@data
'it\'s, "so"','a,b',1.0E-4,01/02/2026,2026-02-01T00:00:00
"""
    ruleduck.load(saved("notes.arff", text))
    with duckdb.connect("results.duckdb") as connection:
        found = connection.sql('SELECT "baker\'s note", size, share, day, "at"::DATE FROM sales')
        assert found.fetchall() == [('it\'s, "so"', "a,b", 1e-4, *[date(2026, 2, 1)] * 2)]


def test_a_model_is_learned_from_arff():
    header = "@relation r\n@attribute age numeric\n@attribute left {yes,no}\n@data\n"
    rows = "".join(f"{age},{'yes' if age < 40 else 'no'}\n" for age in range(20, 60))
    run = ruleduck.learn(saved("members.arff", header + rows), target="left")
    new = saved("new.arff", header + "21,?\n58,?\n")
    assert [row["prediction"] for row in run.predict(new)] == ["yes", "no"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (FLAGS + "t,t,?\nt,x,t\n", "line 7 .* a value that its attribute does not declare"),
        (FLAGS + "t,t\n", "line 6 .* more or fewer values"),
        (FLAGS + "t,t,t,{2}\n", "line 6 .* a weight"),
        ("@relation r\n@attribute a real\n@data\nx\n", "line 4 .* text for a numeric"),
        ("@relation r\n@attribute a colour\n@data\n", "line 2 .* declares no ARFF attribute"),
        ("@relation r\n@attribute a relational\n@data\n", "multi-instance ARFF"),
        ("@relation r\n@attribute a real\n", "no @data"),
        ("@relation r\n@data\n", "no @attribute"),
        ("1 -1 2 3 -1 -2\n2 -1 -2\n", "SPMF sequence database"),
        ("@CONVERTED_FROM_TEXT\n@ITEM=-1=|\n<0> 1 -1 <1> 2 -1 -2\n", "SPMF sequence database"),
        ("1 2 #SUP: 3\n1 ==> 2 #SUP: 3 #CONF: 0.75\n", "patterns that SPMF found"),
        ("1 2|1\n2 3|4\n", "SPMF file with timestamps"),
        ("1(0.5) 2(0.4)\n", "SPMF file with probabilities"),
        ("1 1 2 5 6\n2 2 1 5\n3 3 1 7\n4 4 2 6 7\n", "Quest generator"),
        ("a\tb\nd\tbasket\n\t\nx\tp q\n", "Orange table with a basket column"),
    ],
)
def test_what_cannot_be_read_is_refused_by_its_name_or_its_line(content, message):
    with pytest.raises(ruleduck.InputError, match=message):
        read(saved("data.txt", content))


def test_spmf_items_keep_their_codes_and_have_names():
    path = saved(
        "names.txt", "@CONVERTED_FROM_TEXT\n@ITEM=1=a=b\n@ITEM=2=bun\n1 2\n@ITEM=3=jam\n3 4\n"
    )
    assert read(path) == ["1+2", "3+4"]
    assert ruleduck.mine(path, min_count=1).settings["label"] == "name"
    assert read(path, item="name") == ["a=b+bun", "jam"]
    assert read(path, skip=3) == ["1+2", "3+4"]


def test_spmf_comments_are_no_baskets_wherever_they_are():
    text = '#a, b\n%c; "d\n@e\n' + "1 2 3\n" * 1500 + "# late\n2\n"
    run = ruleduck.mine(saved("baskets.txt", text))
    assert run.n_baskets == 1501
    assert {row["reason"]: row["n_rows"] for row in run.left_out} == {"comment": 4}


def test_spmf_utilities_are_no_items():
    assert read(saved("utility.txt", "1 2:13:9 4\n3:7:7\n1 3:-2:5 -7\n")) == ["1+2", "1+3", "3"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("till.tab", "p\tq\tr\nd\td\td\n\t\t\n1\t1\t\n?\t1\t1\n"),
        ("till.tab", "p\tq\tr\tn\n0 1\t0 1\t0 1\tc\n\t\t\ti\n1\t1\t0\t5\n0\t1\t1\t6\n"),
        ("till.csv", "p,q,r\ndiscrete,discrete,continuous\n,,class\n1,1,0\n0,1,1\n"),
        ("till.tab", "D#p\tcD#q\tr\ti#n\n1\t1\t0\t5\n0\t1\t1\t6\n"),
        ("till.basket", "p, q=2, r=0\nq,r=1.5\n"),
    ],
)
def test_the_files_of_orange_are_read(name, content):
    assert read(saved(name, content)) == ["p+q", "q+r"]


def test_letters_that_orange_uses_are_items_elsewhere():
    assert read(saved("s.csv", "a,b\nc,d\nc,i\na,c\nb\n")) == ["a+b", "a+c", "b", "c+d", "c+i"]


ITEMS = [[1, 2], [1, 2, 3], [3], [1, 3], [2], [2, 3]] * 2


@pytest.mark.parametrize(
    "keys",
    [range(1, 13), range(500, 620, 10), [f"T{n}" for n in range(12)], [71, 50, *range(80, 90)]],
)
@pytest.mark.parametrize("mark", ", ")
def test_keys_before_numbered_items_are_asked_about_and_the_advice_is_right(keys, mark):
    rows = [[key, *items] for key, items in zip(keys, ITEMS, strict=True)]
    path = saved("codes.dat", "".join(mark.join(map(str, row)) + "\n" for row in rows))
    with pytest.raises(
        ruleduck.InputError, match=r"--basket column1 .* --shape baskets"
    ) as refusal:
        read(path)
    assert "--header" not in str(refusal.value)

    def spelled(baskets):
        return sorted("+".join(sorted(set(map(str, basket)))) for basket in baskets)

    assert read(path, basket="column1") == spelled(ITEMS)
    assert read(path, shape="baskets") == spelled(rows)


def test_numbered_lines_with_quantities_are_asked_about():
    path = saved("s.csv", "".join(f"{order},{item},1\n" for order in range(5) for item in (7, 8)))
    with pytest.raises(ruleduck.InputError, match="with --item, such as column2"):
        read(path)
    assert read(path, basket="column1", item="column2") == ["7+8"] * 5


def test_sorted_baskets_of_numbers_need_no_options():
    text = "".join(f"{first} {first + step} 99\n" for first in range(1, 7) for step in (1, 2))
    assert len(read(saved("sorted.dat", text))) == 12

"""A changed file replaces only what it restates, and a load that cannot tell stops."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from sales_files import assert_holds, everything, export, lines, load, query
from shorthand import saved

import ruleduck

pytestmark = pytest.mark.usefixtures("store")

BOTH, KEY, DATE = ("date", "receipt", "item"), ("receipt", "item"), ("date", "item")
DAY = "1/1:ab 1/2:c 1/3:de 1/4:fg"

# The contents that one name has in turn, and what the table must then hold.
UNDER_ONE_NAME = {
    "another day": (BOTH, ["1/1:ab", "2/2:c"], "1/1:ab 2/2:c"),
    "numbers begin again each day": (
        BOTH,
        ["1/1:a 1/2:b", "2/1:a 2/2:b"],
        "1/1:a 1/2:b 2/1:a 2/2:b",
    ),
    "twice a day": (BOTH, ["1/1:a 1/2:b", "1/3:a 1/4:b"], "1/1:a 1/2:b 1/3:a 1/4:b"),
    "numbers begin again each shift": (BOTH, ["1@9/1:a", "1@15/1:b"], "1@9/1:a 1@15/1:b"),
    "a line changed": (BOTH, [DAY, "1/1:ab 1/2:x 1/3:de 1/4:fg"], "1/1:ab 1/2:x 1/3:de 1/4:fg"),
    "both ends changed": (BOTH, [DAY, "1/1:xb 1/2:c 1/3:de 1/4:fy"], "1/1:xb 1/2:c 1/3:de 1/4:fy"),
    "a line removed": (BOTH, [DAY, "1/1:a 1/2:c 1/3:e 1/4:fg"], "1/1:a 1/2:c 1/3:e 1/4:fg"),
    "a receipt voided": (BOTH, [DAY, "1/1:ab 1/3:de 1/4:fg"], "1/1:ab 1/3:de 1/4:fg"),
    "the last voided, and more sold": (
        BOTH,
        ["1/1:a 1/2:b 1/3:c", "1/1:a 1/2:b 1/4:d"],
        "1/1:a 1/2:b 1/4:d",
    ),
    "grown": (BOTH, ["1/1:aa", "1/1:aaa 1/2:a"], "1/1:aaa 1/2:a"),
    "rolling": (BOTH, ["1/1:a 2/2:b", "2/2:b 3/3:c", "3/3:c 4/4:d"], "1/1:a 2/2:b 3/3:c 4/4:d"),
    "rolling, with no new sales": (BOTH, ["1/1:a 2/2:b 2/3:c", "2/3:c"], "1/1:a 2/2:b 2/3:c"),
    "a day left out": (BOTH, ["1/1:a 2/2:b 3/3:c", "1/1:a 3/3:c"], "1/1:a 2/2:b 3/3:c"),
    "cut by the hour": (BOTH, [DAY, "1/3:de 1/4:fg 2/5:a"], f"{DAY} 2/5:a"),
    "a basket cut in two": (
        BOTH,
        [DAY, "1/3:e 1/4:fg 2/5:a", "1/3:e 1/4:fg 2/5:ab"],
        f"{DAY} 2/5:ab",
    ),
    "a cut between equal lines": (
        BOTH,
        ["1/1:aab 1/2:c", "1/1:ab 1/2:c 1/3:d"],
        "1/1:aab 1/2:c 1/3:d",
    ),
    "a basket that goes on": (BOTH, ["1/1:a 1/2:b", "1/2:c 1/3:d"], "1/1:a 1/2:bc 1/3:d"),
    "newest first": (BOTH, ["1/c:a 1/z:b 1/k:c", "2/m:d 1/c:a 1/z:b"], "2/m:d 1/c:a 1/z:b 1/k:c"),
    "a late receipt of an old day": (BOTH, [DAY, "1/9:x 2/5:a"], f"{DAY} 1/9:x 2/5:a"),
    "an old export put back": (BOTH, ["1/1:a", "2/2:b", "1/1:a"], "1/1:a 2/2:b"),
    "a shorter one put back": (BOTH, ["1/1:a", "1/1:a 1/2:b", "1/1:a"], "1/1:a 1/2:b"),
    "a correction undone": (BOTH, [DAY, DAY.replace("c", "x"), DAY], DAY),
    "an old day corrected": (BOTH, ["1/1:ab", "2/2:c", "1/1:xb"], "1/1:xb 2/2:c"),
    "no date, new receipts": (KEY, ["1/1:a 1/2:b", "1/3:a"], "1/1:a 1/2:b 1/3:a"),
    "no date, rolling": (KEY, [DAY, "1/3:de 1/4:fg 1/5:a"], f"{DAY} 1/5:a"),
    "no date, corrected": (KEY, [DAY, "1/1:ab 1/3:dx 1/4:fg"], "1/1:ab 1/3:dx 1/4:fg"),
    "no date, put back": (KEY, ["1/1:a", "1/2:b", "1/1:a"], "1/1:a 1/2:b"),
    "no key, another day": (DATE, ["1/:ab", "2/:ab"], "1/:ab 2/:ab"),
    "no key, corrected": (DATE, ["1/:abcde", "1/:axde"], "1/:axde"),
    "no key, cut by the hour": (DATE, ["1/:abab 2/:c", "1/:bab 2/:c 3/:d"], "1/:abab 2/:c 3/:d"),
    "no key, times": (DATE, ["1@9/:a 1@10/:b", "1@10/:b 1@11/:a"], "1@9/:a 1@10/:b 1@11/:a"),
}


@pytest.mark.parametrize("case", UNDER_ONE_NAME)
def test_a_changed_file_replaces_only_what_it_restates(case):
    columns, contents, expected = UNDER_ONE_NAME[case]
    for content in contents:
        load(export(content, columns=columns))
    assert_holds(expected, columns)
    assert load("export.csv")[0][:3] == ("unchanged", 0, 0)
    assert_holds(expected, columns)


def test_the_rows_added_replaced_and_kept_are_counted(cli):
    assert load(export("1/1:ab 2/2:c")) == [("added", 3, 0, 0)]
    assert load(export("2/2:c 3/3:def")) == [("replaced", 3, 1, 2)]
    shown = cli("load", export("4/4:g"), "--store", "shop.duckdb").out.splitlines()
    assert shown[0].split()[-5:] == ["status", "rows", "added", "replaced", "kept"]
    assert shown[1].split()[-5:] == ["added", "1", "1", "0", "6"]


UNDER_TWO_NAMES = {
    "rolling": (["1/1:a 2/2:bb", "2/2:bb 3/3:c"], "1/1:a 2/2:bb 3/3:c"),
    "corrected": ([DAY, "1/1:ab 1/2:x 1/3:de 1/4:fg 2/5:a"], "1/1:ab 1/2:x 1/3:de 1/4:fg 2/5:a"),
    "voided": ([DAY, "1/1:ab 1/3:de 1/4:fg 2/5:a"], "1/1:ab 1/3:de 1/4:fg 2/5:a"),
    "a basket cut in two": ([DAY, "1/1:b 1/2:c 1/3:de 1/4:fg 2/5:a"], f"{DAY} 2/5:a"),
    "two tills": ([DAY, "1/1:x 1/2:c 1/3:y 1/4:f"], f"{DAY} 1/1:x 1/2:c 1/3:y 1/4:f"),
    "equal baskets at other times": (["1@9/1:a", "1@10/1:a"], "1@9/1:a 1@10/1:a"),
    "equal baskets on other days": (["1/1:a", "2/1:a"], "1/1:a 2/1:a"),
}


@pytest.mark.parametrize("is_together", [False, True])
@pytest.mark.parametrize("case", UNDER_TWO_NAMES)
def test_two_files_with_the_same_sales_count_them_once(case, is_together):
    contents, expected = UNDER_TWO_NAMES[case]
    for night, content in enumerate(contents):
        export(content, f"in/{night}.csv")
        if not is_together:
            load("in/*.csv")
    load("in/*.csv")
    assert_holds(expected)
    assert [each[0] for each in load("in/*.csv")] == ["unchanged"] * 2


def test_stores_with_equal_receipts_stay_apart():
    for name, shop in [("a.csv", "north"), ("b.csv", "south"), ("a.csv", "west")]:
        load(saved(name, f"store,date,receipt,item\n{shop},2026-01-01,1,tea\n"))
    assert query("SELECT store FROM sales ORDER BY 1") == [("north",), ("south",), ("west",)]


def test_each_store_of_a_file_is_cut_by_itself():
    def both(receipts):
        rows = [f"{shop},2026-01-01,{n},tea\n" for shop in ("north", "south") for n in receipts]
        return saved("export.csv", "store,date,receipt,item\n" + "".join(rows))

    load(both(range(1, 6))), load(both(range(2, 7)))
    assert query("SELECT count(*), count(DISTINCT (store, receipt)) FROM sales") == [(12, 12)]


@pytest.mark.parametrize("is_together", [False, True])
def test_a_copy_adds_nothing_even_after_the_original_is_corrected(is_together):
    export(DAY, "in/export.csv")
    if not is_together:
        load("in/*.csv")
    export(DAY, "in/export (1).csv")
    assert load("in/*.csv")[0] == ("unchanged", 0, 0, 0)
    export(DAY.replace("c", "x"), "in/export.csv")
    load("in/*.csv")
    assert_holds(DAY.replace("c", "x"))


@pytest.mark.parametrize("is_together", [False, True])
def test_sales_that_came_under_a_wrong_name_are_loaded_under_the_right_one(is_together):
    north, south = "1/1:a 1/2:b 1/3:c", "1/1:x 1/2:y 1/3:z"
    load(export(south, "in/north.csv"))
    export(north, "in/north.csv")
    if not is_together:
        load("in/*.csv", overlap="replace")
    export(south, "in/south.csv")
    load("in/*.csv", overlap="replace")
    assert_holds(f"{north} {south}")


def test_files_that_are_rotated_are_loaded_once():
    for night in (1, 2, 3):
        for age in range(night - 1, 0, -1):
            Path(f"in/{age - 1}.csv").replace(f"in/{age}.csv")
        saved("in/0.csv", f"shelf,item\nx,{night}\n")
        load("in/*.csv", overlap="keep")
    assert query("SELECT item FROM sales ORDER BY 1") == [("1",), ("2",), ("3",)]


# The columns, two contents, the second one's name, and the table after `--overlap keep`.
# After `--overlap replace` it holds just the second content.
DOUBTS = {
    "cut short": (BOTH, DAY, "1/1:ab 1/2:c 1/3:d", "export.csv", DAY),
    "the first receipt is missing": (BOTH, DAY, "1/2:c 1/3:de 1/4:fg", "export.csv", DAY),
    "just a few receipts": (BOTH, DAY, "1/1:ab 1/4:fg", "export.csv", DAY),
    "numbers begin again": (KEY, "1/1:a 1/2:b", "1/1:c 1/2:d", "export.csv", "1/1:ac 1/2:bd"),
    "no key, the same day": (DATE, "1/:abc", "1/:cde", "export.csv", "1/:abccde"),
    "half are equal": (BOTH, "1/1:a 1/2:b", "1/1:a 1/2:c", "b.csv", "1/1:aa 1/2:bc"),
    "neither": (("item",), "1/:abc", "1/:bcd", "export.csv", "1/:abcbcd"),
}


@pytest.mark.parametrize("overlap", ["keep", "replace"])
@pytest.mark.parametrize("case", DOUBTS)
def test_a_load_that_cannot_tell_stops_and_its_advice_works(case, overlap):
    columns, first, second, name, kept = DOUBTS[case]
    load(export(first, columns=columns), header=True)
    before = everything()
    with pytest.raises(ruleduck.InputError, match=f"--overlap {overlap}"):
        load(export(second, name, columns), header=True)
    assert everything() == before
    load(name, overlap=overlap, header=True)
    assert_holds(kept if overlap == "keep" else second, columns)
    assert load(name, header=True)[0][0] == "unchanged"


def test_a_file_with_neither_date_nor_key_may_grow_or_be_put_back():
    for content in ("p,q\np\n", "p,q\np\np\n", "p,q\np\n", "p,q\np\np\nq\n"):
        load(saved("baskets.csv", content))
    assert query("SELECT items FROM sales") == [(["p", "q"],), (["p"],), (["p"],), (["q"],)]


def test_replacing_in_doubt_leaves_the_days_that_have_rolled_off():
    load(export("1/1:a")), load(export("2/2:b 2/3:c")), load(export("2/2:b"), overlap="replace")
    assert_holds("1/1:a 2/2:b")


def test_by_file_the_table_is_what_the_files_now_hold():
    load(export("1/1:a")), load(export("2/2:b")), load(export("2/2:b", "copy.csv"))
    load("*.csv", overlap="file")
    assert_holds("2/2:bb")


@pytest.mark.parametrize(
    "content",
    [
        "date,receipt,item,qty\n",
        "date,receipt,item,qty,note\n",
        "",
        "date,rec",
        "date,receipt,item,qty\n2026-01-0",
        "date,receipt,item,qty\n2026-01-01,1,tea,2\n",
        "date,receipt,item,qty\n2026-01-01,1,tea,2\n2026-01-01,1,jam,",
        "date,receipt,item,qty\n2026-01-01,1,tea,2\n2026-01-01,1,jam,1",
    ],
)
def test_an_empty_or_torn_file_changes_nothing(content):
    whole = "date,receipt,item,qty\n2026-01-01,1,tea,2\n2026-01-01,1,jam,12\n"
    load(saved("export.csv", whole))
    before = everything()
    if content and "2026" not in content:
        assert load(saved("export.csv", content)) == [("unchanged", 0, 0, 2)]
    else:
        with pytest.raises(ruleduck.InputError):
            load(saved("export.csv", content))
    assert everything() == before
    assert load(saved("export.csv", whole)) == [("unchanged", 0, 0, 0)]


def test_an_empty_file_beside_a_new_one_keeps_its_rows():
    load(export("1/1:a", "in/a.csv"))
    export("", "in/a.csv"), export("2/2:b", "in/b.csv")
    assert load("in/*.csv") == [("unchanged", 0, 0, 1), ("added", 1, 0, 0)]
    assert_holds("1/1:a 2/2:b")


def test_other_options_replace_what_the_same_content_brought():
    load(export("1/1:x")), load(export("2/2:xa 3/3:x"))
    assert load("export.csv", where="item != 'x'") == [("replaced", 0, 3, 1)]
    assert_holds("1/1:x 2/2:a")
    load("export.csv")
    assert_holds("1/1:x 2/2:xa 3/3:x")


def test_another_encoding_replaces_rows_that_have_no_key():
    source = saved("a.csv", "shelf,item\nx,café\n".encode("cp1252"))
    load(source, encoding="cp437"), load(source, encoding="cp1252")
    assert query("SELECT item FROM sales") == [("café",)]


def test_lines_with_no_basket_are_not_taken_for_one_receipt():
    load(export("1/1:a 1/:x")), load(export("1/2:b 1/:y"))
    assert query("SELECT item FROM sales ORDER BY 1") == [("a",), ("b",), ("x",), ("y",)]


@pytest.mark.parametrize("days", [("1", "2"), ("20260101", "20260102"), ("Mon", "Tue")])
def test_days_need_not_be_dates(days):
    for day in (*days, days[1]):
        load(saved("a.csv", f"day,receipt,item\n{day},1,tea\n"))
    load(saved("a.csv", f"day,receipt,item\n{days[1]},1,jam\n"))
    assert query("SELECT item FROM sales ORDER BY day") == [("tea",), ("jam",)]


def test_a_column_named_rowid_does_not_mislead():
    for rows in ("0,2026-01-01,1,a", "0,2026-01-02,2,b", "0,2026-01-02,2,c"):
        load(saved("a.csv", f"rowid,date,receipt,item\n{rows}\n"))
    assert query("SELECT row_id, item FROM sales") == [("0", "a"), ("0", "c")]


def test_a_job_tells_its_load_the_columns():
    job = 'load = "in/*.csv"\nbasket = "bon"\ntime = "wann"\nitem = "ware"\nmin_count = 1\n'
    saved("jobs.toml", f"[jobs.nightly]\n{job}")
    for day in (1, 2):
        saved("in/export.csv", f"wann,bon,ware\n2026-01-0{day},{day},tea\n")
        (outcome,) = ruleduck.run_jobs("jobs.toml", as_of=f"2026-01-0{day}")
    assert (outcome.error, outcome.n_baskets) == (None, 2)
    saved("in/export.csv", "wann,bon,ware\n")
    ruleduck.run_jobs("jobs.toml", as_of="2026-01-03")
    assert query("SELECT count(*) FROM sales", "results.duckdb") == [(2,)]


def test_a_job_follows_the_advice_with_the_same_word():
    job = '[jobs.nightly]\nload = "export.csv"\nmin_count = 1\n'
    export("1/1:a 1/2:b"), ruleduck.run_jobs(saved("jobs.toml", job)), export("1/1:a")
    assert "--overlap replace" in ruleduck.run_jobs("jobs.toml")[0].error
    (outcome,) = ruleduck.run_jobs(saved("jobs.toml", job + 'overlap = "replace"'))
    assert outcome.n_baskets == 1


def test_a_named_column_must_exist():
    with pytest.raises(ruleduck.InputError, match='no column "dato"; did you mean "date"'):
        load(export(DAY), time="dato")
    assert query("FROM ruleduck.loads") == []


@pytest.mark.parametrize("how", [{}, {"query": "SELECT * FROM sales ORDER BY item DESC"}])
def test_a_database_that_is_purged_or_empty_takes_no_rows_away(how):
    for content in ("1/1:ab 2/2:c", "2/2:c 3/3:d", "", "4/4:e"):
        with closing(sqlite3.connect("till.sqlite")) as till, till:
            till.execute("CREATE TABLE IF NOT EXISTS sales (date TEXT, receipt INT, item TEXT)")
            till.execute("DELETE FROM sales")
            till.executemany("INSERT INTO sales VALUES (:date, :receipt, :item)", lines(content))
        load("till.sqlite", **how)
    assert_holds("1/1:ab 2/2:c 3/3:d 4/4:e")

import json
from datetime import date, timedelta
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet
import pytest

import ruleduck


def write(name, *lines):
    Path(name).write_text("\n".join(lines) + "\n")
    return name


@pytest.fixture
def sizes():
    return write(
        "sizes.csv", "x,y", *(f"{x},{'big' if x > 2 else 'small'}" for x in [1, 2, 3, 4] * 10)
    )


def says(store, source, **options):
    return [row["prediction"] for row in ruleduck.predict(store, source, **options)]


@pytest.mark.parametrize("target", ["kind", "amount"])
def test_text_files_give_the_model_that_typed_data_does(random_table, target):
    data = random_table(3, 300).rename_columns({"z": "stock", "x": "room_num"})
    pyarrow.parquet.write_table(data, "data.parquet")
    data.to_pandas().to_csv("plain.csv", index=False)
    data.to_pandas().to_csv("german.csv", index=False, sep=";", decimal=",")
    expected = ruleduck.learn(data, target=target)
    for name in ("data.parquet", "plain.csv", "german.csv"):
        assert str(ruleduck.learn(name, target=target)) == str(expected)
        assert says("results.duckdb", name) == says(expected, data)


def test_words_for_nothing_among_numbers_are_missing_and_other_words_are_refused():
    lines = [f"{x},{x > 20}" for x in range(40)]
    run = ruleduck.learn(write("gaps.csv", "x,y", *lines, "?,False", "NA,False"), target="y")
    assert str(run).startswith("if x > 20 then y = true")
    with pytest.raises(ruleduck.InputError, match=r'"twelve".*--missing.*--keep-text'):
        ruleduck.learn(write("words.csv", "x,y", *lines, "twelve,False"), target="y")


def test_new_rows_are_read_by_the_models_types():
    rows = [f"{door},{'yes' if door == '04' else 'no'}" for door in ["04", "4", "5more"] * 20]
    ruleduck.learn(write("codes.csv", "doors,y", *rows), target="y")
    assert says("results.duckdb", write("new.csv", "Doors,n", "04,1", "4,1")) == ["yes", "no"]

    rows = [f"{x};{'yes' if x == '2,5' else 'no'}" for x in ["0,5", "2,5", "900,25"] * 20]
    ruleduck.learn(write("marks.csv", "x;y", *rows), target="y")
    assert says("results.duckdb", write("new.csv", "x;n", "2,500;1", "NA;1")) == ["yes", "no"]

    rows = [f"{day},{day[:2]}" for day in ["01/25/2026", "03/25/2026"] * 20]
    ruleduck.learn(write("days.csv", "day,y", *rows), target="y")
    assert says("results.duckdb", write("new.csv", "day,n", "03/01/2026,1", "01/03/2026,1")) == [
        "03",
        "01",
    ]
    with pytest.raises(ruleduck.InputError, match='"soon", which is not a date'):
        says("results.duckdb", write("new.csv", "day,n", "soon,1"))


def test_predictions_keep_the_order_of_many_rows(sizes):
    ruleduck.learn(sizes, target="y")
    duckdb.sql("COPY (SELECT range AS n, range % 5 AS x FROM range(300000)) TO 'many.parquet'")
    found = ruleduck.predict("results.duckdb", "many.parquet", keep_column="n").to_arrow()
    assert found["n"].to_pylist() == list(range(300_000))
    assert found.column_names[:3] == ["n", "prediction", "probability"]


def test_rows_without_a_target_are_skipped_and_counted():
    run = ruleduck.learn(
        pa.table({"x": range(6), "y": [1.5, None, float("nan"), 2, 3, 4]}), target="y"
    )
    assert (run.n_rows, run.n_skipped_rows) == (6, 2)
    assert run.notices[0] == "Skipped 2 rows with no target."
    assert sum(rule["count"] for rule in run.rules) == 4


def test_views_show_each_jobs_latest_run_beside_its_mining(dolphins, connection):
    connection.execute("CREATE TABLE animals AS FROM dolphins")
    options = {"target": "dolphin", "conditions": "equal", "max_conditions": 1}
    ruleduck.learn(connection, **options)
    ruleduck.learn(connection, no_prune=True, max_rules=2, **options)
    ruleduck.subgroups(connection, positive="yes", g=10, top=1, **options)
    ruleduck.mine(connection, basket="length", item="teeth", min_count=1)
    connection.execute("SET default_order = 'desc'; SET integer_division = true")

    def rows(sql):
        return connection.execute(sql).fetchall()

    assert rows("SELECT run_id, training_score FROM ruleduck.models") == [(2, 0.9)]
    assert rows("SELECT count(*) FROM ruleduck.model_history") == [(2,)]
    assert rows("SELECT support FROM ruleduck.model_rules ORDER BY position ASC") == [
        (0.4,),
        (0.3,),
        (0.3,),
    ]
    assert rows("SELECT description, tp, fp, quality_function, g FROM ruleduck.subgroups") == [
        ("gills = no", 5, 1, "qg", 10)
    ]
    points = "SELECT fp, tp FROM ruleduck.coverage_points WHERE is_latest AND class = 'yes'"
    path = [(0, 0), (4, 0), (4, 3), (5, 5)]
    assert rows(f"{points} ORDER BY run_id ASC, position ASC") == [*path, (1, 5)]
    with pytest.raises(ruleduck.InputError, match=r"run 3 is of .*, not `ruleduck learn`"):
        ruleduck.open_store(connection).run(3, kind="learn")


def test_the_commands(cli, sizes):
    learnt = cli("learn", sizes, "--target", "y", "--cross-validate", 5)
    assert learnt.out.endswith("Accuracy on unseen rows: 100.0%; the majority's is 50.0%.\n")
    assert cli("model", "results.duckdb").out in learnt.out
    assert cli("model", "results.duckdb", "--sql").out.startswith('CASE\n  WHEN "x" ')
    new = write("new.csv", "id,x", "007,9", "008,-1")
    lines = cli("predict", "results.duckdb", new, "--format", "csv").out.splitlines()
    assert [line.split(",")[:3] for line in lines[1:]] == [
        ["007", "9", "big"],
        ["008", "-1", "small"],
    ]
    assert cli("predict", "results.duckdb", new, "--limit", 1).out.count("\n") == 2
    found = cli("subgroups", sizes, "--target", "y", "--positive", "big", "--format", "json")
    assert json.loads(found.out)[0]["description"] == "x > 2"
    assert cli("learn", sizes, "--target", "y", "--quiet").out == ""


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("learn --target z", 'no column "z"'),
        ("learn --target y --task regression", "not numbers"),
        ("learn --target y --heuristic laplace", "does not apply to --model list"),
        ("learn --model set", "need a --target"),
        ("learn --target y --cross-validate 41", "at most the 40 rows"),
        ("learn --target y --where x>9", "no rows"),
        ("learn --target y --conditions equals", 'did you mean "equal"?'),
        ("learn --target y --shape baskets", "--shape"),
        ("subgroups", "give --target"),
        ("subgroups --target y --positive bigg", 'did you mean "big"?'),
        ("subgroups --target y --g 0", "above 0"),
        ("subgroups --target y --quality lift --g 2", "--g needs --quality qg"),
        ("subgroups --target y --known z>1", "cannot read --known"),
        ("subgroups --target y --require y", 'no column "y"'),
    ],
)
def test_bad_input_is_named(cli, sizes, arguments, message):
    command, *options = arguments.split()
    outcome = cli(command, sizes, *options)
    assert (outcome.code, outcome.out) == (2, "")
    assert message in outcome.err


def test_predict_names_a_column_that_is_absent_or_not_numbers(cli, sizes):
    cli("learn", sizes, "--target", "y")
    for lines, message in (["a,b", "1,2"], 'no column "x"'), (["x,b", "1,2", "ten,2"], '"ten"'):
        outcome = cli("predict", "results.duckdb", write("new.csv", *lines))
        assert outcome.code == 2 and message in outcome.err


@pytest.mark.parametrize(
    "cell",
    [
        "TIMESTAMPTZ '2026-01-01 00:00:00+02' + to_hours(i)",
        "TIMESTAMP '2026-01-01' + to_microseconds(7 * i)",
        "if(i = 99, DATE 'infinity', DATE '0001-01-01' + i::INTEGER)",
        "TIME '06:00' + to_minutes(7 * i)",
        "(i / 7)::DECIMAL(18, 3)",
        "(i / 7)::FLOAT",
        "i * 1e-300",
        "md5((i // 50)::VARCHAR)::UUID",
        "if(i < 50, 'a', 'A') COLLATE nocase",
    ],
)
def test_each_type_of_column_is_split_where_the_target_changes(connection, cell):
    connection.execute(f"CREATE TABLE t AS SELECT {cell} AS x, i >= 50 AS y FROM range(100) r(i)")
    run = ruleduck.learn(connection, target="y", store=":memory:")
    assert (
        run.predict(connection).to_arrow()["prediction"].to_pylist() == [False] * 50 + [True] * 50
    )
    assert ruleduck.learn(connection, column="x", store=":memory:").n_rules > 1


def test_a_target_that_names_the_rows_is_refused():
    with pytest.raises(ruleduck.InputError, match="a different value in nearly every row"):
        ruleduck.learn(pa.table({"x": range(50), "y": [f"n{i}" for i in range(50)]}), target="y")


@pytest.mark.parametrize("stray", ["<5", "#DIV/0!", "about 12", "unknown"])
def test_one_stray_cell_among_many_numbers_or_dates_is_named(stray):
    days = [date(2026, 1, 1) + timedelta(n) for n in range(1500)]
    for cells in range(1500), days:
        source = write("t.csv", "x,y", *(f"{cell},a" for cell in cells), f"{stray},b")
        with pytest.raises(ruleduck.InputError, match=f'"{stray}".*--keep-text'):
            ruleduck.learn(source, target="y")


def test_codes_among_numbers_are_no_strays():
    lines = [f"{n},{n},{n > 20}" for n in range(40)] * 3
    run = ruleduck.learn(write("t.csv", "InvoiceNo,area,y", *lines, "C7,007,True"), target="y")
    assert " in {" in str(run)


def test_times_of_day_in_a_file_have_an_order():
    lines = [f"{hour}:{minute},{hour >= 12}" for hour in range(24) for minute in (15, 45)]
    run = ruleduck.learn(write("t.csv", "x,y", *lines), target="y")
    assert says(run, write("new.csv", "x", "9:00", "13:00:01")) == [False, True]


def test_a_target_that_is_named_as_an_id_holds_classes():
    data = pa.table({"x": range(120), "store_id": [100 + n // 10 for n in range(120)]})
    assert ruleduck.learn(data, target="store_id").model.task == "classification"


def test_known_conditions_read_only_the_columns_that_they_mention():
    source = write("t.csv", "x,k,day,y", *(f"{n},{n},01/02/2026,{n > 20}" for n in range(40)))
    run = ruleduck.subgroups(source, target="y", column="x", known="K > 30")
    assert 0 < next(iter(run.subgroups))["unexpectedness"] < 1


def test_percentages_in_a_file_are_fractions():
    lines = [f"{n}%,{n > 10}" for n in (2.5, 5, 10, 20, 100)] * 10
    run = ruleduck.learn(write("t.csv", "x,y", *lines, "NA,False"), target="y")
    assert str(run).startswith("if x > 0.15 then y = true")
    assert says(run, write("new.csv", "x;n", "9,5 %;1", "30%;1", "?;1")) == [False, True, False]
    assert says(run, pa.table({"x": [0.09, 0.3]})) == [False, True]


def test_percentages_that_are_codes_stay_as_written():
    source = write("t.csv", "vat_code,y", *["7%,a", "19%,b", "0%,c"] * 20)
    run = ruleduck.learn(source, target="y")
    assert says(run, source) == ["a", "b", "c"] * 20
    assert "vat_code = 7%" in str(run)


@pytest.mark.parametrize(("decimal", "thousands"), [".,", ",."])
def test_percentages_follow_the_decimal_mark(decimal, thousands):
    def learnt(mark):
        lines = [f"1{mark}250%;a", f"1{mark}750%;a", "50%;b", "3%;b"] * 20
        return ruleduck.learn(write("t.csv", "x;y", *lines), target="y", decimal=decimal)

    assert learnt(thousands).model.columns() == {"x": "text"}
    new = write("new.csv", "x;n", f"1{decimal}500%;1", "40%;1")
    assert says(learnt(decimal), new) == ["a", "b"]


def test_a_forgotten_target_is_pointed_out(sizes):
    assert "no --target" in ruleduck.learn(sizes).notices[0]
    assert not ruleduck.learn(sizes, task="clustering").notices

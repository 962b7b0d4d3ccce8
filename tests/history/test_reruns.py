from datetime import date

import pytest
from nights import query, sales, save_shop, statuses
from shorthand import counts

import ruleduck
from ruleduck import GuardError

DAYS = ("ab*3 c", "ac*3 b", "bc*3 a")


@pytest.fixture(autouse=True)
def shop(in_empty_folder):
    return save_shop(sales(*DAYS))


def night(day, **options):
    settings = {"job": "nightly", "time": "sold", "window": "1d", "min_count": 2} | options
    return ruleduck.mine("shop.duckdb", as_of=date(2026, 3, day), **settings)


def latest():
    return query("SELECT run_id FROM ruleduck.latest_runs ORDER BY run_id")


def test_a_backfill_does_not_displace_a_later_date():
    night(2)
    assert any("backfill" in notice for notice in night(1).notices)
    assert latest() == [(1,)]
    assert query("SELECT DISTINCT run_id FROM ruleduck.rules") == [(1,)]
    night(2, force=True)
    assert latest() == [(3,)]


def test_runs_with_and_without_dates_displace_each_other():
    night(3)
    ruleduck.mine("shop.duckdb", job="nightly")
    assert latest() == [(2,)]
    night(1)
    assert latest() == [(3,)]


def test_a_rerun_is_skipped_and_leads_to_the_results_that_it_repeats():
    first = night(2)
    save_shop(sales(*DAYS, "later*9").sort_by([("invoice", "descending")]))
    again = night(2, threads=1, keep_runs=9)
    assert (again.status, again.run_id, counts(again)) == ("skipped", 1, counts(first))
    assert query("SELECT status, same_as, n_rules FROM ruleduck.runs WHERE run_id = 2") == [
        ("skipped", 1, 2)
    ]
    assert ruleduck.open_store("shop.duckdb").run(2) == first
    assert night(2, force=True).status == night(2, min_count=3).status == "succeeded"


@pytest.mark.parametrize(
    "correction",
    [
        "UPDATE sales SET sku = 'z' WHERE invoice = 7",
        "UPDATE sales SET invoice = 11 - invoice WHERE invoice IN (4, 7) AND sku != 'a'",
        "UPDATE sales SET sold = sold - 1 WHERE invoice = 7",
        "UPDATE sales SET name = 'other' WHERE sku = 'a'",
        "UPDATE sales SET units = 0 WHERE invoice = 7",
        "DELETE FROM sales WHERE invoice = 7",
        "INSERT INTO sales FROM sales WHERE invoice = 7",
    ],
)
def test_a_late_correction_is_noticed(correction):
    columns = "ALTER TABLE sales ADD name TEXT; ALTER TABLE sales ADD units INT DEFAULT 1"
    query(columns, read_only=False)
    options = {"window": "3d", "item": "sku", "label": "name", "quantity": "units"}
    night(3, **options)
    query(correction, read_only=False)
    assert night(3, **options).status == "succeeded"


def test_trying_things_out_is_never_skipped_and_a_named_job_is():
    for job in ("default", "default", "named", "named"):
        ruleduck.mine("shop.duckdb", job=job)
    assert statuses() == ["succeeded", "succeeded", "succeeded", "skipped"]


@pytest.mark.parametrize(
    ("guard", "message"),
    [
        ({"min_baskets": 9}, "found 8 baskets, and --min-baskets is 9"),
        ({"max_staleness": "0d"}, "newest basket is of 2026-03-03, 1 day before 2026-03-04"),
        ({"window": "1d"}, "found no baskets from 2026-03-04 to 2026-03-04"),
    ],
)
def test_a_guard_fails_the_run_and_leaves_yesterdays_rules(guard, message):
    night(3, min_baskets=4, max_staleness=0)
    with pytest.raises(GuardError, match=message):
        night(4, **{"window": "3d"} | guard)
    assert latest() == [(1,)]
    ((error, as_of),) = query("SELECT error, as_of FROM ruleduck.runs WHERE status = 'failed'")
    assert (message in error, as_of) == (True, date(2026, 3, 4))
    with pytest.raises(ruleduck.InputError, match="run 2 failed"):
        ruleduck.open_store("shop.duckdb").run(2)


def test_an_empty_feed_fails_a_named_job_and_is_an_empty_result_otherwise():
    options = {"job": "nightly", "min_count": 2}
    ruleduck.mine("shop.duckdb", **options)
    with pytest.raises(GuardError, match="found no baskets"):
        ruleduck.mine("shop.duckdb", where="false", **options)
    assert latest() == [(1,)]
    assert ruleduck.mine("shop.duckdb", where="false").n_baskets == 0


def test_a_run_that_would_be_skipped_still_checks_its_guards():
    night(3)
    with pytest.raises(GuardError):
        night(3, min_baskets=5)


def test_bad_input_is_recorded_except_on_a_first_try():
    for job in ("default", "nightly", "default"):
        with pytest.raises(ruleduck.InputError):
            ruleduck.mine("shop.duckdb", item="typo", job=job)
    assert query("SELECT job FROM ruleduck.runs ORDER BY run_id") == [("nightly",), ("default",)]


def run_ids():
    """Those of every table that has any."""
    tables = query(
        "SELECT table_name FROM duckdb_columns() SEMI JOIN duckdb_tables() USING (table_oid) "
        "WHERE column_name = 'run_id' AND table_name != 'mine'"
    )
    union = " UNION ".join(f"SELECT run_id FROM ruleduck.{name}" for (name,) in tables)
    return sorted(run_id for (run_id,) in query(union))


def test_pruning_keeps_each_jobs_latest_good_run_and_a_users_own_table(cli):
    night(1, job="other"), night(2), night(3), night(1)
    for _ in range(2):
        with pytest.raises(GuardError):
            night(3, min_baskets=99)
    query("CREATE TABLE ruleduck.mine AS FROM ruleduck.runs", read_only=False)
    assert cli("prune", "shop.duckdb", "--keep-runs", 0).code == 2
    assert cli("prune", "shop.duckdb", "--keep-runs", 1, "--job", "nighly").code == 2
    assert "3 runs" in cli("prune", "shop.duckdb", "--keep-runs", 1, "--dry-run").out
    assert run_ids() == [1, 2, 3, 4, 5, 6]
    assert cli("prune", "shop.duckdb", "--keep-runs", 1).code == 0
    assert (run_ids(), latest()) == ([1, 3, 6], [(1,), (3,)])
    assert query("SELECT count(*) FROM ruleduck.mine") == [(6,)]


def test_keep_runs_bounds_only_its_job_and_no_id_is_used_twice():
    night(1, job="other"), night(2, job="other")
    runs = [night(day, keep_runs=1) for day in (2, 3, 1)]
    assert counts(runs[-1])["ab"] == 3
    assert night(3, keep_runs=1).status == "skipped"
    assert run_ids() == [1, 2, 4, 6]


def test_a_skip_keeps_the_run_that_it_repeats():
    night(3), night(1, keep_runs=1)
    skipped = night(1, keep_runs=1)
    assert (skipped.status, len(skipped.rules)) == ("skipped", 2)


def test_a_password_for_the_products_is_not_stored_with_a_failure():
    with pytest.raises(ruleduck.InputError):
        night(1, hierarchy="aisle", products="nosuchkind://ann:hunter2@/range")
    ((settings, error),) = query("SELECT settings, error FROM ruleduck.runs")
    assert "ann" in settings
    assert "hunter2" not in settings + error

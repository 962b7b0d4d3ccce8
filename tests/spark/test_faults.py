"""A failure leaves nothing behind, and a lost executor changes nothing."""

import os
import signal
import threading
import time
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest

import ruleduck
from ruleduck.engines.spark.cluster import Query
from ruleduck.engines.spark.engine import SparkEngine

LINES = pa.table({"basket": [1, 1, 2, 2, 3], "item": list("ababa")})


def at_step(monkeypatch, step, act):
    """Do something with the engine just before each run of a step."""
    statement = SparkEngine._statement

    def faulty(engine, name, inputs):
        sql, tables = statement(engine, name, inputs)
        return Query((name == step and act(engine)) or sql, tables)

    monkeypatch.setattr(SparkEngine, "_statement", faulty)


def test_a_step_that_fails_is_named(spark, monkeypatch):
    at_step(monkeypatch, "apriori/baskets/item_counts", lambda _: "SELECT raise_error('no luck')")
    with pytest.raises(
        ruleduck.StepError, match=r"step apriori/baskets/item_counts failed: .*no luck"
    ):
        ruleduck.mine(spark.createDataFrame(LINES), min_count=1)


def test_a_limit_names_the_longest_baskets(spark):
    with pytest.raises(ruleduck.LimitError, match=r'longest baskets are "1" \(2 items\)'):
        ruleduck.mine(spark.createDataFrame(LINES), min_count=1, max_itemsets=2)


def test_a_basket_with_too_many_frequent_items_is_named(spark, monkeypatch):
    monkeypatch.setattr("ruleduck.apriori.steering.limits.LONGEST_BASKET", 1)
    with pytest.raises(ruleduck.LimitError, match='basket "1" has 2 frequent items'):
        ruleduck.mine(spark.createDataFrame(LINES), min_count=1)


def test_an_interrupt_stops_the_running_step(spark, monkeypatch):
    def endless(_):
        main = threading.main_thread().ident
        threading.Timer(3, signal.pthread_kill, (main, signal.SIGUSR1)).start()
        return "SELECT max(hash(id)) FROM range(1000000000000000)"

    at_step(monkeypatch, "apriori/baskets/item_counts", endless)
    before = signal.signal(signal.SIGUSR1, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            ruleduck.mine(spark.createDataFrame(LINES), min_count=1)
    finally:
        signal.signal(signal.SIGUSR1, before)
    assert spark.range(5).count() == 5  # It would wait for ever behind the endless tasks.


def executors(spark):
    """The Java processes that this session's own Java has started."""
    parent, found = str(spark.sparkContext._gateway.proc.pid), []
    for stat in Path("/proc").glob("[0-9]*/stat"):
        try:
            if stat.read_text().rpartition(")")[2].split()[1] == parent:
                command = stat.with_name("cmdline").read_bytes()
                found += [int(stat.parent.name)] * (b"ExecutorBackend" in command)
        except OSError:
            continue
    return sorted(found)


@pytest.mark.skipif(
    not os.environ["RULEDUCK_TEST_SPARK"].startswith("local-cluster"), reason="has no executors"
)
@pytest.mark.parametrize("plan", ["hashed, projected"], indirect=True)
def test_killing_executors_changes_nothing(spark, on_both, plan, monkeypatch):
    killed = []

    def kill_once_a_shuffle_is_written():
        """So that Spark must make a part of a step again, while another part stands."""
        status = spark.sparkContext.statusTracker()
        while not stop.is_set():
            stages = filter(None, map(status.getStageInfo, status.getActiveStageIds()))
            if any(each.numCompletedTasks and each.numActiveTasks for each in stages):
                killed.append(executors(spark)[0])
                os.kill(killed[-1], signal.SIGKILL)
                return
            time.sleep(0.005)

    def arm(killer, _):
        if killer.ident is None:
            killer.start()

    stop = threading.Event()
    for step in "apriori/lists/on_cluster/baskets", "apriori/lists/on_cluster/project":
        killer = threading.Thread(target=kill_once_a_shuffle_is_written)
        at_step(monkeypatch, step, partial(arm, killer))
    generator = np.random.default_rng(0)
    keys = generator.integers(20_000, size=200_000)
    lines = pa.table({"basket": keys, "item": generator.zipf(1.3, len(keys)) % 200})
    try:
        run = on_both(lines, min_count=200, max_size=4, min_confidence=0.5)
    finally:
        stop.set()
    assert len(set(killed)) == 2
    assert run.n_rules > 1000

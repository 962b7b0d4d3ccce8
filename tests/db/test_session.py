import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from ruleduck.db.session import run_interruptibly


def test_work_is_stopped_even_if_ctrl_c_comes_while_its_thread_is_starting(monkeypatch):
    has_begun, is_interrupted, has_ended = (threading.Event() for _ in range(3))
    start = threading.Thread.start

    def start_then_ctrl_c(thread):
        monkeypatch.undo()
        start(thread)
        has_begun.wait()
        raise KeyboardInterrupt

    def work():
        has_begun.set()
        is_interrupted.wait(10)
        has_ended.set()

    monkeypatch.setattr(threading.Thread, "start", start_then_ctrl_c)
    with ThreadPoolExecutor(1) as worker, pytest.raises(KeyboardInterrupt):
        run_interruptibly(worker, work, is_interrupted.set)
    assert is_interrupted.is_set()
    assert has_ended.is_set()

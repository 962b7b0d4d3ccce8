"""Shares array work among threads. NumPy lets go of the interpreter while it works."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")

# Beyond this, memory bandwidth is the limit.
MOST_THREADS = 8


def in_parallel(
    work: Callable[[Task], Result], tasks: Iterable[Task], threads: int | None
) -> Iterator[Result]:
    """Work as `map` does. Few tasks are under way, so memory is bounded and Ctrl-C is prompt."""
    threads = min(threads or os.cpu_count() or 1, MOST_THREADS)
    with ThreadPoolExecutor(threads) as pool:
        started: deque[Future[Result]] = deque()
        for task in tasks:
            started.append(pool.submit(work, task))
            if len(started) > threads:
                yield started.popleft().result()
        while started:
            yield started.popleft().result()

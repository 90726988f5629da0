"""Blocks of samples on all the cores at once."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from functools import cache
from itertools import chain, islice
from typing import TypeVar

from threadpoolctl import ThreadpoolController

MAX_THREADS = 4  # each holds a block in memory, and more would only queue for the interpreter

Block = TypeVar("Block")
Done = TypeVar("Done")


def in_parallel(work: Callable[[Block], Done], blocks: Iterable[Block]) -> Iterator[Done]:
    """Map `work` over blocks on several threads, in order, drawing only a few blocks ahead."""
    blocks = iter(blocks)
    first = list(islice(blocks, 2))
    if len(first) < 2:
        yield from map(work, first)
        return
    threads, running = min(MAX_THREADS, os.cpu_count() or 1), deque[Future[Done]]()
    # Blocks on threads of their own run three times slower if BLAS starts threads as well.
    with _libraries().limit(limits=1, user_api="blas"), ThreadPoolExecutor(threads) as pool:
        for block in chain(first, blocks):
            running.append(pool.submit(copy_context().run, work, block))  # the context holds the language
            if len(running) > threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()

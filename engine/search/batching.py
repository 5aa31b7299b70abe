"""Runs many searches as a pipeline: the next queries are encoded while earlier ones are searched."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager
from contextvars import copy_context
from functools import partial

from numseek.engine.query.plan import Plan
from numseek.engine.ranking.respelling import Respelled
from numseek.engine.ranking.wording import Wording
from numseek.engine.search.results import Results
from numseek.indexer.cores import usable_cores

_ENCODED_TOGETHER = 32
# Below this a search is mostly Python, and threads would only take turns.
_THREADED_FROM = 200_000
_MOST_THREADS = 4


def search_all(
    plans: Sequence[Respelled],
    word: Callable[[Sequence[Respelled]], list[Wording]],
    search: Callable[[Plan, Wording], Results],
    documents: int,
    guard: AbstractContextManager[None],
) -> list[Results]:
    """Each plan's results, in order. `word` stays on this thread, since the caller's encoder may need that.

    `guard` sees the first failure of `search`, and none of `word`.
    """
    threads = min(usable_cores(), _MOST_THREADS) if documents >= _THREADED_FROM else 1
    if len(plans) <= (_ENCODED_TOGETHER if threads == 1 else 1):
        worded = word(plans)
        with guard:
            return list(map(search, (plan for plan, _ in plans), worded))
    searches: list[Future[Results]] = []
    pool = ThreadPoolExecutor(threads)
    try:
        for start in range(0, len(plans), _ENCODED_TOGETHER):
            batch = plans[start : start + _ENCODED_TOGETHER]
            for (plan, _), wording in zip(batch, word(batch), strict=True):
                searches.append(pool.submit(copy_context().run, partial(search, plan, wording)))
        with guard:
            return [searched.result() for searched in searches]
    finally:
        pool.shutdown(cancel_futures=True)

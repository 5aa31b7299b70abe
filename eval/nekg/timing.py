"""The time that each method takes to embed a batch of numbers."""

import time

import numpy as np

from numseek.eval.nekg.methods import DICE, RANDOM, Dice, Embed, methods
from numseek.indexer.errors import require
from numseek.indexer.nekg.scales import DIMENSIONS

BATCHES = (1, 100, 10_000)
_HIGH = 9999
_ROUNDS = 5


def timings(seconds: float, seed: int) -> dict[str, dict[str, float]]:
    """Microseconds of CPU for one number, by method and batch size: the best of five rounds on one thread."""
    timed = {name: embed for name, embed in methods(_HIGH, seed).items() if name != RANDOM}
    timed[f"{DICE}, {DIMENSIONS} dimensions"] = Dice(0, _HIGH, DIMENSIONS, seed).embed
    rng = np.random.default_rng(seed)
    batches = [rng.uniform(0, _HIGH, size) for size in BATCHES]

    def one_round(embed: Embed, batch: int) -> float:
        calls, start = 0, time.process_time()
        while (spent := time.process_time() - start) < seconds / _ROUNDS or not calls:
            embed(batches[batch])
            calls += 1
        return 1e6 * spent / calls / BATCHES[batch]

    with require("threadpoolctl", "research").threadpool_limits(1):
        return {
            name: {str(size): min(one_round(embed, at) for _ in range(_ROUNDS)) for at, size in enumerate(BATCHES)}
            for name, embed in timed.items()
        }

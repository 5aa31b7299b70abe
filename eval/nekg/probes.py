"""Table 2: what small networks can read from frozen embeddings of numbers that they were not trained on."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from numseek.eval.nekg.methods import Embed
from numseek.indexer.nekg.transe import one_thread

_WIDTH = 64
_BATCH = 128
_TEST_EXAMPLES = 5000
_LIST_LENGTH = 5


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Make torch repeatable inside the block, and leave its global state as it was."""
    with one_thread(), torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        yield


def split(high: int) -> tuple[Tensor, Tensor]:
    """The numbers from 0 to `high`, shuffled: four fifths to train on, and a fifth to test on."""
    numbers = torch.randperm(high + 1)
    cut = len(numbers) * 4 // 5
    return numbers[:cut], numbers[cut:]


def list_maximum(embed: Embed, high: int, steps: int, seed: int) -> float:
    """The accuracy of a BiLSTM at pointing to the largest of five different numbers."""
    with seeded(seed):
        vectors = _vectors(embed, high)
        train, test = split(high)
        model = _Pointer(vectors.shape[1])

        def loss() -> Tensor:
            lists = _lists(train, _BATCH)
            return nn.functional.cross_entropy(model(vectors[lists]), lists.argmax(dim=1))

        _fit(model, loss, steps)
        lists = _lists(test, _TEST_EXAMPLES)
        with torch.no_grad():
            return float((model(vectors[lists]).argmax(dim=1) == lists.argmax(dim=1)).double().mean())


def decoding(embed: Embed, high: int, steps: int, seed: int) -> float:
    """The RMSE of a five-layer ReLU network at regressing a number from its embedding."""
    return _regress_sum(embed, high, 1, steps, seed)


def addition(embed: Embed, high: int, steps: int, seed: int) -> float:
    """The RMSE of the same network at regressing a sum from two concatenated embeddings."""
    return _regress_sum(embed, high, 2, steps, seed)


def _regress_sum(embed: Embed, high: int, terms: int, steps: int, seed: int) -> float:
    with seeded(seed):
        vectors = _vectors(embed, high)
        train, test = split(high)
        sizes = [terms * vectors.shape[1], *[_WIDTH] * 4]
        hidden = [layer for inputs, outputs in pairwise(sizes) for layer in (nn.Linear(inputs, outputs), nn.ReLU())]
        model = nn.Sequential(*hidden, nn.Linear(_WIDTH, 1))

        def errors(examples: Tensor) -> Tensor:
            # The network works in fractions of the range, about its middle.
            predicted: Tensor = model(vectors[examples].flatten(1))[:, 0]
            return predicted - (examples / high - 0.5).sum(dim=1)

        # Absolute error keeps its gradient as errors shrink, and so ends far lower than squared error does.
        _fit(model, lambda: errors(_draw(train, _BATCH, terms)).abs().mean(), steps)
        with torch.no_grad():
            examples = test[:, None] if terms == 1 else _draw(test, _TEST_EXAMPLES, terms)
            return high * float(errors(examples).square().mean().sqrt())


class _Pointer(nn.Module):
    def __init__(self, dimensions: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(dimensions, _WIDTH // 2, batch_first=True, bidirectional=True)
        self.score = nn.Linear(_WIDTH, 1)

    def forward(self, lists: Tensor) -> Tensor:
        scores: Tensor = self.score(self.lstm(lists)[0])
        return scores[..., 0]


def _fit(model: nn.Module, loss: Callable[[], Tensor], steps: int) -> None:
    optimizer = torch.optim.Adam(model.parameters(), lr=0.01, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: (1 - step / steps) ** 2)
    for _ in range(steps):
        optimizer.zero_grad()
        torch.autograd.backward(loss())
        optimizer.step()
        schedule.step()


def _vectors(embed: Embed, high: int) -> Tensor:
    return torch.from_numpy(embed(np.arange(high + 1)))


def _draw(numbers: Tensor, count: int, length: int) -> Tensor:
    return numbers[torch.randint(len(numbers), (count, length))]


def _lists(numbers: Tensor, count: int) -> Tensor:
    """About `count` lists. Those with a repeated number are dropped, as they may have no one maximum."""
    lists = _draw(numbers, count, _LIST_LENGTH)
    return lists[(lists.sort(dim=1).values.diff(dim=1) > 0).all(dim=1)]

"""TransE in torch, on the `isLessThan` graph. Only training imports this module."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn.functional import normalize

from numseek.indexer.nekg import graph

_MARGIN = 1.0
_NEGATIVES = 16

Trained = tuple[NDArray[np.float32], NDArray[np.float32]]


@contextmanager
def one_thread() -> Iterator[None]:
    """Run torch on one thread: small models are faster that way, and results don't depend on the core count."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


def train_chain(entities: int, dimensions: int, epochs: int, seed: int) -> Trained:
    """The paper's form: unit-length entities, and a margin between each triple and corrupted copies of it."""
    with one_thread(), torch.enable_grad():
        generator = torch.Generator().manual_seed(seed)
        table, relation = _initial(entities, dimensions, generator)
        heads, _, tails = (torch.from_numpy(column) for column in graph.chain(entities))
        optimizer = torch.optim.Adam([table, relation], lr=0.01)
        for _epoch in range(epochs):
            # A shift of at least one never recreates the true triple.
            shift = torch.randint(1, entities, (_NEGATIVES, len(heads)), generator=generator)
            corrupt_head = torch.rand(shift.shape, generator=generator) < 0.5
            false_heads = (heads + shift * corrupt_head) % entities
            false_tails = (tails + shift * ~corrupt_head) % entities
            unit = normalize(table, dim=1)
            true = (unit[heads] + relation - unit[tails]).norm(dim=-1)
            false = (unit[false_heads] + relation - unit[false_tails]).norm(dim=-1)
            _descend(optimizer, (_MARGIN + true - false).relu().mean())
        return _array(normalize(table, dim=1)), _array(relation)


def train_paths(entities: int, dimensions: int, epochs: int, seed: int) -> Trained:
    """The path-trained form: h + k·r ≈ t for paths of k hops, by squared loss."""
    with one_thread(), torch.enable_grad():
        table, direction = _initial(entities, dimensions, torch.Generator().manual_seed(seed))
        heads, hops, tails = (torch.from_numpy(column) for column in graph.paths(entities))
        # With no negatives the loss would shrink r to nothing, so its length is fixed: the whole chain is 2 long.
        length = 2 / (entities - 1)
        optimizer = torch.optim.Adam([table, direction], lr=0.05)
        schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, epochs)
        for _epoch in range(epochs):
            relation = length * normalize(direction, dim=0)
            _descend(optimizer, (table[heads] + hops[:, None] * relation - table[tails]).square().sum(dim=1).mean())
            schedule.step()
        # The loss is blind to where the chain lies. Put its middle one unit from the origin, at a right angle
        # to r, so that cosine similarity falls with distance too.
        along = normalize(direction, dim=0)
        middle = table.mean(dim=0)
        offset = normalize(middle - (middle @ along) * along, dim=0)
        return _array(table - middle + offset), _array(length * along)


def _initial(entities: int, dimensions: int, generator: torch.Generator) -> tuple[torch.Tensor, torch.Tensor]:
    vectors = normalize(torch.rand(entities + 1, dimensions, generator=generator, dtype=torch.float64) - 0.5, dim=1)
    return vectors[1:].clone().requires_grad_(), vectors[0].clone().requires_grad_()


def _descend(optimizer: torch.optim.Optimizer, loss: torch.Tensor) -> None:
    optimizer.zero_grad()
    torch.autograd.backward(loss)
    optimizer.step()


def _array(tensor: torch.Tensor) -> NDArray[np.float32]:
    return np.asarray(tensor.detach().numpy(), dtype=np.float32)

"""Trains the network on lessons, in steps that resume."""

from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import softplus

from numseek.engine.backends.link import Array
from numseek.engine.conditions.reader.model import SmallReader
from numseek.eval.reader.lessons import Lesson
from numseek.eval.reader.network import IS_HALF_FAST, Network

Batch = list[tuple[dict[str, Array], list[bool]]]

_BATCH, _SORTED_TOGETHER = 16, 1600
_WIDTH_STEP = 8
_WARM_UP = 0.06
_STEPS_BETWEEN_SAVES = 100
_NONE_WEIGHT = 0.3  # of none's beating the wrong numbers, where there is a right one
_ROLE_SPEED = 10  # the roles and the head start from nothing


def train(
    network: Network,
    lessons: Sequence[Lesson],
    rate: float,
    path: Path,
    seed: int,
    progress: Callable[[int, int], None],
) -> None:
    """One pass over the lessons, whose result is kept at `path`. The rate falls to nothing on the way."""
    if path.exists():
        network.load_state_dict(torch.load(path, weights_only=True))
        return
    batches = _batches(lessons, SmallReader(path.parent), Random(seed))
    fresh = [*network.roles.parameters(), *network.head.parameters()]
    rest = [one for one in network.parameters() if one.requires_grad and not any(one is other for other in fresh)]
    optimizer = torch.optim.AdamW([{"params": rest}, {"params": fresh}], fused=True)
    checkpoint, first = path.with_suffix(".step"), 0
    if checkpoint.exists():
        first, weights, moments = torch.load(checkpoint, weights_only=True)
        network.load_state_dict(weights)
        optimizer.load_state_dict(moments)

    network.eval()  # dropout costs time, and few lessons are seen twice
    for step in range(first, len(batches)):
        if step % _STEPS_BETWEEN_SAVES == 0:
            _save((step, network.state_dict(), optimizer.state_dict()), checkpoint)
        progress(step, len(batches))
        torch.manual_seed(seed + step)
        share = (step + 1) / (len(batches) + 1)
        for group, speed in zip(optimizer.param_groups, (1, _ROLE_SPEED), strict=True):
            group["lr"] = speed * rate * min(share / _WARM_UP, (1 - share) / (1 - _WARM_UP))
        optimizer.zero_grad()
        torch.autograd.backward(_loss(network, batches[step]))
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
    _save(network.state_dict(), path)
    checkpoint.unlink()


def _save(state: object, path: Path) -> None:
    torch.save(state, path.with_suffix(".part"))
    path.with_suffix(".part").replace(path)


def _batches(lessons: Sequence[Lesson], reader: SmallReader, random: Random) -> list[Batch]:
    """Each of lessons of a like length, so that little is padding."""
    shown = [(reader.inputs(one.query, one.window), one.right) for one in random.sample(lessons, len(lessons))]
    batches = []
    for start in range(0, len(shown), _SORTED_TOGETHER):
        alike = sorted(shown[start : start + _SORTED_TOGETHER], key=lambda pair: len(pair[0]["ids"]))
        batches += [alike[at : at + _BATCH] for at in range(0, len(alike), _BATCH)]
    return random.sample(batches, len(batches))


def _padded(rows: Sequence[Array]) -> Tensor:
    """To one of a few widths, since torch compiles its products afresh for each."""
    width = -(-max(map(len, rows)) // _WIDTH_STEP) * _WIDTH_STEP
    return torch.tensor(np.array([np.pad(row, (0, width - len(row))) for row in rows]))


def _loss(network: Network, batch: Batch) -> Tensor:
    """Each right number must beat none and the wrong ones, and none must beat the wrong ones."""
    ids, roles = (_padded([one[name] for one, _ in batch]) for name in ("ids", "roles"))
    right = _padded([np.array([False, *own]) for _, own in batch])
    pools = np.zeros((*right.shape, ids.shape[1]), np.float32)
    for row, (one, _) in zip(pools, batch, strict=True):
        row[: len(one["pools"]), : len(one["ids"])] = one["pools"]
    present = torch.tensor(pools.any(axis=2))
    with torch.autocast("cpu", torch.bfloat16, enabled=IS_HALF_FAST):
        logits = network(ids, roles, torch.tensor(pools)).float()
    right &= present
    others = logits.masked_fill(right | ~present, -torch.inf).logsumexp(1)
    beaten = (softplus(others[:, None] - logits) * right).sum(1) / right.sum(1).clamp(min=1)
    loss: Tensor = (beaten + torch.where(right.any(1), _NONE_WEIGHT, 1.0) * (others - logits[:, 0])).mean()
    return loss

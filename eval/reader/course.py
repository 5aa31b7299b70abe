"""The whole training: a first pass over what is plentiful, then one for each fold of the scarcer sources.

Each fold's model never sees that fold's sources, so it can score them. The shipped model is the mean of the folds'.
"""

from collections import defaultdict
from functools import partial
from pathlib import Path
from random import Random
from shutil import copyfile

import torch

from numseek.engine.conditions.reader.model import MODEL, TOKENIZER
from numseek.eval.reader.lessons import Lesson, lessons_of
from numseek.eval.reader.material import Progress, kept, public_lessons, taught
from numseek.eval.reader.network import Network, export, write_tokenizer
from numseek.eval.reader.phrasebook import phrasebook_examples
from numseek.eval.reader.sources import FOLDS, model_examples
from numseek.eval.reader.training import train

_FIRST_RATE, _FOLD_RATE = 1.5e-4, 8e-5
_STORIES = 12_000
# How many lessons of a source the first pass takes. Several are large and narrow, and people's questions are few.
_TAKEN = {"specs": 400, "syntheses": 400, "products": 250, "trials": 400, "fuel_cells": 600}
_REPEATS = {"questions": 2, "unanswerable": 3}
_SCARCE = "papers", "reports", "accounts"  # with all that is model-labelled, apart from the phrasebook
_WORDINGS = 2  # passes over a fold's sources, each with its queries worded afresh
_RECALLED = 0.1  # the share of the first pass that a fold's goes over again


def train_reader(data: Path, work: Path, seed: int, progress: Progress) -> None:
    """Leaves the model in `work`, and each fold's in a folder of it."""
    work.mkdir(parents=True, exist_ok=True)
    write_tokenizer(work / TOKENIZER)
    random, sources = Random(seed), defaultdict[str, list[Lesson]](list)
    lessons = public_lessons(data, work, seed, progress)
    lessons += kept(work / "phrasebook.jsonl", partial(taught, phrasebook_examples(_STORIES, Random(seed))))
    for lesson in lessons:
        sources[lesson.source].append(lesson)
    scarce = [lesson for name in _SCARCE for lesson in sources.pop(name, [])] * _WORDINGS
    plentiful = [
        lesson
        for name, own in sources.items()
        for lesson in random.sample(own, min(_TAKEN.get(name, len(own)), len(own))) * _REPEATS.get(name, 1)
    ]
    torch.manual_seed(seed)
    network = Network()
    train(network, plentiful, _FIRST_RATE, work / "first.pt", seed, partial(progress, "First pass"))

    for at in range(_WORDINGS):
        scarce += kept(work / f"texts-{at}.jsonl", partial(lessons_of, model_examples(Random(seed + at))))
    states = []
    for at, fold in enumerate(FOLDS):
        own = [lesson for lesson in scarce if lesson.source not in fold]
        own += random.sample(plentiful, round(_RECALLED * len(plentiful)))
        network.load_state_dict(torch.load(work / "first.pt", weights_only=True))
        train(network, own, _FOLD_RATE, work / f"fold-{at}.pt", seed + at, partial(progress, f"Fold {at + 1}"))
        states.append({name: values.clone() for name, values in network.state_dict().items()})
        (work / f"fold-{at}").mkdir(exist_ok=True)
        export(network, work / f"fold-{at}" / MODEL)
        copyfile(work / TOKENIZER, work / f"fold-{at}" / TOKENIZER)
    network.load_state_dict({name: torch.stack([state[name] for state in states]).mean(0) for name in states[0]})
    export(network, work / MODEL)

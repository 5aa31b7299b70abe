"""Table 3: a BiLSTM predicts the magnitude of a masked number from the words and numbers around it."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.metrics import f1_score
from torch import Tensor, nn

from numseek.eval.nekg.masking import CLASSES, Example, Token
from numseek.eval.nekg.methods import Embed
from numseek.eval.nekg.probes import seeded

_REACH = 16  # tokens read on each side of the mask
_WORD_DIMENSIONS = 50
_HIDDEN = 48
_BATCH = 64
_RESERVED = 4
_PADDING, _UNKNOWN, _NUMBER, _MASK = range(_RESERVED)


class MagnitudeTask:
    """Examples as tensors, split by source: 70% to train on, 10% to choose the epoch, 20% to test on."""

    def __init__(self, examples: Sequence[Example], glove: Mapping[str, NDArray[np.float32]], seed: int) -> None:
        sources = sorted({example.source for example in examples})
        random.Random(seed).shuffle(sources)
        tenth = {source: 10 * at // len(sources) for at, source in enumerate(sources)}
        tenths = torch.tensor([tenth[example.source] for example in examples])
        self.train, self.validation, self.test = (
            rows.nonzero()[:, 0] for rows in (tenths < 7, tenths == 7, tenths > 7)
        )
        self._labels = torch.tensor([example.magnitude for example in examples])

        seen = Counter(token for row in self.train.tolist() for token in (*examples[row].before, *examples[row].after))
        learnt = [word for word, count in seen.items() if isinstance(word, str) and count > 1 and word not in glove]
        self._glove = torch.from_numpy(np.stack(list(glove.values()))) if glove else torch.empty(0, _WORD_DIMENSIONS)
        word_ids: dict[Token, int] = {word: at for at, word in enumerate([*glove, *learnt], _RESERVED)}
        self._vocabulary_size = _RESERVED + len(word_ids)

        words = np.full((len(examples), 2 * _REACH + 1), _PADDING)
        values = np.zeros(words.shape)
        for row, example in enumerate(examples):
            before = example.before[-_REACH:]
            for column, token in enumerate((*before, "", *example.after[:_REACH]), _REACH - len(before)):
                if isinstance(token, float):
                    words[row, column], values[row, column] = _NUMBER, token
                else:
                    words[row, column] = word_ids.get(token, _UNKNOWN)
        words[:, _REACH] = _MASK
        self._values, value_ids = np.unique(values, return_inverse=True)
        self._words, self._value_ids = torch.from_numpy(words), torch.from_numpy(value_ids.reshape(words.shape))

    def commonest_class(self) -> tuple[float, float]:
        """Micro and macro F1 of always answering the commonest class."""
        return self._f1(self._labels[self.train].mode().values.expand(len(self.test)), self.test)

    def score(self, embed: Embed | None, epochs: int, seed: int) -> tuple[float, float]:
        """Micro and macro F1 on the test split, in percent. With no `embed`, all other numbers look alike."""
        with seeded(seed):
            numbers = torch.zeros(len(self._values), 1) if embed is None else torch.from_numpy(embed(self._values))
            model = _Reader(self._vocabulary_size, self._glove, numbers)
            optimizer = torch.optim.Adam(model.parameters(), lr=0.01, fused=True)
            best, scores = -1.0, (0.0, 0.0)
            for _ in range(epochs):
                model.train()
                for rows in torch.split(self.train[torch.randperm(len(self.train))], _BATCH):
                    optimizer.zero_grad()
                    logits = model(self._words[rows], self._value_ids[rows])
                    torch.autograd.backward(nn.functional.cross_entropy(logits, self._labels[rows]))
                    optimizer.step()
                if (validated := self._evaluate(model, self.validation)[0]) > best:
                    best, scores = validated, self._evaluate(model, self.test)
            return scores

    def _evaluate(self, model: nn.Module, rows: Tensor) -> tuple[float, float]:
        model.eval()
        with torch.no_grad():
            logits = [model(self._words[batch], self._value_ids[batch]) for batch in torch.split(rows, 1024)]
        return self._f1(torch.cat(logits).argmax(dim=1), rows)

    def _f1(self, predicted: Tensor, rows: Tensor) -> tuple[float, float]:
        micro, macro = (
            100 * float(f1_score(self._labels[rows].numpy(), predicted.numpy(), average=average))
            for average in ("micro", "macro")
        )
        return micro, macro


class _Reader(nn.Module):
    """A BiLSTM read at the mask. There, each direction has seen only its own side, so only that side is run."""

    def __init__(self, vocabulary_size: int, glove: Tensor, numbers: Tensor) -> None:
        super().__init__()
        width = glove.shape[1]
        self.words = nn.Embedding(vocabulary_size, width, padding_idx=_PADDING)
        with torch.no_grad():
            self.words.weight *= 0.1
            self.words.weight[_RESERVED : _RESERVED + len(glove)] = glove
        self.rightwards, self.leftwards = (nn.LSTM(width, _HIDDEN, batch_first=True) for _ in range(2))
        self.dropout = nn.Dropout(0.3)
        self.classify = nn.Linear(2 * _HIDDEN, CLASSES)
        # Made last, so that the layers above start from the same weights for every method.
        self.project = nn.Linear(numbers.shape[1], width, bias=False)
        self.numbers = numbers

    def forward(self, words: Tensor, value_ids: Tensor) -> Tensor:
        inputs = self.words(words)
        is_number = words == _NUMBER
        inputs[is_number] += self.project(self.numbers[value_ids[is_number]])
        left = self.rightwards(inputs[:, : _REACH + 1])[0][:, -1]
        right = self.leftwards(inputs[:, _REACH:].flip(1))[0][:, -1]
        logits: Tensor = self.classify(self.dropout(torch.cat([left, right], dim=1)))
        return logits

"""The one scorer: a fact's score is the sum of its named features, each times a fitted weight."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from numseek.engine.backends.link import LabelSet, Link, Occurrences, is_odd
from numseek.engine.linking.ask import Ask
from numseek.engine.linking.context import cues_of
from numseek.engine.linking.labels import Array, Features, Mode
from numseek.engine.linking.vocabulary import Vocabulary
from numseek.indexer.reading.facts.context import Place

WEIGHTS = Path(__file__).parent / "data" / "weights.json"
POINT = 100  # a link's whole numbers to one unit of log-odds
ODD_SIZE = "of a size that the measure seldom has"
REPEATED = "is stated in the question"
RULED_OUT = "in a unit that does not quite compare"

_RULED_OUT_WEIGHT = -100.0
# In log-odds. With no measure named, a size, a variant's price and the like are all meant.
TIES: Mapping[Mode, float] = {"measure": 0.3, "kind": 0.5, "nothing": 0.9, "question": 0.0}
_DOUBT = 1.0  # beyond a tie


@cache
def weights() -> dict[str, dict[str, float]]:
    """For each mode, each feature's weight."""
    modes: dict[str, dict[str, float]] = json.loads(WEIGHTS.read_text("utf-8"))["weights"]
    return {mode: own | {RULED_OUT: _RULED_OUT_WEIGHT} for mode, own in modes.items()}


class Scorer:
    """Scores facts for one ask.

    Args:
        kinds: Each kind whose labels bear on it, with the noun that is asked for if it is a count.
        compared: The labels that convert to the condition's unit.
        ruled_out: Those of them that can at best be in doubt.
    """

    def __init__(
        self,
        ask: Ask,
        mode: Mode,
        vocabulary: Vocabulary,
        kinds: Sequence[tuple[str, str | None]],
        compared: Array,
        ruled_out: Array,
    ) -> None:
        self.mode = mode
        self._ask, self._vocabulary, self._kinds = ask, vocabulary, kinds
        self._compared, self._ruled_out = compared, ruled_out

    @property
    def surely_wants_a_number(self) -> bool:
        """Whether this is a question, and not one that may ask for something else: "What did they measure?"."""
        question = self._ask.question
        return question is not None and (question.form != "what" or bool(question.kinds))

    @cached_property
    def link(self) -> Link:
        """The weighted features, as back ends add them up."""
        weight = weights()[self.mode]
        scores = self._ruled_out * np.float32(_RULED_OUT_WEIGHT)
        sizes = None
        for kind, unit in self._kinds:
            described = self._vocabulary.describe(kind, unit, self._ask)
            own = np.array([weight.get(name, 0.0) for name in described.features], np.float32)
            scores[described.members] += own @ np.array(list(described.features.values()), np.float32)
            if described.sizes is not None:
                sizes = np.tile([0.0, np.inf], (len(scores), 1)) if sizes is None else sizes
                sizes[described.members] = described.sizes
        words: dict[str, list[int]] = defaultdict(lambda: [0] * len(Place))
        for feature, word, places, amount in cues_of(self._ask):
            if not word:
                scores += weight.get(feature, 0.0) * amount
            elif points := round(POINT * weight.get(feature, 0.0) * amount):
                for place in places:
                    words[word][place] += points
        return Link(
            labels=LabelSet(self._compared),
            scores=np.rint(POINT * scores).astype(np.int32),
            sizes=sizes,
            odd_size=round(POINT * weight.get(ODD_SIZE, 0.0)),
            words={word: np.array(points, np.int32) for word, points in words.items()},
            tie=round(POINT * TIES[self.mode]),
            doubt=round(POINT * (TIES[self.mode] + _DOUBT)),
        )

    def repeating(self, facts: Array) -> Array:
        """What each fact loses as an answer for being a number that the question itself states."""
        return weights()[self.mode].get(REPEATED, 0.0) * self._is_repeated(facts)

    def _is_repeated(self, facts: Array) -> Array:
        return np.isin(facts["first"], self._ask.question.numbers if self._ask.question else ())

    def words(self) -> list[str]:
        """The words and tags that `features` needs the occurrences of."""
        return list(dict.fromkeys(cue.word for cue in cues_of(self._ask) if cue.word))

    def features(self, facts: Array, occurrences: Iterable[Occurrences]) -> Features:
        """The features of some facts, one by one, to explain their scores or to fit the weights."""
        labels = facts["label"]
        features: Features = defaultdict(lambda: np.zeros(len(facts)))
        features[RULED_OUT] += self._ruled_out.take(labels)
        features[REPEATED] += self._is_repeated(facts)
        for kind, unit in self._kinds:
            described = self._vocabulary.describe(kind, unit, self._ask)
            own = np.isin(labels, described.members)
            rows = described.members.searchsorted(labels[own])
            for name, values in described.features.items():
                features[name][own] += values.take(rows)
            if described.sizes is not None:
                features[ODD_SIZE][own] += is_odd(described.sizes, rows, facts["first"][own])
        found: dict[str, Array] = defaultdict(lambda: np.zeros(len(facts), np.uint8))
        for word, rows, places in occurrences:
            found[word][rows] = places
        for feature, word, wanted, amount in cues_of(self._ask):
            if not word:
                features[feature] += amount
            elif word in found:
                features[feature] += amount * (found[word][:, None] == wanted).any(axis=1)
        return dict(features)

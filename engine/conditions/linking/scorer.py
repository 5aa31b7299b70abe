"""The one scorer: a fact's score is the sum of its named features, each times a fitted weight.

A report's facts have features and weights of their own, wherever the query names a measure.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache, cached_property, lru_cache
from pathlib import Path

import numpy as np

from numseek.engine.backends.link import NO_FLOOR, Divisor, LabelSet, Link, Occurrences, is_odd
from numseek.engine.conditions.linking.ask import Ask
from numseek.engine.conditions.linking.context import (
    NAMES_ITS_ROW,
    NO_TWIN,
    NOT_PRINCIPAL,
    NOT_STATED,
    OF_THE_ITEM,
    PER_UNIT,
    Cue,
    Sign,
    cues_of,
)
from numseek.engine.conditions.linking.labels import (
    NO_SUBSTANCE,
    OTHER_KIND,
    OTHER_LINE,
    OTHER_SUBSTANCE,
    WEIGHT_CHANGE,
    Array,
    Features,
    Mode,
)
from numseek.engine.conditions.linking.reports import Reported
from numseek.engine.conditions.linking.vocabulary import Described
from numseek.indexer.reading.facts.context import OF_REPORT, PLACES, Place
from numseek.indexer.reading.facts.tags import is_tag

WEIGHTS = Path(__file__).parent / "data" / "weights.json"
REPORT_WEIGHTS = WEIGHTS.with_name("report_weights.json")
REPORT = "report"
POINT = 100  # a link's whole numbers to one unit of log-odds
ODD_SIZE = "of a size that the measure seldom has"
REPEATED = "is stated in the question"
NO_UNIT = "states no unit"
RULED_OUT = "in a unit that does not quite compare"
IN_A_COLUMN = "a column gives it"
STATES_THE_RATE, STATES_THE_RATE_IN_ITS_LABEL = "states the rate", "label states the rate"

_RULED_OUT_WEIGHT = -100.0
# These are rules, or else concern columns, rows, sizes and clinical notes, which the examples lack.
_NOT_FITTED = {RULED_OUT: _RULED_OUT_WEIGHT, NOT_PRINCIPAL: -9.0, OTHER_LINE: -12.0, NAMES_ITS_ROW: 2.0}
# A nameless value may still be named by the words before it.
_NOT_FITTED |= {NO_TWIN: -25.0, WEIGHT_CHANGE: -25.0, OTHER_SUBSTANCE: -9.0, NO_SUBSTANCE: -2.0}
_NOT_FITTED |= {IN_A_COLUMN: 12.0, OF_THE_ITEM: 4.0, NOT_STATED: -25.0, OTHER_KIND: -25.0}
# A label that says "per kg" must make up for those words, which count against it.
_NOT_FITTED |= {STATES_THE_RATE: 3.0, STATES_THE_RATE_IN_ITS_LABEL: 12.0, PER_UNIT: -4.0}
# How far behind the best a fact may be and still decide, in log-odds. With no measure named, several may be meant,
# and above all one with the very value asked for.
_TIES: Mapping[Mode, float] = {"measure": 0.1, "kind": 0.5, "topic": 0.1, "nothing": 0.9, "question": 0.0}
_TIE_OF_EXACT_VALUES = 6.0
_TIE_OF_LINES, _TIE_OF_OPEN_MEASURES, _TIE_OF_EXACT_LINES = 0.1, 0.7, 6.5
_LEAST_IN_DOUBT = -6.0  # among a report's thousands of numbers, some stray one always meets a condition
_DOUBT = 1.0  # beyond a tie


@cache
def weights() -> dict[str, dict[str, float]]:
    """For each mode, each feature's weight."""
    modes: dict[str, dict[str, float]] = json.loads(WEIGHTS.read_text("utf-8"))["weights"]
    modes[REPORT] = json.loads(REPORT_WEIGHTS.read_text("utf-8"))["weights"]
    return {mode: own | _NOT_FITTED for mode, own in modes.items()}


@lru_cache(maxsize=1024)
def _points(signs: tuple[Sign, ...], mode: str, scale: float) -> Array | None:
    """A word's score in each place, or None if no sign has any weight."""
    weighted = [
        (places, round(POINT * scale * weights()[mode].get(name, 0.0) * amount)) for name, places, amount in signs
    ]
    points = np.zeros(PLACES, np.int32)
    for places, score in weighted:
        points[list(places)] += score
    return points if any(score for _, score in weighted) else None


def at_tag(points: int) -> Array:
    """A tag's score in each place."""
    return (points * _is_among((Place.TAG,))).astype(np.int32)


@cache
def _is_among(places: tuple[int, ...]) -> Array:
    return np.isin(np.arange(PLACES), places)


def rarities(word: str, owners: Array, fact_counts: Array) -> Array:
    """For each fact with a question's word, from 0 to 1 how well that tells it from the rest of its document's."""
    if is_tag(word):
        return np.ones(len(owners))
    sizes = fact_counts.take(owners) + 1
    rarity: Array = np.log(sizes / np.bincount(owners).take(owners)) / np.log(sizes)
    return np.sqrt(rarity)


class Scorer:
    """Scores facts for one ask.

    Args:
        kinds: The labels of each kind that bears on it.
        compared: The labels that convert to the condition's unit.
        merits: Which of them have each feature that their units give, such as RULED_OUT.
        reported: The labels of reports, if they are judged by their lines.
    """

    def __init__(
        self,
        ask: Ask,
        mode: Mode,
        kinds: Mapping[str, Described],
        compared: Array,
        merits: Mapping[str, Array],
        reported: Reported | None = None,
        divisor: Divisor | None = None,
    ) -> None:
        self.mode, self.reported = mode, reported
        self._ask, self._kinds = ask, kinds
        self._compared, self._merits, self._divisor = compared, merits, divisor

    @property
    def ask(self) -> Ask:
        return self._ask

    @property
    def phrase(self) -> str:
        """The query's words that a report's fact must account for."""
        return self._ask.sought.phrase if self._ask.sought else ""

    @property
    def surely_wants_a_number(self) -> bool:
        """Whether this is a question, and not one that may ask for something else: "What did they measure?"."""
        question, is_line = self._ask.question, self.reported and not self.reported.is_open
        return question is not None and (question.form != "what" or bool(question.kinds or is_line))

    @property
    def tie(self) -> float:
        """How far behind a document's best fact another may be, and still decide."""
        if self.reported and not self._kinds:
            return self._tie_of_lines
        return _TIE_OF_EXACT_VALUES if self.mode == "nothing" and self._ask.exact else _TIES[self.mode]

    @property
    def _tie_of_lines(self) -> float:
        if self.mode == "question" or not self.reported:
            return 0.0
        if self._ask.exact:
            return _TIE_OF_EXACT_LINES
        return _TIE_OF_OPEN_MEASURES if self.reported.is_open else _TIE_OF_LINES

    @property
    def _line_scale(self) -> float:
        """A link has one tie. Beside other documents, reports' scores are scaled so that it is worth their own."""
        return self.tie / self._tie_of_lines if self._tie_of_lines else 1.0

    def with_words(self, words: tuple[str, ...]) -> "Scorer":
        """The scorer for the same ask with other words, which must have no bearing on any label."""
        ask = self._ask._replace(words=words)
        other = Scorer(ask, self.mode, self._kinds, self._compared, self._merits, self.reported, self._divisor)
        other._by_labels = self._with_nothing_own
        return other

    def share(self, other: "Scorer") -> None:
        """Say which scorer, for the same ask without its other words, back ends may have judged by before."""
        self._by_labels = self._by_labels.sharing(other.link)

    @cached_property
    def _with_nothing_own(self) -> Link:
        return replace(self._by_labels, shared=self.link)

    @cached_property
    def link(self) -> Link:
        """The weighted features, as back ends add them up."""
        words: dict[str, Array] = {}
        for mode, cues in (self.mode, cues_of(self._ask, self.mode)), (REPORT, self._report_cues):
            scale = self._line_scale if cues and mode == REPORT else 1.0
            for word, signs in cues:
                if word and (points := _points(signs, mode, scale)) is not None:
                    points = points * (np.arange(PLACES) < OF_REPORT) if self.reported and mode != REPORT else points
                    words[word] = words[word] + points if word in words else points
        return replace(self._by_labels, words=words)

    @property
    def _ruled_out(self) -> Array:
        return self._merits.get(RULED_OUT, np.zeros(len(self._compared), bool))

    @property
    def _report_cues(self) -> list[Cue]:
        return self.reported.cues if self.reported else []

    @cached_property
    def _by_labels(self) -> Link:
        weight = weights()[self.mode]
        scores, in_column = np.zeros(len(self._compared), np.float32), np.zeros(len(self._compared), np.int32)
        for name, members in self._merits.items():
            scores[members] += weight[name]
        sizes = None
        for kind, described in self._kinds.items():
            own = np.array([weight.get(name, 0.0) for name in described.features], np.float32)
            scores[described.members] += own @ np.array(list(described.features.values()), np.float32)
            scores[described.members] += weight.get(NO_UNIT, 0.0) * self._lacks_unit(kind)
            in_column[described.members[described.owned]] = round(POINT * weight[IN_A_COLUMN])
            if described.sizes is not None:
                sizes = np.tile([0.0, np.inf], (len(scores), 1)) if sizes is None else sizes
                sizes[described.members] = described.sizes
        for word, signs in cues_of(self._ask, self.mode):
            if not word:
                scores += sum(weight.get(feature, 0.0) * amount for feature, _, amount in signs)
        if self.reported:
            members = self.reported.members
            as_lines = self._line_scale * _report_scores(self.reported)
            scores[members] = np.where(self._ruled_out[members], _RULED_OUT_WEIGHT, as_lines)
            if sizes is not None:
                sizes[members] = 0.0, np.inf
        points = np.rint(POINT * scores).astype(np.int32)
        return Link(
            labels=LabelSet(self._compared),
            scores=points,
            sizes=sizes,
            odd_size=round(POINT * weight.get(ODD_SIZE, 0.0)),
            words={},
            tie=round(POINT * self.tie),
            doubt=round(POINT * (self.tie + _DOUBT)),
            floor=round(POINT * _LEAST_IN_DOUBT) if self.reported and not self._kinds else NO_FLOOR,
            in_column=in_column if np.count_nonzero(in_column) else None,
            divisor=self._divisor,
        )

    def answer_scores(self, facts: Array, owners: Array, occurrences: Iterable[Occurrences]) -> Array:
        """Each fact's score as an answer. This is no filter, so it can use what a link cannot express."""
        link, fact_counts = self.link, np.bincount(owners)
        scores = link.scores.take(facts["label"]).astype(np.float64)
        for word, rows, places in occurrences:
            rarity = (
                np.where(places < OF_REPORT, rarities(word, owners.take(rows), fact_counts), 1.0)
                if self.reported
                else rarities(word, owners.take(rows), fact_counts)
            )
            scores[rows] += link.words[word].take(places) * rarity
        total: Array = scores / POINT + weights()[self.mode].get(REPEATED, 0.0) * self._is_repeated(facts)
        return total

    def _is_repeated(self, facts: Array) -> Array:
        return np.isin(facts["first"], self._ask.question.numbers if self._ask.question else ())

    def _lacks_unit(self, kind: str) -> bool:
        """Whether these are bare numbers that stand in for a kind with units, as "HR 112" does."""
        return kind == "count" and len(self._kinds) > 1 and self.mode != "question"

    def words(self) -> list[str]:
        """The words and tags that `features` needs the occurrences of."""
        return list(dict.fromkeys(cue.word for cue in (*cues_of(self._ask, self.mode), *self._report_cues) if cue.word))

    def by_line(self, labels: Array) -> Array:
        """Whether each of some facts is judged by its line."""
        return np.isin(labels, self.reported.members if self.reported else ())

    def report_features(self, facts: Array, occurrences: Iterable[Occurrences]) -> Features:
        """As `features`, for facts that are judged by their lines. Those of other facts mean nothing."""
        features: Features = defaultdict(lambda: np.zeros(len(facts)))
        if reported := self.reported:
            own = reported.members.searchsorted(facts["label"]).clip(max=len(reported.members) - 1)
            features[RULED_OUT] += self._ruled_out.take(facts["label"])
            for columns, rows in (reported.features, reported.rows.take(own)), (reported.by_kind, own):
                for name, values in columns.items():
                    features[name] += values.take(rows)
            _add_cues(features, reported.cues, len(facts), occurrences, {})
        return dict(features)

    def features(self, facts: Array, occurrences: Iterable[Occurrences]) -> Features:
        """The features of some facts, one by one, to explain their scores or to fit the weights on one document."""
        labels = facts["label"]
        features: Features = defaultdict(lambda: np.zeros(len(facts)))
        for name, members in self._merits.items():
            features[name] += members.take(labels)
        features[REPEATED] += self._is_repeated(facts)
        for kind, described in self._kinds.items():
            own = np.isin(labels, described.members)
            rows = described.members.searchsorted(labels[own])
            for name, values in described.features.items():
                if np.count_nonzero(values):
                    features[name][own] += values.take(rows)
            features[IN_A_COLUMN][own] += described.owned.take(rows) & (facts["passage"][own] < 0)
            features[NO_UNIT][own] += self._lacks_unit(kind)
            if described.sizes is not None:
                features[ODD_SIZE][own] += is_odd(described.sizes, rows, facts["first"][own])
        occurrences, rarity = list(occurrences), {}
        for word, rows, _ in occurrences:
            if self.mode == "question" and len(rows):
                rarity[word] = float(rarities(word, np.zeros(len(rows), np.intp), np.array([len(facts)]))[0])
        _add_cues(features, cues_of(self._ask, self.mode), len(facts), occurrences, rarity)
        return dict(features)


def _report_scores(reported: Reported) -> Array:
    weight = weights()[REPORT]

    def weighed(features: Features) -> Array:
        return sum((weight[name] * values for name, values in features.items() if name in weight), np.zeros(1))

    always = sum(
        weight.get(name, 0.0) * amount for word, signs in reported.cues if not word for name, _, amount in signs
    )
    scores: Array = weighed(reported.features).take(reported.rows, mode="clip") + weighed(reported.by_kind) + always
    return scores


def _add_cues(
    features: Features, cues: Iterable[Cue], count: int, occurrences: Iterable[Occurrences], rarity: Mapping[str, float]
) -> None:
    found: dict[str, Array] = defaultdict(lambda: np.zeros(count, np.uint8))
    for word, rows, places in occurrences:
        found[word][rows] = places
    for word, signs in cues:
        for feature, wanted, amount in signs:
            if not word:
                features[feature] += amount
            elif word in found:
                features[feature] += amount * rarity.get(word, 1.0) * _is_among(wanted).take(found[word])

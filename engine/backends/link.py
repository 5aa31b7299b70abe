"""Which of a document's facts answer one condition, as numbers that any back end can add up.

The linker makes a link from named features and fitted weights. Scores are whole numbers, so that every back end comes
to the same verdicts.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from numseek.indexer.records.items import ITEM_BITS
from numseek.indexer.storage.arrays import offsets_of, rows_of

Array = NDArray[Any]

SAME_SIZE = 1.03  # "2 lb (907 g)" is one size
NO_FLOOR = -(1 << 30)
PASSAGE_LEEWAY = 200  # in a link's points: passages word one measure in different ways


class LabelSet:
    """Some of a snapshot's labels, as a mask over them. Equal sets hash alike, so back ends can cache by them."""

    __slots__ = ("_bits", "empty", "mask")

    def __init__(self, mask: NDArray[np.bool_]) -> None:
        self.mask = mask
        self.empty = not mask.any()
        self._bits = np.packbits(mask).tobytes()

    def __hash__(self) -> int:
        return hash(self._bits)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, LabelSet) and self._bits == other._bits


class Occurrences(NamedTuple):
    """The facts, by position, that have a word or tag in their context, and its place in each."""

    word: str
    facts: Array
    places: Array


@dataclass(frozen=True, slots=True)
class Facts:
    """The facts of some documents or passages, which are known by their positions.

    Attributes:
        facts: Of the type storage.arrays.FACT, with labels numbered as in the snapshot, and vectors as handles for
            `Searcher.number_vectors`.
        fact_owners: Each one's document or passage. They ascend.
        occurrences: Finds words in the facts' contexts.
        whole: If the owners are passages, the facts of their documents, and each passage's position among those.
    """

    facts: Array
    fact_owners: Array
    occurrences: Callable[[Iterable[str]], Iterable[Occurrences]]
    whole: "tuple[Facts, Array] | None"

    def by_passage(self, documents: Array, numbers: Array) -> "Facts":
        """Those of some passages, in order, given by their documents and their numbers there.

        A passage has the facts in its own text, and those of its document's fields.
        """
        places = documents.astype(np.int64) << 32 | numbers
        own = self.fact_owners.astype(np.int64) << 32
        in_text, stated_in = self.facts["passage"] >= 0, self.facts["passage"]
        starts = places.searchsorted(own + stated_in * in_text)
        copies = places.searchsorted(own + np.where(in_text, stated_in + 1, np.int64(1) << 32)) - starts
        offsets, sources = offsets_of(copies), np.arange(len(copies)).repeat(copies)
        owners = (starts - offsets[:-1]).take(sources) + np.arange(len(sources))
        order = np.argsort(owners, kind="stable")
        positions = np.empty_like(order)
        positions[order] = np.arange(len(order))

        def occurrences(words: Iterable[str]) -> Iterator[Occurrences]:
            for word, facts, word_places in self.occurrences(words):
                rows, holders = rows_of(offsets, facts)
                yield Occurrences(word, positions.take(rows), word_places.take(holders))

        return Facts(self.facts.take(sources.take(order)), owners.take(order), occurrences, (self, documents))


class Weighed(NamedTuple):
    """The facts that have a part in a verdict. One that does not decide is in doubt, and can only make it `weak`.

    `rows` are their positions among those that were weighed, which `occurrences` refer to. Under a link with a divisor,
    `facts` are divided, and `divisors` has the position of each one's among its document's facts, or -1.
    """

    rows: Array
    owners: Array
    facts: Array
    scores: Array
    decides: Array
    occurrences: list[Occurrences]
    divisors: Array | None = None

    @property
    def first(self) -> Array:
        return self.facts["first"]

    @property
    def last(self) -> Array:
        return self.facts["last"]

    @property
    def open(self) -> Array:
        return self.facts["open"]

    @property
    def label(self) -> Array:
        return self.facts["label"]


@dataclass(frozen=True, eq=False, slots=True)
class Divisor:
    """A fact with one of the `divided` labels is divided by the best under `link`: its item's, or else its document's.

    It is in doubt if the best differ, or if there is none, unless that `may_be_one`. `factors` bring each label's
    values to the unit that the ratio is per.
    """

    link: "Link"
    factors: Array
    divided: LabelSet
    may_be_one: bool

    def of(self, stated: Facts, owners: Array, items: Array) -> tuple[Array, Array, Array]:
        """For facts of some owners and items: the divisor's position or -1, its size or 1, and whether it is sure."""
        rows, holders, scores, _ = self.link.scored(stated)
        firsts, own = stated.facts["first"].take(rows), stated.facts["item"].take(rows)
        usable = (scores >= 0) & (firsts > 0) & (firsts == stated.facts["last"].take(rows))
        usable = (usable & (stated.facts["open"].take(rows) == 0)).nonzero()[0]
        if not len(usable):
            return np.full(len(owners), -1), np.ones(len(owners)), np.full(len(owners), self.may_be_one)
        keys = holders.astype(np.int64) << ITEM_BITS | own
        usable = usable.take(keys.take(usable).argsort(kind="stable")) if np.count_nonzero(own) else usable
        scores = scores.take(usable)
        usable = usable.compress(scores >= best_of_owner(scores, keys.take(usable)) - self.link.tie)
        rows, keys = rows.take(usable), keys.take(usable)
        sizes, starts = firsts.take(usable) * self.factors.take(stated.facts["label"].take(rows)), firsts_of(keys)
        is_sure = np.ones(len(starts), bool)
        if len(starts) < len(rows):
            is_sure = np.maximum.reduceat(sizes, starts) <= SAME_SIZE * np.minimum.reduceat(sizes, starts)
            rows, keys, sizes = rows.take(starts), keys.take(starts), sizes.take(starts)
        wanted = owners.astype(np.int64) << ITEM_BITS
        if np.count_nonzero(items):
            wanted |= items * np.isin(wanted | items, keys)
        at = np.minimum(keys.searchsorted(wanted), len(keys) - 1)
        found = keys.take(at) == wanted
        is_sure = np.where(found, is_sure.take(at), self.may_be_one)
        return np.where(found, rows.take(at), -1), np.where(found, sizes.take(at), 1.0), is_sure


@dataclass(frozen=True, eq=False, slots=True)
class Link:
    """A fact's score is its label's, plus `odd_size` if it is of no usual size, plus that of each word by its place.

    A document's best facts decide, if they score at least 0. If none does, all are in doubt.

    Attributes:
        labels: The facts that can be compared with the condition. The rest have no standing.
        scores: One for each label of the snapshot.
        sizes: For each label, the least and greatest usual magnitude. None if every size is usual.
        words: For each word or tag, its score in each place.
        tie: How far behind the best a fact may be, and still decide.
        doubt: How far behind it may be, and still be in doubt.
        in_column: For each label, what a fact gains by being a field's. None if none gains.
        divisor: What the facts are divided by, if the condition is on a ratio.
        shared: A link that queries on other topics have too. It differs only in `words` and in what `own_labels` score.
        own_labels: Those that `scores`, `sizes` or `in_column` treat otherwise than `shared` does, if any.
        floor: The least score of a fact that is in doubt.
    """

    labels: LabelSet
    scores: Array
    sizes: Array | None
    odd_size: int
    words: Mapping[str, Array]
    tie: int
    doubt: int
    in_column: Array | None = None
    divisor: Divisor | None = None
    shared: "Link | None" = None
    floor: int = NO_FLOOR
    own_labels: LabelSet | None = None

    @property
    def needed(self) -> LabelSet:
        """The labels of all the facts that weighing looks at."""
        return LabelSet(self.labels.mask | self.divisor.link.labels.mask) if self.divisor else self.labels

    def sharing(self, other: "Link") -> "Link":
        """This link with another as `shared`, unless they differ in more than words and labels' scores."""
        mine, theirs = ((own.labels, own.odd_size, own.tie, own.doubt, own.floor, own.divisor) for own in (self, other))
        if mine != theirs:
            return self
        compared, differing = self.labels.mask.nonzero()[0], np.zeros_like(self.labels.mask)
        differing[compared] = (self.traits(compared) != other.traits(compared)).any(axis=1)
        return replace(self, shared=other, own_labels=LabelSet(differing) if differing.any() else None)

    def traits(self, labels: Array) -> Array:
        """A row for each label: its score, its least and greatest usual size, and its gain in a column."""
        sizes = np.tile([0.0, np.inf], (len(labels), 1)) if self.sizes is None else self.sizes[labels]
        gains = np.zeros(len(labels)) if self.in_column is None else self.in_column[labels]
        return np.column_stack([self.scores[labels], sizes, gains])

    def own_words(self) -> list[str]:
        """The words that may score otherwise than under `shared`. Most of the rest have the very same array."""
        shared = self.shared.words if self.shared else self.words
        return [word for word in {**self.words, **shared} if self.words.get(word) is not shared.get(word)]

    def drift(self) -> tuple[int, int]:
        """The most points that a fact may lose by those words, and the most that it may gain."""
        shared, loss, gain = self.shared.words if self.shared else self.words, 0, 0
        for word in self.own_words():
            changes = np.subtract(self.words.get(word, 0), shared.get(word, 0)).tolist()
            loss, gain = loss - min(0, *changes), gain + max(0, *changes)
        return loss, gain

    def weigh(self, stated: Facts) -> Weighed:
        """Which facts decide for their owners, and which are in doubt."""
        rows, owners, scores, occurrences = self.scored(stated)
        if self.divisor:
            divisors, sizes, scores = _divided(self.divisor, stated, rows, owners, scores)
        best = best_of_owner(scores, owners)
        decides = scores >= np.maximum(best - self.tie, 0)
        stands = scores >= np.where(best < 0, self.floor, best - self.doubt)
        if stated.whole:  # a far likelier fact in another passage lowers one's standing by a step
            whole, documents = stated.whole
            everywhere, holders, rivals, _ = self.scored(whole)
            rivals = _divided(self.divisor, whole, everywhere, holders, rivals)[2] if self.divisor else rivals
            likeliest = np.full(documents.max(initial=0) + 1, -1, np.int32)
            np.maximum.at(likeliest, holders, rivals)
            best = likeliest.take(documents.take(owners))
            level = (best < 0) | (scores >= best - self.doubt - PASSAGE_LEEWAY)
            stands, decides = decides | (stands & level), decides & level
        if np.count_nonzero(stands) < len(stands):
            rows, owners, scores, decides = rows[stands], owners[stands], scores[stands], decides[stands]
        if self.divisor:
            facts, sizes = stated.facts.take(rows), sizes[stands]
            with np.errstate(over="ignore"):
                facts["first"] /= sizes
                facts["last"] /= sizes
            return Weighed(rows, owners, facts, scores, decides, occurrences, divisors[stands])
        facts = stated.facts if len(rows) == len(stated.facts) else stated.facts.take(rows)
        return Weighed(rows, owners, facts, scores, decides, occurrences)

    def scored(self, stated: Facts) -> tuple[Array, Array, Array, list[Occurrences]]:
        """The rows, owners and scores of the facts that can be compared."""
        labels, occurrences = stated.facts["label"].astype(np.intp), list(stated.occurrences(self.words))
        scores = self.scores.take(labels)
        if self.sizes is not None:
            scores += self.odd_size * is_odd(self.sizes, labels, stated.facts["first"])
        if self.in_column is not None:
            scores += self.in_column.take(labels) * (stated.facts["passage"] < 0)
        for word, facts, places in occurrences:
            scores[facts] += self.words[word].take(places)
        rows = self.labels.mask.take(labels).nonzero()[0]
        if len(rows) == len(labels):
            return rows, stated.fact_owners, scores, occurrences
        return rows, stated.fact_owners.take(rows), scores.take(rows), occurrences


def _divided(divisor: Divisor, stated: Facts, rows: Array, owners: Array, scores: Array) -> tuple[Array, Array, Array]:
    """Each fact's divisor and its size, and the scores once those that lack a sure one are put in doubt."""
    whole, holders = (stated.whole[0], stated.whole[1].take(owners)) if stated.whole else (stated, owners)
    divisors, sizes, is_sure = divisor.of(whole, holders, stated.facts["item"].take(rows))
    divided = divisor.divided.mask.take(stated.facts["label"].take(rows))
    scores = np.where(divided & ~is_sure, np.minimum(scores, -1), scores)
    return np.where(divided, divisors, -1), np.where(divided, sizes, 1.0), scores


def is_odd(sizes: Array, labels: Array, firsts: Array) -> Array:
    """Whether each fact lies outside its label's usual sizes."""
    magnitudes = np.abs(firsts)
    odd: Array = (magnitudes < sizes[:, 0].take(labels)) | (magnitudes > sizes[:, 1].take(labels))
    return odd


def best_of_owner(scores: Array, owners: Array) -> Array:
    """For each score, the highest in its run of equal owners."""
    starts = _starts(owners)
    if np.count_nonzero(starts) == len(scores):
        return scores
    best: Array = np.maximum.reduceat(scores, starts.nonzero()[0]).take(starts.cumsum() - 1)
    return best


def least_of(weighed: Weighed, keys: Array, count: int) -> Array:
    """For each of `count` owners, the least key of its facts. It is infinite for one that has none."""
    least = np.full(count, np.inf)
    np.minimum.at(least, weighed.owners, keys)
    return least


def firsts_of(owners: Array) -> Array:
    """The position at which each run of equal owners starts."""
    return _starts(owners).nonzero()[0]


def distinct(values: Array) -> Array:
    """As `np.unique`, whose hashing takes several times as long on a few hundred integers."""
    ascending = np.sort(values)
    return ascending.compress(_starts(ascending))


def _starts(owners: Array) -> Array:
    starts = np.empty(len(owners), bool)
    starts[:1], starts[1:] = True, owners[1:] != owners[:-1]
    return starts

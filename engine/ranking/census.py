"""What an index's documents show of a word, read from a fixed sample of those that have it, once for each snapshot."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable
from functools import cached_property, lru_cache
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from numseek.engine.backends.filters import EVERYTHING, Filter, HasTerm, any_of
from numseek.engine.backends.protocol import Array, Fusion, Snapshot, TextQuery
from numseek.engine.memo import Memo
from numseek.engine.ranking.landmarks import Bearings
from numseek.engine.ranking.titles import Says, is_goods, judge, listed, spellings, usual_stems
from numseek.indexer.analysis import Record
from numseek.indexer.encoders import minilm
from numseek.indexer.records.names import Role, field_key, name_words, role_of
from numseek.indexer.records.values import leaves
from numseek.indexer.terms import WORD

CENSUS_SIZE, WIDE_CENSUS_SIZE = 128, 768
_PROFILE_SIZE = 32
_MOSTLY = 0.6
_REMEMBERED_WORDS = 128
_LONGEST_VALUE = 100
_LONGEST_TITLE = 160
_CHARACTERS_READ = 1000
_NEIGHBOURS = 8
_LOOSE_TO_TIGHT = (0.35, 0.5)  # cosines
_END_OF_SENTENCE = re.compile(r"[\n.!?](?:(?<=\n)|\s|$)")  # a leading class is found quickly
_LETTERS = re.compile(r"[^\W\d_]{2}")


class Listing(NamedTuple):
    """A document without a title has its first sentence for one. `values` are its short fields' names and values."""

    id: str
    titles: tuple[str, ...]
    values: tuple[tuple[str, str], ...]
    opening: str


class Census:
    """Some of the documents that have a word: all of them, if it is `complete`."""

    def __init__(self, word: str, listings: list[Listing], size: int) -> None:
        self.word = word
        self.listings = listings
        self.wide = size == WIDE_CENSUS_SIZE
        self.complete = len(listings) < size

    @cached_property
    def values(self) -> dict[str, Counter[str]]:
        """For each field, its values that have the word, and how many of the documents have each."""
        found: dict[str, Counter[str]] = defaultdict(Counter)
        for (name, value), count in Counter(pair for each in self.listings for pair in each.values).items():
            if self.word in usual_stems(value):
                found[name][value] = count
        return dict(found)

    @cached_property
    def titles(self) -> list[tuple[Says, str | None]]:
        """What each document's title says of the word."""
        return [_judged(listing.titles, self.word) for listing in self.listings]


def _judged(titles: tuple[str, ...], word: str) -> tuple[Says, str | None]:
    if len(titles) == 1:
        return judge(titles[0], word)
    verdicts = [judge(title, word) for title in titles]
    return max(
        verdicts, key=lambda verdict: (verdict[0] is not Says.NOTHING, verdict[0] is Says.IS or bool(verdict[1]))
    )


class Knowledge:
    """What has been learned of one snapshot. It must not refer to the snapshot, which would then never be freed."""

    def __init__(self, snapshot: Snapshot) -> None:
        money = [label.kind == "money" for label in snapshot.labels]
        self.priced = 2 * int(snapshot.label_counts[np.array(money, bool)].sum()) >= snapshot.size
        profile = _listings(snapshot, EVERYTHING, _PROFILE_SIZE)
        self.has_values = any(each.values for each in profile)
        self.goods = [_goods_named(each) for each in profile] if self.priced else []
        # In a shop whose listings say what they are, a word that none has means more.
        self.names_goods = sum(map(bool, self.goods)) >= _MOSTLY * _PROFILE_SIZE
        sample = snapshot.sample
        likeness = sample @ sample.T
        count = min(_NEIGHBOURS, len(sample) // 8 + 1)
        neighbours = np.argsort(-likeness, axis=1, kind="stable")[:, :count]
        self.neighbours: Array = neighbours.T.copy()  # a column for each document of the sample
        # Rows of one pattern are close to their neighbours. Prose on many subjects is not, and has vaguer topics.
        closeness = np.take_along_axis(likeness, neighbours[:, 1:], axis=1).mean() if count == _NEIGHBOURS else 1
        self.looseness = float(np.interp(closeness, _LOOSE_TO_TIGHT, (1, 0)))
        # The middle of each document's neighbours, and last the middle of them all.
        places = np.vstack([sample[neighbours].sum(axis=1), sample.sum(axis=0)])
        self.place_lengths: Array = np.maximum(np.linalg.norm(places, axis=1), 1e-12)
        has_landmarks = snapshot.header.encoder in minilm.NAMES
        self.bearings = Bearings(places / self.place_lengths[:, None]) if has_landmarks else None
        self.censuses: Memo[tuple[str, int], Census] = Memo(_REMEMBERED_WORDS)
        self.conclusions: Memo[Hashable, Any] = Memo(16 * _REMEMBERED_WORDS)  # far smaller than their censuses
        self.counts: Memo[Filter, int] = Memo(64 * _REMEMBERED_WORDS)


_known: WeakKeyDictionary[Snapshot, Knowledge] = WeakKeyDictionary()


def knowledge_of(snapshot: Snapshot) -> Knowledge:
    """What is known of a snapshot, for as long as it lives."""
    if (known := _known.get(snapshot)) is None:
        known = _known[snapshot] = Knowledge(snapshot)
    return known


@lru_cache(maxsize=4096)
def having(word: str) -> Filter:
    """The documents with a stem, or with another name for the same thing."""
    return any_of(*map(HasTerm, spellings(word)))


def census_of(snapshot: Snapshot, word: str, *, wide: bool = False) -> Census:
    """The census of a stem."""
    size = WIDE_CENSUS_SIZE if wide else CENSUS_SIZE
    return knowledge_of(snapshot).censuses.get(
        (word, size), lambda: Census(word, _listings(snapshot, having(word), size), size)
    )


def count_of(snapshot: Snapshot, filter_: Filter) -> int:
    """How many documents pass a filter of terms and values."""
    return knowledge_of(snapshot).counts.get(filter_, lambda: snapshot.searcher(TextQuery(None, {})).count(filter_))


def _listings(snapshot: Snapshot, filter_: Filter, limit: int) -> list[Listing]:
    # With nothing to be relevant to, the lowest id keys win, and those are the same however the index is stored.
    searcher = snapshot.searcher(TextQuery(None, {}))
    handles = searcher.best(filter_, Fusion(0.0, 0.0), limit).handles
    return sorted(map(listing_of, searcher.records(np.sort(handles))))


def listing_of(document: Record) -> Listing:
    """What a document says of itself."""
    title, slugs, values = "", [], []
    for name, value in leaves(document.fields) if document.fields else ():
        if not isinstance(value, str):
            continue
        if not title and role_of(name) is Role.TITLE and _is_the_documents_own(name):
            title = value
        elif field_key(name) in listed("slugs"):
            slugs.append(" ".join(WORD.findall(value[:_LONGEST_TITLE])))
        elif len(value) <= _LONGEST_VALUE and role_of(name) is not Role.PROSE and _LETTERS.search(value):
            values.append((name, value))
    opening = document.text[:_CHARACTERS_READ]
    title = title or _END_OF_SENTENCE.split(opening.lstrip()[:_LONGEST_TITLE], maxsplit=1)[0]
    return Listing(document.id, (title[:_LONGEST_TITLE], *slugs), tuple(values), opening)


def _goods_named(listing: Listing) -> set[str]:
    return set(filter(is_goods, usual_stems(" ".join([*listing.titles, *(value for _, value in listing.values)]))))


def _is_the_documents_own(name: str) -> bool:
    """Whether it names the record: "Title" and "product_name" do, but "brand_name" and "clean_title" do not."""
    return all(role_of(word) is Role.TITLE or word in listed("things") for word in name_words(name))

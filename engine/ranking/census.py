"""What an index's documents show of a word, read from a fixed sample of those that have it, once for each snapshot."""

import re
from collections import Counter, defaultdict
from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from numseek.engine.backends.filters import EVERYTHING, Filter, HasTerm
from numseek.engine.backends.protocol import Array, Fusion, Snapshot, TextQuery
from numseek.engine.memo import Memo
from numseek.engine.ranking.landmarks import Bearings
from numseek.engine.ranking.titles import Says, judge, listed
from numseek.indexer.document import Document
from numseek.indexer.records.values import leaves
from numseek.indexer.encoders.loading import DEFAULT_MODEL
from numseek.indexer.records.names import Role, name_words, role_of
from numseek.indexer.terms import terms

CENSUS_SIZE = 128
_PROFILE_SIZE = 16
_REMEMBERED_WORDS = 512
_LONGEST_VALUE = 100
_LONGEST_TITLE = 160
_CHARACTERS_READ = 2000
_NEIGHBOURS = 8
_END_OF_SENTENCE = re.compile(r"\n|[.!?](?:\s|$)")
_LETTERS = re.compile(r"[^\W\d_]{2}")


class Listing(NamedTuple):
    """A document without a title has its first sentence for one. `values` are its short fields' names and values."""

    id: str
    title: str
    values: tuple[tuple[str, str], ...]
    opening: str


class Census:
    """Some of the documents that have a word: all of them, if it is `complete`."""

    def __init__(self, word: str, listings: list[Listing]) -> None:
        self.word = word
        self.listings = listings[:CENSUS_SIZE]
        self.complete = len(listings) <= CENSUS_SIZE

    @cached_property
    def values(self) -> dict[str, Counter[str]]:
        """For each field, its values that have the word, and how many of the documents have each."""
        found: dict[str, Counter[str]] = defaultdict(Counter)
        for (name, value), count in Counter(pair for each in self.listings for pair in each.values).items():
            if self.word in terms(value):
                found[name][value] = count
        return dict(found)

    @cached_property
    def titles(self) -> list[tuple[Says, str | None]]:
        """What each document's title says of the word."""
        return [judge(listing.title, self.word) for listing in self.listings]


class Knowledge:
    """What has been learned of one snapshot. It must not refer to the snapshot, which would then never be freed."""

    def __init__(self, snapshot: Snapshot) -> None:
        money = [label.kind == "money" for label in snapshot.labels]
        self.priced = 2 * int(snapshot.label_counts[np.array(money, bool)].sum()) >= snapshot.size
        self.has_values = any(each.values for each in _listings(snapshot, EVERYTHING, _PROFILE_SIZE))
        sample = snapshot.sample
        likeness = sample @ sample.T
        count = min(_NEIGHBOURS, len(sample) // 8 + 1)
        self.neighbours: Array = np.argsort(-likeness, axis=1, kind="stable")[:, :count]
        # The middle of each document's neighbours, and last the middle of them all.
        places = np.vstack([sample[self.neighbours].sum(axis=1), sample.sum(axis=0)])
        places /= np.maximum(np.linalg.norm(places, axis=1, keepdims=True), 1e-12)
        self.centre = places[-1]
        self.bearings = Bearings(places) if snapshot.header.encoder == DEFAULT_MODEL else None
        self.cohesion = float(np.quantile(likeness, 0.25))
        self.censuses: Memo[str, Census] = Memo(_REMEMBERED_WORDS)
        self.counts: Memo[Filter, int] = Memo(16 * _REMEMBERED_WORDS)


_known: WeakKeyDictionary[Snapshot, Knowledge] = WeakKeyDictionary()


def knowledge_of(snapshot: Snapshot) -> Knowledge:
    """What is known of a snapshot, for as long as it lives."""
    if (known := _known.get(snapshot)) is None:
        known = _known[snapshot] = Knowledge(snapshot)
    return known


def census_of(snapshot: Snapshot, word: str) -> Census:
    """The census of a stem."""
    return knowledge_of(snapshot).censuses.get(
        word, lambda: Census(word, _listings(snapshot, HasTerm(word), CENSUS_SIZE + 1))
    )


def count_of(snapshot: Snapshot, filter_: Filter) -> int:
    """How many documents pass a filter of terms and values."""
    return knowledge_of(snapshot).counts.get(filter_, lambda: snapshot.searcher(TextQuery(None, {})).count(filter_))


def _listings(snapshot: Snapshot, filter_: Filter, limit: int) -> list[Listing]:
    # With nothing to be relevant to, the lowest id keys win, and those are the same however the index is stored.
    searcher = snapshot.searcher(TextQuery(None, {}))
    handles = searcher.best(filter_, Fusion(0.0, 0.0), limit).handles
    return sorted(_listing(record.document) for record in searcher.records(np.sort(handles)))


def _listing(document: Document) -> Listing:
    title, values = "", []
    for name, value in leaves(document.fields):
        if not isinstance(value, str):
            continue
        if not title and role_of(name) is Role.TITLE and _is_the_documents_own(name):
            title = value
        elif len(value) <= _LONGEST_VALUE and role_of(name) is not Role.PROSE and _LETTERS.search(value):
            values.append((name, value))
    opening = document.text[:_CHARACTERS_READ]
    title = title or _END_OF_SENTENCE.split(opening.lstrip()[:_LONGEST_TITLE], maxsplit=1)[0]
    return Listing(document.id, title[:_LONGEST_TITLE], tuple(values), opening)


def _is_the_documents_own(name: str) -> bool:
    """Whether it names the record: "Title" and "product_name" do, but "brand_name" and "clean_title" do not."""
    return all(role_of(word) is Role.TITLE or word in listed("things") for word in name_words(name))

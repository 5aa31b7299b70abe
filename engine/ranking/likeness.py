"""The named features from which fitted weights tell whether an index has a topic, is all on it, and where it ends.

A similarity here runs from 0, for unrelated text, to 1.
"""

from math import log

import numpy as np

from numseek.engine.backends.filters import all_of, any_of
from numseek.engine.backends.protocol import Array, Snapshot, Vectors
from numseek.engine.conditions.linking.vectors import vector_of
from numseek.engine.ranking.census import count_of, having, knowledge_of
from numseek.engine.ranking.landmarks import cosines_with_landmarks
from numseek.engine.ranking.titles import is_goods, split_at_preposition
from numseek.indexer.terms import terms

_DOCUMENTS_PER_WITNESS = 50
_CLUSTER_SHARE = 0.6
_FEW_DOCUMENTS = 30
_AKIN, _SAME = 0.6, 0.75  # cosines between nouns
_NEIGHBOURHOOD = 8
_PLAIN = 0.5  # a document that is any nearer the topic merely echoes its words
_MOST_WORDS = 8
_CHARACTERS_READ = 2000


class Placement:
    """How a unit vector lies to an index's sample. `floor` is its cosine with unrelated text.

    Attributes:
        ascending: The similarity of each document, in `order`.
        around: The mean similarity of each one's neighbours, which say what it is more steadily than its own words do.
        places: The similarity of the middle of each neighbourhood, and last that of the middle of the sample.
        landmarks: The cosine of each landmark, and `kinship` that of each place's likest. Only some encoders have them.
    """

    def __init__(self, vector: Vectors, background: Vectors, snapshot: Snapshot) -> None:
        known = knowledge_of(snapshot)
        self.floor = float(background @ vector)
        cosines = snapshot.sample @ vector
        self.order = cosines.argsort()
        self.ascending = self.similarities(cosines.take(self.order))
        self.highest_cosine: float = cosines.item(self.order.item(-1))
        sums = np.add.reduce(cosines.take(known.neighbours))
        self.around = self.similarities(sums / len(known.neighbours))
        self.places = self.similarities(np.concatenate([sums, cosines.sum(keepdims=True)]) / known.place_lengths)
        if known.bearings:
            self.landmarks = cosines_with_landmarks(vector)
            self.kinship = known.bearings.kinship(self.landmarks)

    def similarities(self, cosines: Array) -> Array:
        """Cosines on the scale of similarity."""
        return (cosines - self.floor) / max(1 - self.floor, 1e-6)


def quantile(ascending: Array, share: float) -> float:
    """The value at this share of the way up."""
    value: float = ascending.item(round(share * (len(ascending) - 1)))
    return value


def share_with_words(topic: str, texts: list[str]) -> float:
    """The share of some texts in which a word begins as one of the topic's does."""
    beginnings = [stem.removesuffix("i") for stem in terms(topic)[:_MOST_WORDS]]  # "companies" is "compani"
    return sum([_begins_a_word(beginnings, text[:_CHARACTERS_READ].lower()) for text in texts]) / len(texts)


def _begins_a_word(beginnings: list[str], text: str) -> bool:
    """A pattern would have to be compiled for each topic, which takes longer than the search."""
    for beginning in beginnings:
        at = text.find(beginning)
        while at > 0 and (text[at - 1].isalnum() or text[at - 1] == "_"):
            at = text.find(beginning, at + 1)
        if at >= 0:
            return True
    return False


def word_features(topic: str, nearest_with_words: float, snapshot: Snapshot) -> dict[str, float]:
    """Whether the index knows the topic's words, given the share of its nearest documents that have one."""
    thing, rest = split_at_preposition(topic)
    words = list(dict.fromkeys(thing + rest))[:_MOST_WORDS]
    if not words:
        return {}
    some, every = (count_of(snapshot, join(*map(having, words))) for join in (any_of, all_of))
    head, known = (thing or words)[-1], knowledge_of(snapshot)
    has_head = count_of(snapshot, having(head)) > 0
    other_goods = sum(bool(goods) and head not in goods for goods in known.goods) if is_goods(head) else 0
    modified = any(0 < count_of(snapshot, having(word)) < snapshot.size / 2 for word in thing[:-1])
    picking = max(nearest_with_words - some / snapshot.size, 0)
    return {
        "head noun unknown to a shop": known.names_goods and not has_head,
        "share of other goods": other_goods / max(len(known.goods), 1),
        "has a word": some > 0,
        "has every word": every > 0,
        "has the head noun": has_head,
        "words pick out the nearest": picking,
        "share with every word": every / snapshot.size,
        "has a modifier": modified,
        "a modifier picks out the nearest": modified * picking,
        "several words": len(thing) > 1,
        "no such words": not some and not any(vector_of(word).any() for word in words),
    }


def collection_features(topic: Placement, best: float, snapshot: Snapshot, words: dict[str, float]) -> dict[str, float]:
    """How the topic lies to the whole index, given its best document's similarity and its `word_features`."""
    top, centre, around = quantile(topic.ascending, 0.98), topic.places.item(-1), np.sort(topic.around)
    least, most = quantile(around, 0.05), quantile(around, 0.98)
    features = words | {
        "always": 1.0,
        "best": best,
        "low": quantile(topic.ascending, 0.1),
        "median": quantile(topic.ascending, 0.5),
        "top": top,
        "centre": centre,
        "centre against top": min(max(centre / max(top, 0.1), 0.0), 1.2),
        "best neighbourhood": most,
        "evenness": min(max(least / max(most, 0.05), 0.0), 1.0),
        "size": log(min(snapshot.size, 1000)) / log(1000),
    }
    if (bearings := knowledge_of(snapshot).bearings) is None:
        return features
    leads, kinship = topic.places - bearings.levels, np.sort(topic.kinship)
    central, closest, of_any = topic.kinship.item(-1), kinship.item(-1), float(topic.landmarks.max())
    is_central = central >= _SAME and not words.get("has a modifier")
    return features | {
        "lead over landmarks, at the centre": leads.item(-1),
        "lead over landmarks, best": float(leads.max()),
        "lead over landmarks, of the best document": best - bearings.levels.item(topic.order.item(-1)),
        "kin of a landmark, at the centre": central,
        "kin of a landmark, nearly everywhere": quantile(kinship, 0.15),
        "kin of a landmark, somewhere": closest,
        "names a landmark at the centre": max(central - _AKIN, 0),
        "same as the central landmark": is_central,
        "words pick out the nearest, and name no central landmark": (not is_central)
        * words.get("words pick out the nearest", 0),
        "names a landmark, share": int(np.count_nonzero(kinship >= _AKIN)) / len(kinship),
        "unknown, and like no landmark": (not words.get("has the head noun")) * max(_SAME - closest, 0),
        "kin of any landmark": of_any,
        "kin of other landmarks": of_any - closest,
    }


def edge_features(query: Placement, nearest: Array, with_words: float, snapshot: Snapshot) -> dict[str, float]:
    """Where the topic may end, given the ascending similarities of its nearest documents."""
    known, best = knowledge_of(snapshot), nearest.item(-1)
    # The very best is an outlier, often one that echoes the query.
    outliers = max(snapshot.size // _DOCUMENTS_PER_WITNESS, int(with_words * len(nearest) * 0.7))
    highest = float(query.around.max())
    inside = query.around.take(query.order) >= min(_CLUSTER_SHARE * highest, highest)
    outside = query.ascending[~inside]
    features = {
        "always": 1.0,
        "best": best,
        "typical": nearest.item(-1 - min(outliers, len(nearest) - 1)),
        "low in its cluster": quantile(query.ascending[inside], 0.1),
        "high outside its cluster": quantile(outside, 0.95) if len(outside) else 0.0,
        "best beyond plain": max(best - _PLAIN, 0),
        "looseness": known.looseness,
        "best, among loose documents": best * known.looseness,
        "best among few": best * (snapshot.size < _FEW_DOCUMENTS),
    }
    if known.bearings is None:
        return features
    # Where whole neighbourhoods are the topic's kind of thing, it ends where they do, however far its best stands out.
    akin = int(np.count_nonzero(query.kinship[:-1] >= _AKIN))
    covers = min(akin / _NEIGHBOURHOOD, 1)
    return features | {
        "has a landmark's documents": covers,
        "best, with a landmark's documents": covers * best,
        "end of a landmark's documents": covers * quantile(query.ascending, 1 - akin / len(query.ascending)),
        "nearest landmarks": known.bearings.levels.item(query.order.item(-1)),
    }

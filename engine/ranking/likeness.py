"""The named features from which fitted weights tell whether an index has a topic, is all on it, and where it ends.

A similarity here runs from 0, for unrelated text, to 1.
"""

import re
from math import log

import numpy as np

from numseek.engine.backends.filters import all_of, any_of
from numseek.engine.backends.protocol import Array, Snapshot, Vectors
from numseek.engine.linking.vectors import vector_of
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


def similarities(cosines: Array, floor: float) -> Array:
    """Cosines on the scale of similarity, in ascending order. `floor` is the cosine of unrelated text."""
    return np.asarray((np.sort(cosines) - floor) / max(1 - floor, 1e-6))


def quantiles(ascending: Array, *shares: float) -> list[float]:
    """The values at these shares of the way up."""
    return [float(ascending[round(share * (len(ascending) - 1))]) for share in shares]


def share_with_words(topic: str, texts: list[str]) -> float:
    """The share of some texts in which a word begins as one of the topic's does."""
    beginnings = [re.escape(stem.removesuffix("i")) for stem in terms(topic)[:_MOST_WORDS]]  # "companies" is "compani"
    pattern = re.compile(rf"\b(?:{'|'.join(beginnings)})")
    return sum(bool(beginnings and pattern.search(text[:_CHARACTERS_READ].lower())) for text in texts) / len(texts)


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


def collection_features(
    topic: Vectors, best: float, floor: float, snapshot: Snapshot, words: dict[str, float]
) -> dict[str, float]:
    """How the topic lies to the whole index, given its best document's similarity and its `word_features`."""
    known = knowledge_of(snapshot)
    cosines = snapshot.sample @ topic
    low, median, top = quantiles(similarities(cosines, floor), 0.1, 0.5, 0.98)
    least, most = quantiles(similarities(cosines[known.neighbours].mean(axis=1), floor), 0.05, 0.98)
    centre = (float(known.centre @ topic) - floor) / max(1 - floor, 1e-6)
    features = words | {
        "always": 1.0,
        "best": best,
        "low": low,
        "median": median,
        "top": top,
        "centre": centre,
        "centre against top": min(max(centre / max(top, 0.1), 0.0), 1.2),
        "best neighbourhood": most,
        "evenness": min(max(least / max(most, 0.05), 0.0), 1.0),
        "size": log(min(snapshot.size, 1000)) / log(1000),
    }
    if known.bearings is None:
        return features
    with_landmarks = cosines_with_landmarks(topic)
    leads, kinship = known.bearings.leads(topic, floor), known.bearings.kinship(with_landmarks)
    is_central = bool(kinship[-1] >= _SAME and not words.get("has a modifier"))
    return features | {
        "lead over landmarks, at the centre": float(leads[-1]),
        "lead over landmarks, best": float(leads.max()),
        "lead over landmarks, of the best document": best - float(known.bearings.levels[cosines.argmax()]),
        "kin of a landmark, at the centre": float(kinship[-1]),
        "kin of a landmark, nearly everywhere": quantiles(np.sort(kinship), 0.15)[0],
        "kin of a landmark, somewhere": float(kinship.max()),
        "names a landmark at the centre": max(float(kinship[-1]) - _AKIN, 0),
        "same as the central landmark": is_central,
        "words pick out the nearest, and name no central landmark": (not is_central)
        * words.get("words pick out the nearest", 0),
        "names a landmark, share": float(np.mean(kinship >= _AKIN)),
        "unknown, and like no landmark": (not words.get("has the head noun")) * max(_SAME - float(kinship.max()), 0),
        "kin of any landmark": float(with_landmarks.max()),
        "kin of other landmarks": float(with_landmarks.max() - kinship.max()),
    }


def edge_features(
    vector: Vectors, nearest: Array, with_words: float, floor: float, snapshot: Snapshot
) -> dict[str, float]:
    """Where the topic may end, given the ascending similarities of its nearest documents."""
    best = float(nearest[-1])
    # The very best is an outlier, often one that echoes the query.
    typical = float(
        nearest[
            -1
            - min(max(snapshot.size // _DOCUMENTS_PER_WITNESS, int(with_words * len(nearest) * 0.7)), len(nearest) - 1)
        ]
    )
    cosines = snapshot.sample @ vector
    # A document's neighbours say what it is more steadily than its own words do.
    around = (cosines[knowledge_of(snapshot).neighbours].mean(axis=1) - floor) / max(1 - floor, 1e-6)
    inside = around >= min(_CLUSTER_SHARE * around.max(), around.max())
    (cluster_low,) = quantiles(similarities(cosines[inside], floor), 0.1)
    (outside_high,) = quantiles(similarities(cosines[~inside], floor), 0.95) if not inside.all() else (0.0,)
    features = {
        "always": 1.0,
        "best": best,
        "typical": typical,
        "low in its cluster": cluster_low,
        "high outside its cluster": outside_high,
        "best beyond plain": max(best - _PLAIN, 0),
        "looseness": knowledge_of(snapshot).looseness,
        "best, among loose documents": best * knowledge_of(snapshot).looseness,
        "best among few": best * (snapshot.size < _FEW_DOCUMENTS),
    }
    if (bearings := knowledge_of(snapshot).bearings) is None:
        return features
    # Where whole neighbourhoods are the topic's kind of thing, it ends where they do, however far its best stands out.
    akin = bearings.kinship(cosines_with_landmarks(vector))[:-1] >= _AKIN
    covers = float(min(akin.sum() / _NEIGHBOURHOOD, 1))
    (ends,) = quantiles(similarities(cosines, floor), 1 - float(akin.mean()))
    return features | {
        "has a landmark's documents": covers,
        "best, with a landmark's documents": covers * best,
        "end of a landmark's documents": covers * ends,
        "nearest landmarks": float(bearings.levels[cosines.argmax()]),
    }

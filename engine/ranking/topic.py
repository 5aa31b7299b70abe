"""Which documents are on a query's topic. docs/ranking.md states the rules."""

from dataclasses import dataclass
from enum import IntEnum
from math import inf
from typing import NamedTuple

import numpy as np

from numseek.engine.backends.filters import EVERYTHING, NOTHING, Filter, HasTerm, all_of, any_of, none_of
from numseek.engine.backends.protocol import COSINE, Array, Found, Fusion, Searcher, Snapshot
from numseek.engine.query.plan import Plan
from numseek.engine.ranking import likeness
from numseek.engine.ranking.census import count_of, having, knowledge_of, listing_of
from numseek.engine.ranking.kinds import Kind, kind_of, spelled_out
from numseek.engine.ranking.names import proper_names
from numseek.engine.ranking.titles import is_goods, usual_stems
from numseek.engine.ranking.weights import weighed
from numseek.engine.ranking.wording import Wording, listed
from numseek.indexer.analysis import Record
from numseek.indexer.terms import terms

DENSE_SHARE = 0.6
SURVEY_SIZE = 10
WITHOUT_LANDMARKS = ", without landmarks"  # ends the names of the models for other encoders

_LEAST_REACH = 0.18  # of similarity: the best of unrelated documents must not look as relevant as a real match
_OUT_OF_REACH = 10.0  # a similarity that no document has. A cluster could not be sent an infinite one
_CONCEIVABLE = -3.0  # log-odds: one in twenty
_FEWEST_FOR_GENERAL = 20  # documents
_OTHER_GOODS = 0.5  # with this share of other goods, a shop does not sell one thing, whatever its boilerplate says
_COMMON_NOUN = 0.75  # a word with this cosine to a landmark is no name, however it is written
_LONGEST_NAME = 6  # in words: a longer topic is a question or a description, and names no kind of thing


class Footing(IntEnum):
    """What a topic's filters say of a document: it is off the topic, its relevance decides, or it is on."""

    OFF = 0
    OPEN = 1
    SURE = 2


class Part(NamedTuple):
    """The documents that pass `filter` are on the topic if they have `at_least` this relevance."""

    footing: Footing
    filter: Filter
    at_least: float


@dataclass(frozen=True)
class Topic:
    """A document is on the topic if it passes `names`, and either passes `sure` or has `threshold` relevance or more.

    `general` says that the topic is empty, or one word that describes the whole index, so that relevance tells little.
    A document that fails only for its relevance is in doubt if it has `doubt` or more. With `decisive`, the filters
    are firm enough to order even a query that has no condition.
    """

    fusion: Fusion
    threshold: float
    names: Filter
    nearest: Found
    general: bool = False
    sure: Filter = NOTHING
    doubt: float = inf
    decisive: bool = False

    def parts(self) -> list[Part]:
        """The topic, as sets that share no document."""
        parts = [
            Part(Footing.SURE, all_of(self.names, self.sure), -inf),
            Part(Footing.OPEN, all_of(self.names, none_of(self.sure)), self.threshold),
        ]
        return [part for part in parts if part.filter is not NOTHING]

    def dense(self, cosines: Array) -> Array:
        """Cosines on a scale from 0, for unrelated text, to about 1 for the index's best."""
        return (cosines * self.fusion.dense_weight + self.fusion.bias) / DENSE_SHARE

    def lexical(self, bm25: Array) -> Array:
        """BM25 scores as a share of the index's best."""
        return bm25 * (self.fusion.lexical_weight / (1 - DENSE_SHARE))


class Signs(NamedTuple):
    """All that is known of a topic before it is weighed.

    `scale` is the relevance that a similarity of 1 gives. `head_name` is required unless the topic is general.
    """

    fusion: Fusion
    scale: float
    nearest: Found
    kind: Kind
    head_name: Filter
    collection: dict[str, float]
    edge: dict[str, float]
    may_be_general: bool


def survey(plan: Plan, wording: Wording, snapshot: Snapshot, searcher: Searcher) -> Topic:
    """Scale the text scores by the best in the whole index, and find where the topic ends."""
    negated = wording.required is not EVERYTHING
    signs = signs_of(plan, wording, snapshot, searcher)
    if signs is None:
        nobody = Found(np.empty(0, np.int64), np.empty(0))
        fusion = Fusion(0.0, _lexical_weight(searcher))
        return Topic(fusion, -inf, wording.required, nobody, general=True, decisive=negated)
    models = "" if knowledge_of(snapshot).bearings else WITHOUT_LANDMARKS
    present = weighed("present" + models, signs.collection) > 0
    generality = weighed("general" + models, signs.collection) if present and signs.may_be_general else -inf
    general = generality > 0
    sure = signs.kind.evident
    if general:  # only outliers are off it
        edge = doubt = weighed("outliers" + models, signs.collection)
        sure = NOTHING
    elif present:
        edge = weighed("edge" + models, signs.edge)
        doubt = min(weighed("doubt" + models, signs.edge), edge)
        if generality > _CONCEIVABLE:
            doubt = min(weighed("outliers" + models, signs.collection), doubt)
    elif _names_only_bearers(plan):
        edge = doubt = -_OUT_OF_REACH
    else:  # the encoder sees nothing like it, but it may be a code or a rare name
        edge = doubt = _OUT_OF_REACH
        if (words := terms(plan.topic)) and not any(map(is_goods, words)):
            sure = any_of(sure, all_of(*map(HasTerm, words)))
    return Topic(
        signs.fusion,
        signs.scale * edge,
        all_of(wording.required, signs.kind.needed, EVERYTHING if general else signs.head_name),
        signs.nearest,
        general=general and len(terms(plan.topic)) == 1,
        sure=sure,
        doubt=signs.scale * doubt,
        decisive=negated or signs.kind.by_fields,
    )


def _names_only_bearers(plan: Plan) -> bool:
    """A text on a company's earnings need never say "company", so there the measure alone tells the subject."""
    return any(condition.attribute for condition in plan.conditions) and listed("bearers").issuperset(terms(plan.topic))


def signs_of(plan: Plan, wording: Wording, snapshot: Snapshot, searcher: Searcher) -> Signs | None:
    """The evidence on a topic, or None if the topic is empty."""
    vector, topic, background = wording.text.vector, wording.topic, wording.background
    if vector is None or topic is None or background is None:
        return None
    nearest = searcher.best(EVERYTHING, COSINE, SURVEY_SIZE)
    placed = likeness.Placement(vector, background, snapshot)
    alone = placed if vector is topic else likeness.Placement(topic, background, snapshot)
    similarities = placed.similarities(np.sort(nearest.relevance))
    scale = DENSE_SHARE / max(similarities.item(-1), _LEAST_REACH)
    dense_weight = scale / max(1 - placed.floor, 1e-6)
    fusion = Fusion(dense_weight, _lexical_weight(searcher), -dense_weight * placed.floor)

    # What is measured has a share in the nearest documents, but must not make an absent thing look present.
    lent = placed.highest_cosine - alone.highest_cosine
    documents = searcher.records(nearest.handles)
    with_words = likeness.share_with_words(plan.topic, [document.text for document in documents])
    words = likeness.word_features(plan.topic, with_words, snapshot)
    collection = likeness.collection_features(alone, similarities.item(-1) - lent, snapshot, words)

    kind, head_name = _kind_and_head_name(plan, documents, snapshot)
    if collection.get("kin of any landmark", 1) >= _COMMON_NOUN:
        head_name = EVERYTHING
    collection["head is a name"] = head_name is not EVERYTHING
    edge = likeness.edge_features(placed, similarities, with_words, snapshot)
    edge["some are evident"] = edge["typical"] * (kind.evident is not NOTHING)
    edge["has the words"] = edge["typical"] * collection.get("has every word", 0)
    edge["best, for several words"] = edge["best"] * collection.get("several words", 0)
    edge["best, in a shop"] = edge["best"] * knowledge_of(snapshot).names_goods
    edge["words pick out the nearest"] = collection.get("words pick out the nearest", 0)
    may_be_general = snapshot.size >= _FEWEST_FOR_GENERAL and collection.get("share of other goods", 0) < _OTHER_GOODS
    return Signs(fusion, scale, nearest, kind, head_name, collection, edge, may_be_general)


def _kind_and_head_name(plan: Plan, nearest: list[Record], snapshot: Snapshot) -> tuple[Kind, Filter]:
    """What fields, titles and proper names say. An evident document here has all the topic's words."""
    known, phrase = knowledge_of(snapshot), plan.topic
    short, numeric = len(terms(phrase)) <= _LONGEST_NAME, bool(plan.conditions or plan.sort)
    if not short and not numeric:
        return Kind(), EVERYTHING
    kind = Kind()
    if short and (numeric or known.priced):
        if known.has_values and not all(count_of(snapshot, having(word)) for word in terms(phrase)):
            phrase = spelled_out(phrase, list(map(listing_of, nearest)), snapshot)
        kind = kind_of(phrase, snapshot)
    words = set(usual_stems(phrase))
    head_name: Filter = EVERYTHING
    if not kind.by_fields or words - kind.explained:
        texts = [document.text for document in nearest]
        names = proper_names(phrase, texts, lambda stem: count_of(snapshot, HasTerm(stem)))
        for group in (names.evident + names.typed, names.evident):
            # Names that no one document has together would leave nothing on the topic.
            if group and count_of(snapshot, needed := all_of(kind.needed, *map(HasTerm, group))):
                kind = kind._replace(needed=needed)
                break
        if names.head and count_of(snapshot, all_of(kind.needed, HasTerm(*names.head))):
            head_name = HasTerm(*names.head)
    evident = all_of(kind.evident, *map(having, sorted(words - kind.explained)))
    if evident is not NOTHING and not count_of(snapshot, all_of(kind.needed, evident)):
        evident = NOTHING
    return kind._replace(evident=evident), head_name


def _lexical_weight(searcher: Searcher) -> float:
    top_bm25 = searcher.top_bm25()
    return (1 - DENSE_SHARE) / top_bm25 if top_bm25 else 0.0

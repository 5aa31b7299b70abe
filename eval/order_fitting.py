"""Fits the weights of the order within a verdict to all the suites: `python -m numseek.eval.order_fitting DATA`."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from numseek.corpora.beir import Suite, read_suite
from numseek.engine.backends.embedded.backend import EmbeddedBackend
from numseek.engine.backends.filters import EVERYTHING
from numseek.engine.backends.protocol import Array
from numseek.engine.conditions.catalog import Catalog
from numseek.engine.conditions.planner import fit
from numseek.engine.index import Index
from numseek.engine.query.parser import parse
from numseek.engine.ranking.gathering import Gatherer
from numseek.engine.ranking.scoring import score
from numseek.engine.ranking.topic import survey
from numseek.engine.ranking.wording import wordings
from numseek.engine.search.run import topic_facts
from numseek.eval import metrics
from numseek.eval.cache import CachedEncoder, default_cache
from numseek.eval.topic_fitting import save
from numseek.indexer.encoders.loading import load_encoder

_SUITES = ("laptops", "storms", "stays", "rents", "furnishings", "news")
_FOLDS = 5
_LOSS = 10  # what one suite's loss counts for, against another's gain
_STEPS = (-0.2, -0.1, -0.05, 0.05, 0.1, 0.2)
_PULL = 0.005  # the nDCG that a weight must gain to move by 1 from where it starts, squared
# Where each weight starts, and its bounds. No suite bears on those that cannot move.
_START = {
    "relevance": (1.0, 1.0, 1.0),
    "relevance to a general topic": (0.25, 0.1, 1.0),
    "shared words": (-0.15, -0.3, -0.1),
    "far from the number": (0.0, -0.5, 0.0),
    "sure of the number": (0.5, 0.5, 2.0),
    "off the target of around": (-0.2, -1.0, -0.2),
    "off the target of equal": (-0.4, -1.0, -0.4),
    "met elsewhere": (-0.15, -0.15, -0.15),
    "answers": (0.2, 0.2, 0.2),
}


class Listing(NamedTuple):
    """One query's documents: each one's place by the keys before its merit, its features and its gain."""

    suite: str
    places: Array
    features: Array
    gains: Array
    cutoff: int

    def ndcg(self, weights: Array) -> float:
        """The score of the order that these weights give."""
        order = np.lexsort((-(self.features @ weights), self.places))[: self.cutoff]
        discounts = 1 / np.log2(np.arange(len(order)) + 2)
        ideal = np.sort(self.gains)[::-1][: self.cutoff] @ discounts
        return float(self.gains[order] @ discounts / ideal) if ideal else 0.0


def listings_of(name: str, suite: Suite, folder: Path, encoder: CachedEncoder) -> Iterator[Listing]:
    """The suite's queries, from its index in a folder."""
    snapshot, checked = EmbeddedBackend(folder).snapshot(), load_encoder(encoder)
    assert snapshot is not None
    catalog = Catalog(snapshot.labels, snapshot.label_counts, lambda: snapshot.label_sizes, snapshot.header.settings)
    plans = list(map(parse, suite.queries.values()))
    for key, plan, wording in zip(
        suite.queries, plans, wordings(plans, lambda: checked, whole_query=False), strict=True
    ):
        searcher = snapshot.searcher(wording.text)
        topic = survey(plan, wording, snapshot, searcher)
        fitted = fit(plan, catalog, partial(topic_facts, topic, searcher))
        handles, footings = Gatherer(fitted, topic, searcher, EVERYTHING, graded=True).gather(
            snapshot.size, strict=False
        )
        scored = score(fitted, topic, searcher.candidates(handles), footings, searcher.number_vectors)
        grades, pooled = suite.judgments[key], suite.metadata[key].get("judged_only")
        ids = [record.id for record in searcher.records(handles)]
        kept = np.array([each in grades or not pooled for each in ids])
        places = np.unique(-np.column_stack(scored.keys[:-1]), axis=0, return_inverse=True)[1]
        features = np.column_stack([scored.features.get(feature, np.zeros(len(ids))) for feature in _START])
        gains = np.array([grades.get(each, 0) for each in ids])
        cutoff = metrics.JUDGED_ONLY_CUTOFF if pooled else metrics.CUTOFF
        # Documents in places that no weights can bring above the cutoff only matter to the ideal.
        kept &= (places <= np.sort(places[kept])[:cutoff].max()) | (gains > 0)
        yield Listing(name, places[kept], features[kept], gains[kept], cutoff)


def by_suite(listings: Sequence[Listing], weights: Array) -> dict[str, float]:
    """Each suite's mean nDCG."""
    names = dict.fromkeys(each.suite for each in listings)
    return {name: mean(each.ndcg(weights) for each in listings if each.suite == name) for name in names}


def fit_order(listings: Sequence[Listing]) -> Array:
    """The weights that gain most over all the suites, by coordinate ascent."""
    start, lowest, highest = np.array(list(_START.values())).T

    before = by_suite(listings, start)

    def worth(weights: Array) -> float:
        changes = [value - before[name] for name, value in by_suite(listings, weights).items()]
        gain = mean(change * (_LOSS if change < 0 else 1) for change in changes)
        return gain - _PULL * float(np.square(weights - start).sum())

    best = start
    for position in [*(lowest < highest).nonzero()[0]] * 2:
        moves = (np.clip(best + step * np.eye(len(best))[position], lowest, highest) for step in _STEPS)
        best = max((best, *moves), key=worth)
    return np.asarray(np.round(best, 2))


def cross_validated(listings: Sequence[Listing]) -> Mapping[str, float]:
    """Each suite's mean nDCG, with every query scored by weights that were fitted without it."""
    scores: dict[str, list[float]] = {}
    for fold in range(_FOLDS):
        weights = fit_order([each for at, each in enumerate(listings) if at % _FOLDS != fold])
        for each in listings[fold::_FOLDS]:
            scores.setdefault(each.suite, []).append(each.ndcg(weights))
    return {name: mean(values) for name, values in scores.items()}


def main(data: Path) -> None:
    """Write the weights, and print each suite's score as fitted and as cross-validated."""
    encoder = CachedEncoder(load_encoder(None), default_cache())
    listings: list[Listing] = []
    for name in _SUITES:
        suite = read_suite(data / "suites" / name, "test")
        with TemporaryDirectory(prefix="numseek-order-") as scratch:
            with Index(scratch, encoder=encoder) as index:
                index.add({"id": key, "text": text} for key, text in suite.documents.items())
            listings += listings_of(name, suite, Path(scratch), encoder)
    weights, checked = fit_order(listings), cross_validated(listings)
    save({"merit": dict(zip(_START, weights.tolist(), strict=True))})
    for name, value in by_suite(listings, weights).items():
        print(f"{name}: {value:.4f}, cross-validated {checked[name]:.4f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

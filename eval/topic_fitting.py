"""Fits the weights that settle a topic, and reports how they do: `python -m numseek.eval.topic_fitting DATA`."""

import json
import sys
import tomllib
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from numseek.engine.backends.embedded.backend import EmbeddedBackend
from numseek.engine.backends.filters import all_of, none_of
from numseek.engine.backends.protocol import Array
from numseek.engine.index import Index
from numseek.engine.query.plan import Plan
from numseek.engine.ranking.landmarks import LANDMARKS
from numseek.engine.ranking.titles import listed
from numseek.engine.ranking.topic import WITHOUT_LANDMARKS, Signs, signs_of
from numseek.engine.ranking.weights import WEIGHTS, weights
from numseek.engine.ranking.wording import wordings
from numseek.eval.cache import CachedEncoder, default_cache
from numseek.eval.topic_collections import Collection, collections, material
from numseek.indexer.encoders.loading import load_encoder
from numseek.indexer.errors import require

_GENERAL_FROM = 0.95  # of a collection's documents
_OUTLIERS = 0.001  # the share of a general topic's documents that may fall off it
_SOFTNESS = 0.02  # in similarity: smooths the edge, so that the F-measure has a gradient
_RECALL = {"edge": 1.3, "doubt": 4.0}  # how many times as much as precision it counts
_POOLED = 2.5
_GENERAL_WORTH = 3  # to lose most of a collection is worse than to leave a part of it too wide
_HOPELESS = 0.05
# The features of each model, and the sign that each weight must have, if any.
_FEATURES = tomllib.loads((Path(__file__).parent / "data" / "topic_features.toml").read_text("utf-8"))


class Example(NamedTuple):
    """One topic in one collection. `similarities` and `wanted` are of the documents that relevance decides."""

    collection: Collection
    topic: str
    signs: Signs
    similarities: Array
    wanted: Array
    sure: int
    rightly_sure: int

    @property
    def size(self) -> int:
        """How many documents are on the topic."""
        return len(self.collection.topics[self.topic])

    @property
    def is_general(self) -> bool:
        """Whether the topic should be taken for that of the whole collection."""
        return self.signs.may_be_general and self.size >= _GENERAL_FROM * len(self.collection.records)


def examples_of(collection: Collection, folder: Path, encoder: CachedEncoder) -> Iterator[Example]:
    """The evidence on each topic, from the collection's index in a folder."""
    snapshot, checked = EmbeddedBackend(folder).snapshot(), load_encoder(encoder)
    assert snapshot is not None
    plans = [Plan(topic=topic) for topic in collection.topics]
    for plan, wording in zip(plans, wordings(plans, lambda: checked, whole_query=False), strict=True):
        searcher = snapshot.searcher(wording.text)
        if (signs := signs_of(plan, wording, snapshot, searcher)) is None:
            continue
        sure, rest = (
            searcher.best(all_of(signs.kind.needed, signs.head_name, part), signs.fusion, snapshot.size)
            for part in (signs.kind.evident, none_of(signs.kind.evident))
        )
        right, wanted = (
            np.array([each.document.id in collection.topics[plan.topic] for each in searcher.records(found.handles)])
            for found in (sure, rest)
        )
        similarities = rest.relevance / signs.scale
        yield Example(collection, plan.topic, signs, similarities, wanted.astype(bool), len(right), int(right.sum()))


def fit(examples: Sequence[Example]) -> dict[str, dict[str, float]]:
    """The weights of every model of the topic."""
    present, absent = [each for each in examples if each.size], [each for each in examples if not each.size]
    whole = [each for each in present if each.is_general]
    parts = [each for each in present if not each.is_general]
    return {
        "present": _logistic("present", present, absent),
        "general": _logistic("general", whole, [each for each in parts if each.signs.may_be_general], _GENERAL_WORTH),
        "outliers": _lowest(whole),
        **{model: _edge(parts, recall) for model, recall in _RECALL.items()},
    }


def fit_both(examples: Sequence[Example]) -> dict[str, dict[str, float]]:
    """The weights for the default encoder, and those for encoders that have no landmarks."""

    def without(features: dict[str, float]) -> dict[str, float]:
        return {name: value for name, value in features.items() if "landmark" not in name}

    plain = [
        each._replace(
            signs=each.signs._replace(collection=without(each.signs.collection), edge=without(each.signs.edge))
        )
        for each in examples
    ]
    return fit(examples) | {model + WITHOUT_LANDMARKS: own for model, own in fit(plain).items()}


def save_landmarks(encoder: CachedEncoder) -> None:
    """Embed the landmarks as queries are embedded."""
    nouns = {" ".join(noun.split()) for noun in material()["landmarks"].split(",")} | listed("goods")
    checked = load_encoder(encoder)
    vectors = checked.encode_queries(sorted(nouns))
    codes = np.round(vectors * (127 / np.abs(vectors).max(axis=1, keepdims=True))).astype(np.int8)
    np.savez_compressed(LANDMARKS, codes=codes, floors=vectors @ checked.background)


def _minimised(
    model: str,
    rows: Sequence[Mapping[str, float]],
    loss: Callable[[Array], tuple[float, Array]],
    ridge: float,
    start: float = 0,
) -> dict[str, float]:
    """The weights with the least loss, which takes the rows' weighted sums and gives its gradient too."""
    names = [name for name in _FEATURES[model] if name in rows[0]]
    bounds = [{"+": (0, None), "-": (None, 0), "": (None, None)}[_FEATURES[model][name]] for name in names]
    features = np.array([[row.get(name, 0) for name in names] for row in rows], float)
    penalties = ridge * np.array([name != "always" for name in names])

    def total(chosen: Array) -> tuple[float, Array]:
        value, gradient = loss(features @ chosen)
        return value + penalties @ chosen**2, gradient @ features + 2 * penalties * chosen

    first = start * np.array([name == "always" for name in names], float)
    found = require("scipy.optimize", "research").minimize(total, first, jac=True, bounds=bounds, method="L-BFGS-B")
    return {name: round(float(weight), 3) for name, weight in zip(names, found.x, strict=True) if weight}


def _sigmoid(values: Array) -> Array:
    return np.asarray(0.5 + 0.5 * np.tanh(values / 2))


def _logistic(model: str, yes: Sequence[Example], no: Sequence[Example], worth: float = 1) -> dict[str, float]:
    signs = np.repeat([1.0, -1.0], [len(yes), len(no)])
    shares = np.repeat([worth * len(yes) ** -0.75, len(no) ** -0.75], [len(yes), len(no)])
    shares /= shares.sum()

    def loss(sums: Array) -> tuple[float, Array]:
        # Some topics are beyond the encoder ("flats" for apartments), and must not drag the rest after them.
        right = _sigmoid(signs * sums)
        return -shares @ np.log(right + _HOPELESS), -shares * signs * right * (1 - right) / (right + _HOPELESS)

    return _minimised(model, [each.signs.collection for each in (*yes, *no)], loss, ridge=5e-5)


def _lowest(examples: Sequence[Example]) -> dict[str, float]:
    """A quantile regression: the similarity that nearly every document on a general topic reaches."""
    examples = [each for each in examples if each.wanted.any()]

    def loss(edges: Array) -> tuple[float, Array]:
        gaps = [(edge - each.similarities[each.wanted]) / _SOFTNESS for edge, each in zip(edges, examples, strict=True)]
        value = sum(np.mean(np.logaddexp(0, own) - _OUTLIERS * own) for own in gaps)
        return value, np.array([np.mean(_sigmoid(own) - _OUTLIERS) / _SOFTNESS for own in gaps])

    return _minimised("outliers", [each.signs.collection for each in examples], loss, ridge=0.6)


def _edge(examples: Sequence[Example], usual_recall: float) -> dict[str, float]:
    """The edge with the best mean F-measure."""
    owners = np.repeat(np.arange(len(examples)), [len(each.wanted) for each in examples])
    similarities = np.concatenate([each.similarities for each in examples])
    wanted = np.concatenate([each.wanted for each in examples])
    # Pooled labels miss much that is on the topic, so there a document outside them is less of a fault.
    recall = np.array([usual_recall * (_POOLED if each.collection.sort == "prose" else 1) for each in examples])
    sure, rightly_sure, sizes = np.array([(each.sure, each.rightly_sure, each.size) for each in examples]).T

    def loss(edges: Array) -> tuple[float, Array]:
        on = _sigmoid((similarities - edges[owners]) / _SOFTNESS)
        slope = -on * (1 - on) / _SOFTNESS
        right, found, right_slope, found_slope = (
            np.bincount(owners, each, len(examples)) for each in (on * wanted, on, slope * wanted, slope)
        )
        most = (recall**2 * sizes + sure + found) / (1 + recall**2)
        measure = (rightly_sure + right) / most
        return -measure.mean(), (measure * found_slope / (1 + recall**2) - right_slope) / most / len(examples)

    return _minimised("edge", [each.signs.edge for each in examples], loss, ridge=0.005, start=0.25)


def report(collection: Collection, index: Index) -> Iterator[tuple[str, float]]:
    """Each topic's measure and its value, as users' searches give them."""
    ids = {record["id"] for record in collection.records}
    found = index.search_many([Plan(topic=topic) for topic in collection.topics], k=len(ids))
    for wanted, results in zip(collection.topics.values(), found, strict=True):
        got = {hit.id for hit in results if hit.on_topic}
        if not wanted:
            yield "absent topics that find nothing", not got
        elif wanted == ids and collection.sort == "one kind":
            yield "documents on their general noun", len(got) / len(ids)
        else:
            yield f"F1 in {collection.sort} collections", 2 * len(got & wanted) / (len(got) + len(wanted))


def main(data: Path) -> None:
    """Write the weights, and print their measures on the collections that were fitted on and on those held out."""
    encoder = CachedEncoder(load_encoder(None), default_cache())
    save_landmarks(encoder)
    with TemporaryDirectory(prefix="numseek-topics-") as scratch:
        folders = [(collection, Path(scratch) / collection.name) for collection in collections(data)]
        examples: list[Example] = []
        for collection, folder in folders:
            with Index(folder, encoder=encoder) as index:
                index.add(collection.records)
            examples += () if collection.held_out else examples_of(collection, folder, encoder)
        save(fit_both(examples))
        measures: dict[str, list[float]] = {}
        for collection, folder in folders:
            with Index(folder, encoder=encoder) as index:
                for name, value in report(collection, index):
                    measures.setdefault(f"{name}, {'held out' if collection.held_out else 'fitted'}", []).append(value)
    for name, values in sorted(measures.items()):
        print(f"{name}: {mean(values):.3f} over {len(values)}")


def save(models: Mapping[str, Mapping[str, float]]) -> None:
    """Replace these models in the package's weights."""
    WEIGHTS.write_text(json.dumps({**weights(), **models}, indent=1) + "\n", "utf-8")
    weights.cache_clear()


if __name__ == "__main__":
    main(Path(sys.argv[1]))

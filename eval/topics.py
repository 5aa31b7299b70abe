"""Scores the sets of matches on collections whose topics are known: `python -m numseek.eval.topics DATA`."""

import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from numseek.engine.index import Index
from numseek.engine.query.plan import Plan, Sort
from numseek.eval.cache import CachedEncoder, default_cache
from numseek.eval.topic_collections import Collection, collections
from numseek.indexer.encoders.loading import load_encoder


def measures(collection: Collection, index: Index) -> Iterator[tuple[str, str, float]]:
    """For each topic, its sort of case and the F1 of the documents that are on it. It is 1 where rightly none is."""
    for topic, wanted in collection.topics.items():
        # A sort makes it a query about numbers, and changes no match.
        plan = Plan(topic=topic, sort=Sort(attribute="price"))
        found = {hit.id for hit in index.search(plan, len(index), strict=True)}
        case = "absent" if not wanted else "whole" if len(wanted) == len(index) else "part"
        name = f"{'held out' if collection.held_out else 'tuned on'}: {collection.sort}, {case}"
        yield name, topic, 2 * len(found & wanted) / (len(found) + len(wanted)) if found or wanted else 1.0


def report(scored: Iterable[tuple[str, str, float]]) -> str:
    """A line for each sort of case."""
    scores = defaultdict(list)
    for name, _, score in scored:
        scores[name].append(score)
    return "\n".join(f"{name}: {mean(own):.3f} on {len(own)} topics" for name, own in sorted(scores.items()))


def main(data: Path) -> None:
    """Index each collection, and print the report."""
    encoder, scored = CachedEncoder(load_encoder(None), default_cache()), list[tuple[str, str, float]]()
    for collection in collections(data):
        with TemporaryDirectory(prefix="numseek-topics-") as scratch, Index(scratch, encoder=encoder) as index:
            index.add(collection.records)
            scored += measures(collection, index)
    print(report(scored))


if __name__ == "__main__":
    main(Path(sys.argv[1]))

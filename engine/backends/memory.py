"""Documents that are in no index, as candidates."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

import numpy as np

from numseek.engine.backends.link import Occurrences
from numseek.engine.backends.protocol import Candidates
from numseek.indexer.analysis import Analysis
from numseek.indexer.label import Label
from numseek.indexer.storage.arrays import FACT


def candidates_of(analyses: Sequence[Analysis], labels: Sequence[Label], step: float = 0.0) -> Candidates:
    """Relevance falls by `step` from each document to the next. Fact n has the NEKG vectors 2n and 2n + 1."""
    numbering = {label: number for number, label in enumerate(labels)}
    facts = [fact for analysis in analyses for fact in analysis.facts]
    rows = [(*fact[:4], numbering[fact.label], *fact[5:], 2 * row, 2 * row + 1) for row, fact in enumerate(facts)]
    spans = np.array([(number, *span) for analysis in analyses for number, span in enumerate(analysis.spans)], np.int32)
    positions = np.arange(len(analyses))
    passage_owners = positions.repeat([len(analysis.spans) for analysis in analyses])
    postings: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for row, context in enumerate(context for analysis in analyses for context in analysis.contexts):
        for word, place in context.items():
            postings[word].append((row, place))

    @cache
    def occurrences_of(word: str) -> Occurrences:
        return Occurrences(word, *np.array(postings[word]).T)

    def occurrences(words: Iterable[str]) -> Iterator[Occurrences]:
        return (occurrences_of(word) for word in words if word in postings)

    return Candidates(
        whole=None,
        id_keys=positions,
        passage_owners=passage_owners,
        passage_numbers=spans[:, 0],
        passage_starts=spans[:, 1],
        passage_ends=spans[:, 2],
        cosines=1 - step * passage_owners,
        bm25=np.zeros(len(spans), np.float32),
        fact_owners=positions.repeat([len(analysis.facts) for analysis in analyses]),
        facts=np.array(rows, FACT),
        occurrences=occurrences,
    )


def labels_of(analyses: Sequence[Analysis]) -> list[Label]:
    """The documents' vocabulary, in order."""
    return sorted({fact.label for analysis in analyses for fact in analysis.facts})

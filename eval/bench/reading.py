"""Reading quantities beside quantulum3, and parsing a query beside encoding it."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from statistics import median

from numseek.engine.query.parser import parse
from numseek.eval.bench.report import Report, Target
from numseek.eval.bench.setup import Setup
from numseek.indexer.encoders.loading import load_encoder
from numseek.indexer.extraction import extract, quantity_of
from numseek.indexer.reading.quantities.quantulum import quantulum_parser
from numseek.indexer.reading.quantity import Quantity
from numseek.indexer.reading.reader import read
from numseek.indexer.settings import DEFAULT_SETTINGS

_SENTENCES_PER_DOCUMENT = 0.2
_QUERIES_PER_RUN = 16
_TURN = 200


def extraction(setup: Setup) -> Report:
    """`extract`, and reading facts for an index, beside quantulum3 reading quantities."""
    sentences, source = setup.sentences(max(int(_SENTENCES_PER_DOCUMENT * setup.documents), 8))
    parser = quantulum_parser()

    def facts(sentence: str) -> list[Quantity]:
        """As `extract` does, and with the words around each, which only an index keeps."""
        return [quantity_of(sentence, mention) for mention in read(sentence, DEFAULT_SETTINGS)]

    def quantulum(sentence: str) -> None:
        with suppress(Exception):  # it raises errors of many types on ordinary text
            parser.parse(sentence)

    # Each of ours has sentences of its own, so that neither finds the other's words remembered.
    rows, targets = [], []
    readers: dict[str, Callable[[str], object]] = {"extract": extract, "reading for an index": facts}
    for at, (name, reader) in enumerate(readers.items()):
        ours, theirs = _seconds(sentences[at::2], reader, quantulum)
        rows.append({"reader": name, "sentences per s": len(ours) / sum(ours), "quantulum3": len(ours) / sum(theirs)})
        targets.append(Target(f"{name}: times as fast as quantulum3", sum(theirs) / sum(ours), "at least", 25))
    return Report(f"{len(ours):,} sentences a row from {source}, each read once, on one core.", rows, targets)


def parsing(setup: Setup) -> Report:
    """Parsing a query beside encoding it."""
    queries, source = setup.query_texts(_QUERIES_PER_RUN * setup.queries)
    # Choosing the queries may have parsed them, but nothing remembers a whole query.
    encoder = load_encoder()
    ours, theirs = map(median, _seconds(queries, parse, lambda query: encoder.encode_queries([query])))
    rows = [{"step": "parsing", "median ms": ours * 1e3}, {"step": "encoding", "median ms": theirs * 1e3}]
    target = Target("parsing as a share of encoding", ours / theirs, "at most", 0.1)
    return Report(f"{len(queries) - len(queries) // 2:,} of {source} queries.", rows, [target])


def _seconds(texts: Sequence[str], *readers: Callable[[str], object]) -> list[list[float]]:
    """Each reader's processor time for each text in the second half. The first half loads tables and fills caches.

    The readers take turns, so that a machine whose speed drifts treats them alike.
    """
    times: list[list[float]] = [[] for _ in readers]
    for at in range(0, len(texts), _TURN):
        for reader, seconds in zip(readers, times, strict=True):
            for text in texts[at : at + _TURN]:
                start = time.thread_time()
                reader(text)
                seconds.append(time.thread_time() - start)
    return [seconds[len(texts) // 2 :] for seconds in times]

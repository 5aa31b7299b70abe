"""What the reader of prose adds to a search."""

import time
from collections.abc import Sequence
from random import Random

import numpy as np

from numseek.engine.index import Index
from numseek.eval.bench.report import Report, Row, Target, milliseconds
from numseek.eval.bench.setup import Setup
from numseek.eval.reader.sources import model_examples
from numseek.indexer.encoders.loading import CheckedEncoder, load_encoder

_WARM_UP = 10


def reader(setup: Setup) -> Report:
    """Searches with and without the reader: of the texts that were written to mislead, and of a price column."""
    random, encoder = Random(0), load_encoder()
    examples = list(model_examples(random))
    texts = sorted({example.text for example in examples})
    texts = random.sample(texts, min(len(texts), setup.documents))
    asked = sorted({example.query for example in examples if example.text in texts})
    random.shuffle(asked)
    count = setup.queries + _WARM_UP
    searches = {
        "conditions on prose": [query for query in asked if not query.endswith("?")][:count],
        "questions on prose": [query for query in asked if query.endswith("?")][:count],
        "a price column": [f"{' '.join(text.split()[:2])} under $50" for text in random.choices(texts, k=count)],
    }
    rows = []
    for name, queries in searches.items():
        is_priced = name.endswith("column")
        with Index(setup.work / f"{'priced' if is_priced else 'prose'}-{len(texts)}.idx") as index:
            if not len(index):
                setup.tell(f"Indexing {len(texts):,} texts")
                index.add(
                    {"text": text, **({"price": at % 100 + 1} if is_priced else {})} for at, text in enumerate(texts)
                )
            rows.append({"search": name, **_compared(index, encoder, queries)})
    about = (
        f"{len(texts):,} model-written texts; up to {setup.queries} queries a row; CPU milliseconds, without encoding."
    )
    *prose, column = rows
    added = max((row["with ms"] - row["without ms"]) / row["encoding ms"] for row in prose)
    return Report(
        about,
        rows,
        [
            Target("encodings added to a search of prose", added, "at most", 20),
            Target(
                "times a search without it, where a column decides",
                column["with ms"] / column["without ms"],
                "at most",
                1.05,
            ),
        ],
    )


def _compared(index: Index, encoder: CheckedEncoder, queries: Sequence[str]) -> Row:
    timings = []
    for query in queries:
        index.search(query, check=False)  # so that neither timed search is the first to meet the query's words
        times = [time.thread_time()]
        for check in False, True:
            index.search(query, check=check)
            times.append(time.thread_time())
        encoder.encode_queries([query])
        timings.append(np.diff([*times, time.thread_time()]))
    without, checked, encoding = np.array(timings[min(_WARM_UP, len(timings) // 2) :]).T.tolist()
    return {
        "encoding ms": milliseconds(encoding),
        "without ms": milliseconds(without),
        "with ms": milliseconds(checked),
        "with p95": milliseconds(checked, 95),
    }

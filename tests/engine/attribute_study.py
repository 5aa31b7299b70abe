"""Compares ways of judging agreement, and times the one in use: `python tests/engine/attribute_study.py`.

With -v, it lists the tuning cases that fail. It never lists the held-out ones.
"""

import random
import sys
import time
from functools import cache, partial
from unittest import mock

import numpy as np
from attribute_cases import is_right, read_cases, score

from numseek import Settings, extract
from numseek.engine.linking import terms
from numseek.engine.linking.agreement import Role, Vocabulary
from numseek.engine.linking.vectors import vector_of
from numseek.indexer.encoders.loading import load_encoder
from numseek.indexer.label import Label
from numseek.indexer.reading.facts.binding import bind
from numseek.indexer.reading.lexicon import lexicon
from numseek.indexer.reading.quantities.scanner import scan


def stems(phrase):
    return [lexicon().stem(word) for word in phrase.split()]


def stem_overlap(asked, label):
    return len(set(stems(asked)) & set(stems(label))) / len(stems(asked))


def word_cosine(asked, label):
    best = [max(1 if a == b else vector_of(a) @ vector_of(b) for b in stems(label)) for a in stems(asked)]
    return sum(best) / len(best)


@cache
def phrase_vector(phrase):
    return load_encoder().encode([phrase])[0]


def phrase_cosine(asked, label):
    return phrase_vector(asked) @ phrase_vector(label)


def roles_by_threshold(similarity, threshold, labels, kind, case):
    asked = f"{case.attribute} {case.noun or ''}".strip()

    def role(label):
        phrase = f"{label.attribute} {label.unit if kind == 'count' else ''}".strip()
        if label.kind != kind or not phrase:
            return Role.UNLABELLED if label.kind == kind else Role.FOREIGN
        return Role.AGREES if similarity(asked, phrase) >= threshold else Role.OTHER

    return [role(label) for label in labels]


def report(name, *roles_of):
    shares = [f"{right}/{total} {right / total:.1%}" for right, total in (score(s, *roles_of) for s in SETS)]
    print(f"{name:32}", *shares, sep="  ")


def compare():
    print(f"{'':32}", *SETS, sep="  ")
    for similarity in stem_overlap, word_cosine, phrase_cosine:
        judges = {t: partial(roles_by_threshold, similarity, t) for t in (0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)}
        best = max(judges, key=lambda threshold: score("tuning", judges[threshold]))
        report(f"{similarity.__name__} >= {best}", judges[best])
    with mock.patch.object(terms, "vector_of", lambda stem: vector_of(stem) * 0):
        report("lexicon")
    report("lexicon and word vectors")


def microseconds(run, calls):
    """The best of five, for each call."""

    def once():
        start = time.process_time()
        run()
        return time.process_time() - start

    return min(once() for _ in range(5)) / calls * 1e6


def time_it():
    texts = list({case.text for case in read_cases("tuning")})
    unbound = iter([[scan(text, Settings()) for text in texts] for _ in range(5)])
    print(f"binding: {microseconds(lambda: list(map(bind, texts, next(unbound))), len(texts)):.0f} µs a text")

    generator = random.Random(0)
    found = [quantity for text in sorted(texts) for quantity in extract(text)]
    words = [word for quantity in found for word in (quantity.attribute or "").split()]
    asked = [(case.noun, case.attribute) for case in read_cases("tuning")]
    for size in 3_000, 100_000:
        samples = generator.choices(found, k=size)
        labels = [Label(q.kind, q.unit or "", " ".join(generator.choices(words, k=2))) for q in samples]
        vocabulary = Vocabulary(labels, np.ones(size, np.int64))

        def judge_all(vocabulary=vocabulary):  # more conditions than the vocabulary remembers
            for noun, attribute in asked:
                vocabulary.agreement("count" if noun else "money", noun, attribute, "software companies")

        print(f"agreement: {microseconds(judge_all, len(asked)):.0f} µs a condition at {size:,} labels")


SETS = ("tuning", "held_out")

if __name__ == "__main__":
    if "-v" in sys.argv:
        for case in read_cases("tuning"):
            if not is_right(case):
                print(case, [(q.text, q.unit, q.attribute) for q in extract(case.text)], sep="\n    ")
    compare()
    time_it()

"""Asks the lexicon which of a query's words can say what a value measures."""

from numseek.engine.query.vocabulary import ANY_MEASURE, MODIFIERS, Measures, singular
from numseek.engine.query.words import Clause, Words
from numseek.indexer.reading.caches import word_cache
from numseek.indexer.reading.facts.phrase import MOST_WORDS
from numseek.indexer.reading.lexicon import ANY_KIND, NAME, lexicon


@word_cache(256)
def measures_of(kind: str) -> Measures:
    """The words for one kind of value."""
    return Measures(kind)


def measures_for(clause: Clause) -> Measures:
    """The words that can name what a clause's value measures. A bare number can be any measure."""
    return ANY_MEASURE if clause.is_bare else measures_of(clause.value.kind)


def kind_named_by(noun: str) -> str | None:
    """The kind of value that a noun measures, if there is only one."""
    senses = lexicon().entry(noun).senses
    kinds = {kind for concept, weight in senses.items() if weight == NAME for kind in concept.kinds}
    return kinds.pop() if len(kinds) == 1 and kinds.isdisjoint((ANY_KIND, "count")) else None


def known_start(words: Words, measures: Measures, start: int, end: int) -> int:
    """Where the attribute that ends at `end` starts, going back over known words only, and not past `start`."""
    first = max(words.compound_start(end - 1 - words.term(end - 1).count(" ")), start)
    for _ in range(MOST_WORDS - 1):
        word = words.term(first - 1)
        is_part = first - 1 > start and measures.has_thing(word) and singular(word) == word
        if first <= start or not (words[first - 1] in MODIFIERS or measures.has_noun(word) or is_part):
            break
        first = max(words.compound_start(first - 1 - word.count(" ")), start)
    return first

"""What is left of a query, to be searched as text, once its conditions and order are taken out."""

from numseek.engine.query import vocabulary
from numseek.engine.query.vocabulary import CLOSINGS, COMPOUNDS, CONJUNCTIONS, FUNCTION_WORDS, LIGHT_VERBS, OPENINGS
from numseek.engine.query.words import VALUE, Words
from numseek.indexer.reading.patterns import deferred

_ONLY_VERBS = vocabulary.conjugated("only_verbs")
_VERBS = LIGHT_VERBS | vocabulary.ANY_MEASURE.verbs
_MAY_DANGLE = FUNCTION_WORDS | _VERBS | _ONLY_VERBS
_MARKS = frozenset(",;:.!?()[]{}|/-–—&=~\"'")
_BLANK = deferred(r"\n {4,}")  # what the reader leaves of a web address


def left_out(words: Words, taken: set[int]) -> set[int]:
    """The taken words, with the connectives and question words that they leave dangling."""
    gone = set(taken)
    _drop_opening(words, gone)
    if closing := CLOSINGS.ending(words.lower, _last_word(words) + 1):
        gone.update(range(closing[1], len(words)))
    for at in reversed(range(len(words))):
        if at not in gone and (at + 1 in gone or at + 1 == len(words)) and _dangles(words, at, gone):
            gone.add(at)
    started = False
    for at in range(len(words)):
        if at not in gone and (at - 1 in gone or at == 0) and _strays(words, at, started, gone):
            gone.add(at)
        started = started or at not in gone
    return gone


def _last_word(words: Words) -> int:
    at = len(words) - 1
    while words[at] in _MARKS:
        at -= 1
    return at


def _drop_opening(words: Words, gone: set[int]) -> None:
    at = 0
    while True:
        if at in gone or words[at] in (",", "!"):
            gone.add(at)
            at += 1
        elif (
            (found := OPENINGS.starting(words.lower, at)) and not _is_name(words, at) and not words.is_joiner(found[1])
        ):
            gone.update(range(at, found[1]))
            at = found[1]
        else:
            return


def _is_name(words: Words, at: int) -> bool:
    """As in "IT", "US" and "WHO" are not small words, unless the whole query is in capitals."""
    written = words.source(at, at + 1)
    is_capital = written.isupper() and (len(written) > 1 or (at > 0 and written == "A"))
    return is_capital and written not in ("AND", "OR", "NOT") and not words.text.isupper()


def _dangles(words: Words, at: int, gone: set[int]) -> bool:
    """Whether a word only led up to the words after it, which are gone."""
    word = words[at]
    if word in _MARKS:
        return word not in ")\"'" or at - 1 in gone
    if word not in _MAY_DANGLE:
        return False
    if _is_name(words, at) or words.is_joiner(at - 1) or COMPOUNDS.ending(words.lower, at + 1):
        return False
    if word in FUNCTION_WORDS:
        return not _leads_to_a_noun(words, at, gone)
    # A light verb may be the noun sought ("gas range", "monitor stand"), so it goes only where it is plainly a verb.
    before = words[at - 1]
    plainly = before in vocabulary.RELATIVES or before in vocabulary.AUXILIARIES or before in vocabulary.PRONOUNS
    return at + 1 in gone and ((word in _VERBS and plainly) or word in _ONLY_VERBS)


def _leads_to_a_noun(words: Words, at: int, gone: set[int]) -> bool:
    """A "case for 13 inch laptops" is a case for laptops, and no laptop."""
    if words[at] != "for" or words[at + 1] != VALUE or not at or at - 1 in gone:
        return False
    after = words[at + 2]
    return (
        at + 2 not in gone and after.isalpha() and after not in FUNCTION_WORDS and words[at - 1] not in FUNCTION_WORDS
    )


def _strays(words: Words, at: int, started: bool, gone: set[int]) -> bool:
    """Whether a word only followed on from the words before it, which are gone."""
    word = words[at]
    if word in _MARKS:
        return word not in "(\"'" and (at > 0 or at + 1 in gone)
    if at == 0 or word == VALUE or _is_name(words, at) or words.is_joiner(at + 1):
        return False
    return word in CONJUNCTIONS or word in ("of", "a", "an", "the") or (not started and word in FUNCTION_WORDS)


def topic_of(words: Words, gone: set[int], query: str) -> str:
    """The query as it was written, without the words that are gone."""
    has_lines, count = "\n" in words.text, len(words)
    pieces, start = _web_addresses(words, query) if has_lines else [], None
    for at in range(count + 1):
        is_kept = at < count and at not in gone
        if start is not None and (not is_kept or (has_lines and _starts_line(words, at))):
            pieces.append((words.spans[start][0], words.source(start, at)))
            start = None
        if is_kept and start is None:
            start = at
    return " ".join([word for _, piece in sorted(pieces) for word in piece.split()])


def _starts_line(words: Words, at: int) -> bool:
    return "\n" in words.text[words.spans[at - 1][1] : words.spans[at][0]]


def _web_addresses(words: Words, query: str) -> list[tuple[int, str]]:
    """Each address, which is not among the words, with its place in their text."""
    blanks = [(blank.start(), words.reading.plain.span(*blank.span())) for blank in _BLANK.finditer(words.text)]
    return [
        (at, query[start:end].split()[0]) for at, (start, end) in blanks if query.startswith(("http", "www."), start)
    ]

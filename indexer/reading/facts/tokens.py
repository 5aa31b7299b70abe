"""Classifies the words beside a number by what they do in a phrase."""

from collections.abc import Collection
from typing import Any, NamedTuple

from numseek.indexer.reading.caches import word_cache
from numseek.indexer.reading.lexicon import ANY_KIND, HINT, Entry, lexicon, word_class
from numseek.indexer.reading.quantities.reading import Reading
from numseek.indexer.reading.text.words import word_end

# What a token does in a phrase. data/words.toml lists the words of each class.
CONTENT, EMPTY, FILLER, LINK, JOINT, COLON, DASH, PAUSE, OTHER, WHEN, STOP = range(11)
# The kind of a query's bare number, which any measure word may name.
NUMBER = "number"

_MARKS = {
    **dict.fromkeys(":=", COLON),
    **dict.fromkeys([*"-—~≈<>≤≥\"'*_", "<=", ">="], DASH),
    **dict.fromkeys(",/()[]+&×", PAUSE),
    **dict.fromkeys(".;!?|\n•·", STOP),
}
_ABBREVIATIONS = word_class("abbreviations")
_TIME_WORDS, _TIME_LINKS = word_class("time_words"), word_class("time_links") | word_class("articles")
_TIME_PREPOSITIONS = word_class("time_prepositions")
_DATING, _PAIR_OPENERS = word_class("dating"), lexicon().pair_openers
_NO_KINDS: frozenset[str] = frozenset()


class Token(NamedTuple):
    """A word or mark.

    Attributes:
        first: Its first token in the reading.
        after: The position after its last.
        capital: It is capitalised, and no acronym.
        kinds: The kinds of quantity whose measure it names.
        hinted: Those, and the kinds whose measure it may name.
        aside: The kinds for which it is a part or an extra, as "handle" is for lengths.
        qualifier: It tells one reading from another, as "front", "overall" and "monthly" do.
        change: "increase" or "decrease" if it tells of one.
    """

    first: int
    after: int
    text: str
    part: int
    capital: bool = False
    kinds: frozenset[str] = frozenset()
    hinted: frozenset[str] = frozenset()
    aside: frozenset[str] = frozenset()
    qualifier: bool = False
    verb: bool = False
    change: str = ""

    @property
    def is_past(self) -> bool:
        return self.verb and not self.text.endswith("ing")

    def meaning(self, word: str) -> "Token":
        """Another word in this one's place: "down" means a deposit in "$500 down"."""
        return Token(self.first, self.after, *_traits(word))


def classified(reading: Reading, first: int, after: int, operators: Collection[int] = ()) -> list[Token]:
    """A short stretch of a reading, without its phrases of time. Tokens of `operators` count as fillers."""
    raw, gaps = reading.raw, reading.gaps
    tokens: list[Token] = []
    at, last, is_dated = first, "", False
    while at < after:
        end, written = at + 1, raw[at]
        if not gaps[end] and end < after and raw[end] not in ",:)":
            end = _compound_end(reading, at, after)
            written = "".join(raw[at:end])
        token = tuple.__new__(Token, (at, end) + _traits(written))  # noqa: RUF005  (this is the binder's hottest line)
        if at in operators:
            token = _operator(token, tokens.pop() if at - 1 in operators and tokens else None)
        elif last in _PAIR_OPENERS and (pair := lexicon().pair(last, token.text)):
            opener = tokens.pop()
            token = Token(opener.first, end, *_traits(pair.capitalize() if opener.capital else pair))
        at = end
        if written != "." or not (last in _ABBREVIATIONS or last[1:2] == "."):
            tokens.append(token)
            last = token.text
            if token.part == WHEN:
                is_dated = True
    return _without_times(tokens) if is_dated else tokens


def _compound_end(reading: Reading, at: int, limit: int) -> int:
    """Where a word ends, taking "R&D", "U.S" and the lexicon's compounds, such as "P/E", for one."""
    raw, gaps = reading.raw, reading.gaps
    if (
        raw[at + 1] == "-"
        and at + 4 < limit
        and raw[at + 3] == "-"
        and "".join(reading.lower[at : at + 5]) in lexicon().entries
    ):
        return at + 5
    if at + 2 < limit and len(raw[at + 2]) == 1 and not gaps[at + 2] and (raw[at] + raw[at + 2]).isalpha():
        is_initials = raw[at + 1] == "&" or (raw[at + 1] == "." and len(raw[at]) == 1)
        if is_initials or "".join(reading.lower[at : at + 3]) in lexicon().entries:
            return at + 3
    return word_end(reading, at, limit)


def _operator(token: Token, earlier: Token | None) -> Token:
    """An operator is one filler, however many words it has."""
    if earlier:
        return Token(earlier.first, token.after, f"{earlier.text} {token.text}", FILLER)
    return Token(token.first, token.after, token.text, FILLER)


def _without_times(tokens: list[Token]) -> list[Token]:
    """Takes out "for the years ended June 30, 2024 and 2023", which parts a label from its number."""
    kept: list[Token] = []
    at = 0
    while at < len(tokens):
        end = _time_end(tokens, at) if tokens[at].text in _TIME_PREPOSITIONS else at
        if end == at:
            kept.append(tokens[at])
        at = max(end, at + 1)
    return kept


def _time_end(tokens: list[Token], start: int) -> int:
    """The end of the phrase of time that a preposition opens, or `start` if it opens none."""
    end, is_dated = start, False
    for at in range(start + 1, len(tokens)):
        text = tokens[at].text
        is_dated = is_dated or tokens[at].part == WHEN
        if tokens[at].part == WHEN or text in _TIME_WORDS or (len(text) < 3 and text.isdecimal()):
            end = at + 1
        elif text not in _TIME_LINKS or (not end > start and text in ("and", ",")):
            break
    return end if is_dated else start


@word_cache(1 << 16)
def _traits(written: str) -> tuple[Any, ...]:
    """The fields of a token that don't depend on where it stands."""
    text = written.lower()
    if text == "ca" and written != "Ca":  # circa, and not calcium
        return _without_senses(text, FILLER)
    if text in _DATING or (len(text) == 4 and text.isdecimal() and "1900" <= text < "2100"):
        return _without_senses(text, WHEN)
    if not written[0].isalpha():
        return _without_senses(text, _MARKS.get(text, OTHER))
    words, capital = lexicon(), written[0].isupper() and (len(written) == 1 or not written.isupper())
    if text in words.grammatical:
        classes = ((LINK, words.links), (FILLER, words.fillers), (JOINT, words.joints), (STOP, words.stops))
        return _without_senses(text, next(part for part, members in classes if text in members), capital)
    entry = words.entry(text)
    if entry.senses or entry.sides or text in words.periods or text in words.wholes or text in words.empty:
        return _known(text, capital, entry)[2:]
    return _without_senses(text, _unknown_part(text, capital), capital, words.is_verb(text))


def _without_senses(text: str, part: int, capital: bool = False, verb: bool = False) -> tuple[Any, ...]:
    return text, part, capital, _NO_KINDS, _NO_KINDS, _NO_KINDS, False, verb, ""


def _known(text: str, capital: bool, entry: Entry) -> Token:
    words = lexicon()
    names = [concept for concept, weight in entry.senses.items() if weight > HINT]
    tally = {NUMBER} if text in word_class("tallies") else set()
    period = words.periods.get(text)
    is_lesser = any(concept.name == "lesser_reading" for concept in names)
    return Token(
        0,
        0,
        text,
        EMPTY if text in words.empty or period == text else CONTENT,
        capital,
        kinds=_with_number({kind for concept in names for kind in concept.kinds} | tally),
        hinted=_with_number({kind for concept in entry.senses for kind in concept.kinds} | tally),
        aside=frozenset(kind for concept in names for kind in concept.aside),
        qualifier=bool(entry.sides) or is_lesser or text in words.wholes or period not in (None, text),
        verb=words.is_verb(text),
        change=next((concept.name for concept in names if concept.name in ("increase", "decrease")), ""),
    )


def _with_number(kinds: set[str]) -> frozenset[str]:
    return frozenset(kinds | {NUMBER} if kinds - {ANY_KIND} else kinds)


def _unknown_part(text: str, capital: bool) -> int:
    if "'" in text:
        return JOINT  # "Acme's", "doesn't"
    if text.endswith("ly") and not capital and text not in word_class("not_adverbs"):
        return FILLER
    return OTHER if not text.isalpha() and sum(map(str.isdigit, text)) > 1 else CONTENT  # a model number is no word

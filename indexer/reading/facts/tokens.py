"""Cuts the text beside a number into classified words."""

import re
from dataclasses import dataclass
from functools import lru_cache

from numseek.indexer.reading.lexicon import HINT, lexicon

# What a token does in a phrase. data/words.toml lists the words of each class.
CONTENT, EMPTY, FILLER, LINK, JOINT, COLON, DASH, PAUSE, OTHER, STOP = range(10)


@dataclass(frozen=True, slots=True)
class Token:
    """A word or mark.

    Attributes:
        capital: It is capitalised, and no acronym.
        kinds: The kinds of quantity whose measure it names.
        hinted: Those, and the kinds whose measure it may name.
        aside: The kinds for which it is a part or an extra, as "seat" is for lengths.
        qualifier: It tells one reading from another, as "front", "overall" and "monthly" do.
        change: "increase" or "decrease" if it tells of one.
    """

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


_TOKEN = re.compile(
    r"""[ ]*+(
      [Ff]ront-to-[Bb]ack
    | \b(?:[a-wyz][A-Z]{1,6}+\d?|[A-Z]o[A-Z]|(?:[A-Z][a-z]){2}|[A-Z]{3}[a-rt-wyz])\b   # eGFR, pH, pCO2, YoY, CrCl, IMDb
    | [A-Z]?[a-z]++(?![A-Z]?\d)
    | [A-Za-z]{1,12}+\d[A-Za-z\d]*+         # HbA1c, DDR4, i5
    | [A-Z]{1,12}(?=[A-Z][a-z]{2})          # the WA of "WAMonthly"
    | [A-Z]++s?
    | [^\W\d_][^\W\d_A-Z]*+
    | \d\d?,[ ][12]\d{3}\b                  # the comma of "June 30, 2024" parts nothing
    | \d(?:[.,]?\w)*+
    | </?[A-Za-z][^<>]{0,60}> | &\#?\w{2,8};
    | \n | \S
    )""",
    re.VERBOSE,
)
_BLOCK_TAG = re.compile(r"</?(?:br|p|li|ul|ol|div|tr|h\d|table)\b")
_MARKS = {
    **dict.fromkeys(":=", COLON),
    **dict.fromkeys("-–—~≈<>≤≥\"'’“”*_", DASH),
    **dict.fromkeys(",/()[]+&×", PAUSE),
    **dict.fromkeys(".;!?|\n•·", STOP),
}
_ABBREVIATIONS = frozenset(
    {"approx", "max", "min", "avg", "est", "ca", "wt", "ht", "dia", "temp", "no", "vs", "cap", "elev", "pop"}
)
_NOT_ADVERBS = frozenset({"supply", "family", "assembly", "belly", "jelly", "rally", "anomaly"})


def tokenize(text: str) -> list[Token]:
    """The tokens of a short stretch of text, without inline markup."""
    words = lexicon()
    openers = words.pair_openers
    tokens: list[Token] = []
    last = ""
    for token in map(_classify, _TOKEN.findall(text)):
        if token is None or (last in _ABBREVIATIONS and token.text == "."):
            continue
        if last in openers and (pair := words.pair(last, token.text)):
            token = tokens[-1] = _word(pair, tokens[-1].capital)
        else:
            tokens.append(token)
        last = token.text
    return tokens


@lru_cache(maxsize=1 << 16)
def _classify(raw: str) -> Token | None:
    text = raw.lower()
    if raw[0].isalpha():
        return _word(text, raw[0].isupper() and (len(raw) == 1 or not raw.isupper()))
    if len(raw) > 1 and raw[0] in "<&":
        if text in ("</th>", "</td>", "</dt>"):
            return Token(":", COLON)
        return Token("\n", STOP) if _BLOCK_TAG.match(text) else None
    return Token(text, _MARKS.get(raw, OTHER))


@lru_cache(maxsize=1 << 12)
def _word(text: str, capital: bool) -> Token:
    words = lexicon()
    if text in words.grammatical:
        classes = ((LINK, words.links), (FILLER, words.fillers), (JOINT, words.joints), (STOP, words.stops))
        return Token(text, next(part for part, members in classes if text in members), capital)
    entry = words.entry(text)
    if not (entry.senses or entry.sides or text in words.periods or text in words.wholes or text in words.empty):
        return Token(text, _unknown_part(text, capital), capital, verb=words.is_verb(text))
    names = [concept for concept, weight in entry.senses.items() if weight > HINT]
    period = words.periods.get(text)
    is_lesser = any(concept.name == "lesser_reading" for concept in names)
    qualifier = bool(entry.sides) or is_lesser or text in words.wholes or period not in (None, text)
    return Token(
        text,
        EMPTY if text in words.empty or period == text else CONTENT,
        capital,
        kinds=frozenset(kind for concept in names for kind in concept.kinds),
        hinted=frozenset(kind for concept in entry.senses for kind in concept.kinds),
        aside=frozenset(kind for concept in names for kind in concept.aside),
        qualifier=qualifier,
        verb=words.is_verb(text),
        change=next((concept.name for concept in names if concept.name in ("increase", "decrease")), ""),
    )


def _unknown_part(text: str, capital: bool) -> int:
    if text.endswith("ly") and not capital and text not in _NOT_ADVERBS:
        return FILLER
    return OTHER if not text.isalpha() and sum(map(str.isdigit, text)) > 1 else CONTENT  # a model number is no word

"""What a query seeks in a report: the words that its fact must account for, and its period."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise, zip_longest
from typing import NamedTuple

from numseek.engine.query.plan import Condition, Plan
from numseek.indexer.reading.dates.keys import Named, periods_asked
from numseek.indexer.reading.lexicon import lexicon
from numseek.indexer.reading.line_items import Item, Term, listed, spelled, terms_in

MOST_WORDS = 24
LACKS_MEASURE, LACKS_NAME, LACKS_WORD, LACKS_LIGHT = (
    "lacks the measure",
    "lacks a name",
    "lacks a word",
    "lacks a light word",
)
LACKS_ENDING = "lacks the common ending of a name"
_VITAL_WORDS = 2.5
# With the subject's name taken out, a question's verb comes straight after "did".
_VERB = re.compile(r"\b(?:did|does|do|will|can|has|is|(?:expect|plan|intend|agree|authorize)\w* to) (?=([a-z]+))")
_ENDS_CLAUSE = re.compile(r"\s*(?:[^\w\s]|$|(?:to|for|by|in|on|at|from|under|with|as|of)\b)")
# What stands before one of these is the document's, and not the fact's: "chip makers with revenue".
_INTRODUCER = re.compile(r"(?is).*\b(?:with|whose|that|having|compan(?:y|ies)|firms?|businesses)\b(?!-)")
_LATEST = re.compile(
    r"(?i)\b(?:(?P<Q>quarter(?:ly)?)|annual|yearly|full[- ]year|(?:last|latest|recent) (?:fiscal )?year)\b"
)
_UNNAMED = "what is asked for"
_SIGNS = re.compile(r"[$%;]")
_WORD = re.compile(r"\w+")


class Sought(NamedTuple):
    """`phrase` is as it was typed. `period` is a key, and `is_end` says that its last day is meant.

    `initial` is the subject's, with which a part's abbreviation may start.
    """

    phrase: str
    period: str = ""
    is_end: bool = False
    initial: str = ""


class Word(NamedTuple):
    """A word that a fact must account for.

    Attributes:
        lack: The feature of a fact that doesn't.
        share: How much of that feature. The words of an item share one.
    """

    stem: str
    written: str
    term: Term
    lack: str
    share: float

    @property
    def item(self) -> Item | None:
        return self.term.item


def sought_by_condition(plan: Plan, condition: Condition, named: Sequence[str], noun: str) -> Sought:
    """The query's words between a condition's neighbours, as far as they are its measure or the topic's.

    Of several periods, the one after the condition is meant.
    """
    query, attribute = plan.query, condition.attribute or ""
    if condition.end:
        start = max((one.end for one in plan.conditions if one.end <= condition.start), default=0)
        stop = min((one.start for one in plan.conditions if one.start >= condition.end), default=len(query))
        pieces = query[start : condition.start], query[condition.start : condition.end], query[condition.end : stop]
    else:
        pieces = plan.topic, "", ""
    kept = {*_WORD.findall(f"{plan.topic} {attribute}".lower())}
    before, inside, after = (
        _WORD.sub(lambda word: word[0] * (word[0].lower() in words), without_periods(unnamed(piece, named)))  # noqa: B023
        for piece, words in zip(pieces, (kept | lexicon().grammatical, kept | {"before", "per"}, kept), strict=True)
    )
    phrase = f"{_INTRODUCER.sub('', before)} {_SIGNS.sub(' ', inside)}"
    words_of_names = [*named, *_WORD.findall(" ".join(named))]
    unsaid = [
        word
        for word in _WORD.findall(f"{without_periods(unnamed(attribute, words_of_names))} {noun}")
        if word not in phrase.lower()
    ]
    texts = pieces[1], pieces[2], pieces[0], attribute, plan.topic
    return _dated(" ".join([phrase, *unsaid, after]), [period for text in texts for period in periods_asked(text)])


def sought_by_sort(attribute: str, topic: str) -> Sought:
    """The topic only says when."""
    return sought_in(" ".join([attribute, *(topic[period.start : period.end] for period in periods_asked(topic))]))


def sought_in(question: str) -> Sought:
    """All of a question's words are its fact's to account for."""
    sought = _dated(without_periods(question), periods_asked(question))
    # "How much did it make?" names nothing, and then no fact is surely meant.
    return sought if words_sought(sought.phrase) else sought._replace(phrase=_UNNAMED)


def without_periods(text: str) -> str:
    """A topic's own words."""
    for period in reversed(periods_asked(text)):
        text = f"{text[: period.start]} {text[period.end :]}"
    return " ".join(text.split())


def unnamed(text: str, names: Sequence[str]) -> str:
    """A query without the names of subjects."""
    text = text.replace("’", "'")
    for name in names:
        text = re.sub(rf"(?i)(?<![\w&]){re.escape(name.replace('’', chr(39)))}(?:'s?)?(?![\w&])", " ", text)
    return text


def _dated(phrase: str, periods: Sequence[Named]) -> Sought:
    """With no period named, "quarterly" and "annual" ask for a report's own."""
    phrase, latest = " ".join(phrase.split()), _LATEST.search(phrase)
    if periods:
        return Sought(phrase, periods[0].key, periods[0].is_end)
    return Sought(phrase, "" if not latest else "Q" if latest["Q"] else "FY")


def _only_asks(phrase: str, term: Term) -> bool:
    """A capital makes a name of such a word, as of a segment called Business."""
    word = phrase[term.start : term.end]
    if word == "I":
        return phrase[: term.start].rstrip().rpartition(" ")[2].lower() in lexicon().grammatical
    if (term.start or word in ("Business", "Markets")) and word.istitle() and not phrase.istitle():
        return False
    word = word.lower()
    return word in spelled("asking") or word in lexicon().links or word in lexicon().fillers


@lru_cache(maxsize=256)
def words_sought(phrase: str) -> tuple[Word, ...]:
    """A phrase's words, without those that only ask. The more plain words there are, the less each one matters."""
    verbs = {found.start(1) for found in _VERB.finditer(phrase)}
    terms = [term for term in terms_in(phrase) if term.item or not _only_asks(phrase, term)]
    lacks = [_lack(phrase, term, term.start in verbs) for term in terms]
    for at, (before, term) in enumerate(pairwise(terms), 1):
        gap = phrase[before.end : term.start]
        is_numbered = (gap == "-" and before.stems[0].isalpha()) or (gap == " " and lacks[at - 1] == LACKS_NAME)
        if is_numbered and term.stems[0].isdecimal():
            lacks[at] = LACKS_NAME  # the number is all that tells "SP-900" from "SP-400"
        is_last = lacks[at] == LACKS_NAME and LACKS_NAME not in lacks[at + 1 : at + 2]
        if (
            is_last
            and lacks[at - 1] == LACKS_NAME
            and term.start == before.end + 1
            and term.stems[0] in listed("endings")
        ):
            lacks[at] = LACKS_ENDING
    if set(lacks) == {LACKS_LIGHT}:
        lacks = [LACKS_WORD] * len(lacks)
    words: dict[tuple[str, object], Word] = {}
    for term, lack, following in zip_longest(terms, lacks, terms[1:]):
        share = 1 / len(term.stems)
        if lack == LACKS_WORD and not (following and following.is_measure) and term.stems[0] not in listed("altering"):
            share *= min(_VITAL_WORDS / (len(lacks) - lacks.count(LACKS_LIGHT)), 1.0)
        written = phrase[term.start : term.end]
        words |= {(stem, term.item): Word(stem, written, term, lack, share) for stem in term.stems}
    return tuple(words.values())[-MOST_WORDS:]


def _lack(phrase: str, term: Term, is_verb: bool) -> str:
    written, stem = phrase[term.start : term.end], term.stems[0]
    if term.is_measure:
        return LACKS_MEASURE
    if stem in ("basic", "dilut"):
        return f'lacks "{stem}"'
    if (term.item and term.item.name == "percent") or phrase[: term.end + 3].lower().endswith("what share of"):
        return LACKS_LIGHT  # its kind says so
    if term.is_light and (term.item or stem in listed("trivial")):
        return LACKS_LIGHT
    if written != written.lower() and not (phrase.istitle() or phrase.isupper() or term.is_light):
        return LACKS_NAME
    is_verb = is_verb or (
        lexicon().is_verb(written)
        and stem not in listed("altering")
        and _ENDS_CLAUSE.match(phrase, term.end) is not None
    )
    return "lacks a verb" if is_verb or term.is_light else LACKS_WORD

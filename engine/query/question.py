"""Tells whether a query asks for a quantity, and of what sort: "How much did it gross?", "When was it built?"."""

import re
from typing import Literal, NamedTuple

from numseek.indexer.reading import wordlists
from numseek.indexer.reading.facts.context import stems_of
from numseek.indexer.reading.lexicon import ANY_KIND, HINT, lexicon, plain_kind
from numseek.indexer.reading.patterns import deferred
from numseek.indexer.reading.quantities.operators import adjectives
from numseek.indexer.reading.quantities.reading import Reading
from numseek.indexer.reading.quantities.scanner import scan
from numseek.indexer.reading.quantities.units import read_unit, resolve
from numseek.indexer.settings import Settings

Form = Literal["when", "what year", "what day", "how many", "how much", "how", "what share", "what"]

_WORD = deferred(r"[^\W_]+|%")
_ASKS = deferred(r"\?\W*$|^\W*(?:\w+\W+)?(?:how|what|when|which)\b", re.IGNORECASE)
_YEARS, _DAYS, _SHARES, _TALLIES, _AMOUNTS, _DEGREES, _NO_QUANTITY = (
    wordlists.words("questions.txt", name)
    for name in ("years", "days", "shares", "tallies", "amounts", "degrees", "no quantity")
)
_NO_MEASURES = wordlists.words("questions.txt", "no measures")
_OTHER_KINDS = wordlists.pairs("questions.txt", "other kinds")
_LONGEST_FOCUS = 3


class Question(NamedTuple):
    """`measure` has the words that say what is wanted, and `kinds` the kinds of quantity that they point to.

    `numbers` are those that the question states itself, and `names` the stems of its capitalised words. If it
    `is_exclusive`, no amount of another kind can answer: a weight never says how much a thing costs.
    """

    form: Form
    measure: str
    kinds: frozenset[str]
    numbers: tuple[float, ...]
    names: tuple[str, ...]
    unit: str | None = None
    is_exclusive: bool = False


def read_question(query: str, settings: Settings) -> Question | None:
    """None unless the query is a question that a quantity might answer."""
    if not _ASKS.search(query):
        return None
    words = lexicon().paired(_WORD.findall(query.lower()))
    forms = [found for at in range(len(words)) if (found := _form(words, at))]
    # "When" may only open a clause, and "which" is often a relative, so plainer forms go first.
    form, at = min(forms, key=lambda found: (found[0] == "what", words[found[1] - 1] == "when"), default=("what", 0))
    if form == "what" and (not words or words[0] in _NO_QUANTITY or (not forms and words[0] == "how")):
        return None
    numbers = tuple(mention.low or 0.0 for mention in scan(Reading(query, settings, query=True)))
    names = stems_of(" ".join(word for word in _WORD.findall(query)[1:] if word.istitle()))
    if form in ("when", "what year", "what day"):
        return Question(form, " ".join(word for word in words if lexicon().is_verb(word)), frozenset(), numbers, names)
    focus = _focus(words, at)
    if form == "what" and not _NO_MEASURES.isdisjoint(focus[-1:] + focus[:1]):
        return None
    measures = [word for word in words if word not in focus and _kinds_measured(word, hints=True)]
    counted = [" ".join(focus[:2]), *focus[:1]] if form == "how many" else []  # "square feet", "km"
    units = [
        unit for word in (*counted, *(one for one in focus if len(one) > 2)) if (unit := read_unit(word, settings))
    ]
    units = units[:1] if len(focus) > 1 and counted and read_unit(counted[0], settings) else units
    units = units if units or form == "how many" else _units_after_in(words, settings)
    kinds = {plain_kind(resolve(unit, settings).kind) for unit in units}
    if form == "how":
        adjective = next((adjective for adjective in adjectives() if adjective.word == words[at - 1]), None)
        kinds = {*([adjective.kind] if adjective else []), *_OTHER_KINDS.get(words[at - 1], "").split(",")}
        focus = [words[at - 1], *focus]
    kinds -= {"count", ""}
    if not kinds and form != "how many":
        named = (_kinds_measured(word, hints) for hints in (False, True) for word in (*focus, *measures))
        kinds = next(filter(None, named), set())
    # "How much oil was sold?" asks for some of a thing, whatever its other words measure.
    is_bare = form == "how much" and "".join(words[at : at + 1]) in lexicon().grammatical - {"of"}
    return Question(
        form,
        " ".join(dict.fromkeys(word for word in words if word in measures or word in focus)),
        frozenset(kinds),
        numbers,
        names,
        next(iter(units), None),
        is_bare and bool(kinds) and kinds == set().union(*(_kinds_measured(word, hints=False) for word in words)),
    )


def _units_after_in(words: list[str], settings: Settings) -> list[str]:
    """The unit that an answer is wanted in: "square miles" in "How large is it in square miles?"."""
    phrases = (" ".join(words[at + 1 : at + 1 + n]) for at, word in enumerate(words) if word == "in" for n in (2, 1))
    units = (read_unit(phrase, settings) for phrase in phrases if len(phrase) > 2)
    return [unit for unit in units if unit and resolve(unit, settings).kind not in ("count", "duration")][:1]


def _form(words: list[str], at: int) -> tuple[Form, int] | None:
    """The form that starts at a word, and where it ends."""
    word, following = words[at], [*words[at + 1 : at + 5], ""]
    if word == "when":
        return "when", at + 1
    if word in ("many", "much") and "how" in words[max(at - 2, 0) : at]:
        return "how many" if word == "many" else "how much", at + 1
    if word == "how" and (following[0] in _DEGREES or any(each.word == following[0] for each in adjectives())):
        return "how", at + 2
    if word not in ("what", "whats", "which"):
        return None
    heads: tuple[tuple[Form, frozenset[str]], ...] = (
        ("what year", _YEARS),
        ("what day", _DAYS),
        ("what share", _SHARES),
        ("how many", _TALLIES),
        ("how much", _AMOUNTS),
    )
    for step, head in enumerate(following, 2):
        for form, listed in heads:
            if head in listed:
                return form, at + step
        if head == "share" and following[step - 1] == "of":
            return "what share", at + step
        if head not in lexicon().grammatical and step > 2:
            break
    return "what", at + 1


def _focus(words: list[str], at: int) -> list[str]:
    """The first run of telling words from a position on: "gold medals" in "How many gold medals did she win?"."""
    known = lexicon()
    while at < len(words) and (words[at] in known.links or words[at] in known.fillers):
        at += 1
    focus = words[at : at + _LONGEST_FOCUS]
    return focus[: next((end for end, word in enumerate(focus) if word in known.grammatical), len(focus))]


def _kinds_measured(word: str, hints: bool) -> set[str]:
    if len(word) < 2 or word in lexicon().grammatical:
        return set()
    senses = lexicon().entry(word).senses
    named = {kind for concept, weight in senses.items() if hints or weight > HINT for kind in concept.kinds}
    return named - {ANY_KIND, "year"}

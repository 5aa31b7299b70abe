"""What a query asks of a fact, apart from its value: a measure, an owner, a time and a status."""

import math
import re
from typing import NamedTuple

from numseek.engine.conditions.linking.sought import Sought
from numseek.engine.conditions.linking.vectors import vector_of
from numseek.engine.query.plan import Condition, Plan
from numseek.engine.query.question import Question
from numseek.engine.query.vocabulary import ANY_MEASURE, OTHER_SIDE, SIDE
from numseek.indexer.profile.nouns import known_things, noun_key
from numseek.indexer.reading.dates.keys import periods_in
from numseek.indexer.reading.facts.context import stem_of, words_in
from numseek.indexer.reading.facts.status import statuses_asked
from numseek.indexer.reading.lexicon import lexicon
from numseek.indexer.reading.quantities.nouns import singular_of
from numseek.indexer.reading.quantities.units import Unit

MOST_WORDS = 12
UNITS_OF_LAND = ("acre", "hectare")
_LARGE_SUM = 5e6
_LINKED = re.compile(r"\b(?:of|equal|is|was) |[:=]")
_NAME = re.compile(r"(?:[A-Z][\w&.-]*)(?: [A-Z][\w&.-]*){0,3}(?P<owns>['’]s?)?")


class Ask(NamedTuple):
    """Equal asks score every fact alike.

    Attributes:
        attribute: The words that name the measure, or for a date its event.
        words: The query's other telling words.
        owner: The stem of a name, if the query asks whose measure it is and nothing else.
        size: Roughly the query's number, in the kind's base unit, or 0.
        exact: Whether one value is asked for, which may be any year's and need not be the principal one.
        by_topic: Whether `words` may well be a label, though no attribute was read.
        twin: Whether only a side that is as long as the one beside it may answer.
        question: What sort of answer is wanted, if this is no condition.
        sought: What it seeks in a report, if the index has any and the query names a measure.
        basis: The name of what the measure is per, if it is a ratio.
    """

    attribute: str = ""
    words: tuple[str, ...] = ()
    time: str = ""
    statuses: frozenset[str] = frozenset()
    owner: str = ""
    size: float = 0.0
    exact: bool = False
    by_topic: bool = False
    twin: bool = False
    question: Question | None = None
    sought: Sought | None = None
    basis: str | None = None


def ask_of_condition(plan: Plan, condition: Condition, unit: Unit) -> Ask:
    """The topic's words belong to every condition."""
    written = plan.query[condition.start : condition.end]
    if unit.kind == "year":
        return Ask(_event(written), _words(plan.topic))
    topic, time = without_time(plan.topic, plan.query[condition.end :])
    attribute, own_time = without_time((condition.attribute or "").lower(), "")
    if attribute in (SIDE, OTHER_SIDE):
        return Ask(exact=condition.op == "equal", twin=attribute == OTHER_SIDE)
    if unit.kind == "mass":  # the reader labels a loss of weight as a decrease
        attribute = " ".join(lexicon().changes["mass"].get(word, word) for word in attribute.split())
    size = abs(condition.target or condition.high or 0.0) * unit.factor
    return Ask(
        attribute,
        _words(topic, besides=attribute) + ("land",) * (not attribute and unit.name in UNITS_OF_LAND),
        own_time or time,
        statuses_asked(f"{plan.topic} {written or attribute}"),
        _owner(topic, plan.query) if attribute or unit.kind == "count" else "",
        math.exp(round(math.log(size))) if (attribute or condition.op == "more") and 1e-300 < size < 1e300 else 0.0,
        condition.op == "equal",
        bool(topic) and not attribute and _labels_it(plan, condition, unit, size),
    )


def ask_of_sort(plan: Plan, attribute: str) -> Ask:
    """For the measure that a plan sorts by."""
    attribute = "" if attribute == "year" else attribute.lower()
    time = without_time(plan.topic, "")[1]
    return Ask(attribute, _words(plan.topic, besides=attribute), time, statuses_asked(attribute))


def ask_of_question(query: str, question: Question) -> Ask:
    """A question's every word may tell which fact it is about."""
    time = without_time(query, "")[1]
    words = _words(query, besides=question.measure)
    return Ask(question.measure, words, time, statuses_asked(query), question=question)


def _labels_it(plan: Plan, condition: Condition, unit: Unit, size: float) -> bool:
    """Things are sought by their price or size. A share, a large sum or "… of 5" is a measure of something.

    In "a bike of 20 kg" that something is the thing itself.
    """
    if unit.kind == "percent" or (unit.kind == "money" and size >= _LARGE_SUM):
        return True
    lead = plan.query[max(condition.start - 4, 0) : condition.start + 6].lower()
    if unit.kind == "count" or not condition.start or not _LINKED.search(lead):
        return False
    *others, last = plan.topic.lower().split()
    is_thing = noun_key(last) in known_things() and not ANY_MEASURE.has_noun(last)
    return not is_thing or not lexicon().grammatical.isdisjoint(others)


def _words(text: str, besides: str = "") -> tuple[str, ...]:
    taken = set(words_in(besides))
    return tuple(word for word in words_in(text) if word not in taken)[-MOST_WORDS:]


def without_time(text: str, following: str) -> tuple[str, str]:
    """The text without its periods, and the one that is meant: of several, the first that follows the condition."""
    periods = periods_in(text)
    times = [time for _, _, time in periods]
    if len(times) > 1:
        times = [time for _, _, time in periods_in(following) if time in times] or times
    for start, end, _ in reversed(periods):
        text = f"{text[:start]} {text[end:]}"
    return " ".join(text.split()), times[0] if times else ""


def _event(written: str) -> str:
    """The "built" of "built after 2000", and the "release" of "release date before 2020"."""
    words = lexicon()
    first, second, *_ = *written.lower().split(), "", ""
    return first if first not in words.grammatical and (words.is_verb(first) or second in ("date", "year")) else ""


def _owner(topic: str, query: str) -> str:
    """The Acme of "Acme's revenue over $1bn". A capital that only opens a query, or a title, makes no name."""
    words = [word for word in topic.split() if word.lower() not in lexicon().grammatical]
    name = _NAME.fullmatch(" ".join(words))
    if not name or query.istitle() or query.isupper() or not (stems := words_in(name[0])):
        return ""
    is_plain_word = singular_of(stems[-1]) or (len(words) == 1 and query.startswith(words[0]))
    return stem_of(stems[0]) if name["owns"] or not is_plain_word or _is_coined(stems[0]) else ""


def _is_coined(word: str) -> bool:
    return not singular_of(word) and not vector_of(stem_of(word)).any()

"""Moves the words that the binder found for a value out of the topic, and makes them its attribute."""

from numseek.engine.query import vocabulary
from numseek.engine.query.implied import implied_by
from numseek.engine.query.measures import known_start, measures_for, measures_of
from numseek.engine.query.sorting import order_start
from numseek.engine.query.sought import (
    ends_in_verb,
    is_change_word,
    is_introduced,
    is_known,
    link_to_thing,
    may_be_measure,
    measure_start,
    past_verb,
    tells_change,
)
from numseek.engine.query.vocabulary import (
    ANY_MEASURE,
    ARTICLES,
    AUXILIARIES,
    LIGHT_VERBS,
    NEGATORS,
    TALLYING,
    query_class,
    singular,
)
from numseek.engine.query.worded import DIGIT_COUNT, SIGN
from numseek.engine.query.words import Clause, Words
from numseek.indexer.reading.facts.phrase import MOST_WORDS
from numseek.indexer.reading.lexicon import lexicon, word_class
from numseek.indexer.reading.quantities.operators import adjectives, operators

_ADJECTIVES = {adjective.word: adjective for adjective in adjectives()}
_LINKS = query_class("links") | AUXILIARIES | NEGATORS | LIGHT_VERBS | TALLYING | {"range"}
_LINKS_AND_ARTICLES = _LINKS | ARTICLES


def take_before(words: Words, clause: Clause) -> None:
    """Takes what the binder found before the value, as far as it is a measure."""
    named = [at for at in clause.named if clause.floor <= at < clause.first]
    operator, change = clause.first, ""
    if named and tells_change(words, clause, named[-1]):
        clause.first, change = named.pop(), clause.bound[0].change
    if len(named) > 1 and words[named[0]] in query_class("amounts") and words[named[0] + 1] == "of":
        named = [at for at in named if at > named[0] + 1] or named
    if named:
        start, end = _phrase_around(words, named, clause.floor, clause.first)
        link = link_to_thing(words, clause, start, end)
        if link or not _LINKS_AND_ARTICLES.issuperset(words.lower[end : clause.first]):
            _take_apart(words, clause, start, link or end)
        elif (first := measure_start(words, clause, start, end, bool(change))) is not None:
            _take(words, clause, first, end)
    if change in ("increase", "decrease"):
        clause.attribute = f"{clause.attribute or ''} {change}".strip()
    elif clause.first == operator and operator > clause.floor and words.is_content(operator - 1):
        # The binder may have preferred the words after the value, as in "earned over $5M in revenue".
        is_stating = words[operator - 1] in ANY_MEASURE.verbs and not clause.attribute
        if is_stating and ends_in_verb(words, clause, clause.floor, operator):
            _take(words, clause, operator - 1, operator)


def take_after(words: Words, clause: Clause) -> None:
    """Takes what the binder found inside or after the value, as far as it is a measure."""
    bound = clause.bound[-1]
    inside = [at for at in bound.named_at if bound.first <= at < bound.after]
    clause.modifiers = (
        words.text[words.reading.start(inside[0]) : words.reading.end(inside[-1])].lower() if inside else ""
    )
    if clause.value.unit == "star" and singular(words[clause.last]) in ("rating", "rated"):
        clause.last += 1
    if not clause.named or clause.named[-1] < clause.last:
        return
    ceiling = next((at for at in words.values_at if at > clause.at), len(words))
    if not (named := [at for at in clause.named if clause.last <= at < ceiling]):
        return
    if adjective := next((at for at in named if at <= clause.last + 1 and words[at] in word_class("adjectives")), None):
        _take_adjective(words, clause, adjective)
    elif bound.change in ("increase", "decrease") and not clause.attribute:
        if clause.value.kind != "percent" and singular(words[named[-1]]) in word_class("things"):
            return  # "a 2 hour hike"
        subject = [words[at] for at in named if not is_change_word(words[at], clause.value.kind)]
        clause.attribute, clause.last = " ".join([*subject, bound.change]), named[-1] + 1
    elif not clause.is_count_noun and (not clause.attribute or clause.attribute in measures_for(clause).verbs):
        start, end = _phrase_around(words, named, clause.last, _next_operator(words, clause.last, ceiling))
        link = " ".join(words.lower[clause.last : start])
        if link in ("", "of", "in", "to", "'", "-") and start < end:
            _take_noun_after(words, clause, link, start, end, named)


def _phrase_around(words: Words, named: list[int], floor: int, ceiling: int) -> tuple[int, int]:
    """The noun phrase that holds the first of the binder's words, and as many more of them as follow unbroken."""
    start = end = named[0]
    while start > max(floor, named[0] - 2 * MOST_WORDS) and words.is_content(start - 1):
        start -= 1
    if start - 2 >= floor and words[start - 1] == "to" and _are_amounts(words[start - 2], words[start]):
        start -= 2  # "debt to equity"
    while end < min(ceiling, named[0] + 2 * MOST_WORDS) and (end in named or words.is_content(end)):
        end += 1
    while end - 1 > named[0] and end - 1 not in named and _is_link_verb(words[end - 1]):
        end -= 1
    return start, end - (words[end - 1] == "range" and end - 1 not in named)


def _are_amounts(*nouns: str) -> bool:
    return all(map(measures_of("money").has_noun, nouns))


def _is_link_verb(word: str) -> bool:
    return word in _LINKS and word.endswith(("s", "ed", "ing")) and not ANY_MEASURE.has_noun(word)


def _take(words: Words, clause: Clause, first: int, end: int) -> None:
    """Makes a phrase the attribute, unless it is a verb that adds nothing to the value's noun."""
    is_verb = first == end - 1 and words[first] in ANY_MEASURE.verbs and not measures_for(clause).has_noun(words[first])
    counted = clause.is_count_noun and clause.value.unit not in ("person", "time")
    clause.attribute = None if is_verb and (counted or words[first] in TALLYING) else words.phrase(first, end)
    if is_verb and words[end] == "of" and words[first].endswith("s"):
        clause.kept.append(first)  # a noun after all: "oil spills of"
    has_lead = (words[first - 1] == "of" and words[first - 2] in query_class("amounts")) or words.lower[
        first - 2 : first
    ] == ["able", "to"]
    clause.first = first - 2 if has_lead and first - 2 >= clause.floor else first
    clause.rules += clause.bound[0].later_rules


def _take_apart(words: Words, clause: Clause, start: int, end: int) -> None:
    """Takes a measure that the thing sought parts from its value: "interest rates on savings accounts above"."""
    measures = measures_for(clause)
    is_compared = clause.sense or clause.is_range or words[clause.first - 1] in _LINKS
    if not (is_compared and words[end] in query_class("placing") and measures.has_noun(words.term(end - 1))):
        return
    if words[end - 2] not in ("for", "to"):
        first = (
            past_verb(words, start, end) if is_introduced(words, start) else known_start(words, measures, start, end)
        )
        clause.attribute = words.phrase(first, end)
        clause.apart += range(first, end + (words[end] == "of"))
        clause.rules += clause.bound[0].later_rules


def _take_adjective(words: Words, clause: Clause, at: int) -> None:
    """As in "30 inches deep" and "5 km away". The attribute is the noun for it."""
    adjective, word = _ADJECTIVES.get(words[at]), words[at]
    if words.is_joiner(at + 1) or (word == "high" and ANY_MEASURE.has(words[at + 1])) or word == "ago":
        return
    senses = [concept for concept in lexicon().entry(word).senses if clause.value.kind in concept.kinds]
    noun = implied_by(adjective, clause) if adjective else senses[-1].name if senses else None
    if noun:
        clause.last = at + 1
        if not clause.attribute or clause.attribute in measures_for(clause).verbs or noun != "duration":
            clause.attribute = noun
        clause.rules += clause.bound[-1].later_rules


def _take_noun_after(words: Words, clause: Clause, link: str, start: int, end: int, named: list[int]) -> None:
    """As in "16GB RAM", "in annual revenue", "to charge". In "2TB SSD" and "100W power adapter", it is the thing."""
    measures = measures_for(clause)
    introduced = (
        is_introduced(words, clause.first) or bool(clause.attribute) or clause.value.rule in (SIGN, DIGIT_COUNT)
    )
    follows_topic = any(map(words.is_content, range(max(clause.first - 8, 0), clause.first)))
    heads = (last for last in range(end, start, -1) if measures.has(words.term(last - 1)) and not words.is_joiner(last))
    last = next((last for last in heads if introduced or is_known(words, clause, start, last)), 0)
    if link == "to":
        is_timed = words[named[0]] in measures.verbs or words[clause.first - 1] in LIGHT_VERBS
        start = named[0]
        last = start + 1 if is_timed and clause.value.kind == "duration" and not clause.attribute else 0
    elif last and not introduced and not link and words[last - 1] not in vocabulary.PARTS:
        is_thing = measures.has_thing(words.term(last - 1))
        if is_thing and not (follows_topic and clause.value.kind == "data size"):
            return
        if (is_thing and not clause.floor) or (not follows_topic and words.is_content(last)):
            clause.kept += range(start, last)
    elif not last and may_be_measure(words, clause, link, start, end):
        last = end
        clause.kept += [] if clause.is_bare else range(start, end)
    if last and not (words[last] in ("of", ":", "is") and last - 1 not in named):
        clause.attribute, clause.last = words.phrase(start, last), last
        clause.rules += clause.bound[-1].later_rules


def _next_operator(words: Words, first: int, ceiling: int) -> int:
    """Where the first operator or order from `first` on starts."""
    known, ceiling = operators("queries"), order_start(words, first, min(ceiling, first + 2 * MOST_WORDS))
    for at in range(first, ceiling):
        names_extreme = words[at] in ("max", "maximum") and singular(words[at + 1]) in vocabulary.EXTREMES
        phrases = (known.before, known.after)
        if any(found.starting(words.lower, at) for found in phrases) and not names_extreme:
            return at
    return ceiling

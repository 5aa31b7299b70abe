"""Reads the order that a query asks for: "cheapest", "with the most bedrooms", "sorted by price descending"."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from numseek.engine.query import vocabulary
from numseek.engine.query.measures import kind_named_by, known_start, measures_of
from numseek.engine.query.plan import Sort
from numseek.engine.query.vocabulary import ANY_MEASURE, ARTICLES, MODIFIERS, SORT_DESCENDING, query_class, singular
from numseek.engine.query.words import Words
from numseek.indexer.reading.lexicon import lexicon
from numseek.indexer.reading.quantities.nouns import canonical_noun
from numseek.indexer.reading.quantities.operators import Adjective, adjectives
from numseek.indexer.reading.quantities.units import multiple_at

_SUPERLATIVES = {adjective.superlative: adjective for adjective in adjectives() if adjective.superlative}
_ADJECTIVES = {adjective.word: adjective for adjective in adjectives() if adjective.noun}
_POINTERS, _TIMED, _MORE_IS_BETTER = map(query_class, ("pointers", "timed", "more_is_better"))
_EFFICIENCIES = vocabulary.EFFICIENCIES
_COUNTING_RESULTS = frozenset((*_SUPERLATIVES, "most", "least", "best"))
_LONGEST = 4


class Order(NamedTuple):
    """A sort, and the words that asked for it."""

    sort: Sort
    positions: list[int]


def read_order(words: Words, taken: set[int]) -> Order | None:
    """The first order among the words that no condition has taken. A command outranks a superlative."""
    if _ANY_TRIGGER.isdisjoint(words.lower):
        return None
    free = words.without(taken)
    order = _per_unit(free) or next(_orders(free, range(len(free))), None)
    return order and order._replace(positions=order.positions + _count_of_results(free))


def _per_unit(words: Words) -> Order | None:
    """An order by a ratio, wherever its basis stands: "cheapest coffee per lb", "by price per sq ft, low to high"."""
    per = words.lower.index("per") if "per" in words.lower else len(words)
    if not words.is_content(per + 1) and per + 1 not in words.values_at:
        return None
    reading, first = words.reading, words.tokens[per + 1].start
    unit = multiple_at(reading, first, reading.lexicon) or reading.lexicon.unit(reading, first, any_case=True)
    if words[per + 1] == "night" or (unit and reading.resolve(unit[0]).kind == "duration"):
        return None
    end = words.holding([unit[1] - 1])[0] + 1 if unit else per + 2
    rest = words.without(range(per, end))
    if words[per - 1] == "value" and words[per - 2] == "best":
        order: Order | None = Order(_sort("price", descending=False), [per - 2, per - 1])
    else:
        order = next(_orders(rest, range(len(rest))), None)
    is_beside = order and per - 1 in order.positions
    if not order or not (is_beside or order.sort.kind == "money"):
        return None
    sort = replace(order.sort, attribute=f"{order.sort.attribute} {words.phrase(per, end)}")
    return Order(sort, sorted({*order.positions, *range(per, end)}))


def order_start(words: Words, first: int, last: int) -> int:
    """Where an order starts among some words, so that "50,000 miles cheapest first" names no measure. Else `last`."""
    return min(
        (start for order in _orders(words, range(first, last)) if (start := min(order.positions)) >= first),
        default=last,
    )


def _orders(words: Words, places: range) -> Iterator[Order]:
    for rule, triggers in _TRIGGERS.items():
        if not triggers.isdisjoint(words.lower[places.start : places.stop]):
            yield from filter(None, (rule(words, at) for at in places if words.lower[at] in triggers))


def _command(words: Words, at: int) -> Order | None:
    """As in "sorted by price", "order by year descending", "sort by cheapest"."""
    if not (found := vocabulary.SORT_COMMANDS.starting(words.lower, at)):
        return None
    start = found[1] + (words[found[1]] in ARTICLES or words[found[1]] == ":")
    if inner := _superlative(words, start, certain=True):
        return Order(inner.sort, [*range(at, start), *inner.positions])
    leading = SORT_DESCENDING.starting(words.lower, start)
    start = leading[1] if leading else start
    start += 2 * (words[start] == "number" and words[start + 1] == "of")
    end = _phrase_end(words, start)
    trailing = _direction_at(words, end)
    direction = trailing or leading
    if start == end or not (direction or _is_measure(words.term(end - 1))):
        return None
    by_default = words[at].startswith("rank") or words[end - 1] in vocabulary.BEST_WHEN_HIGH
    sort = _sort(words.phrase(start, end), direction[0] if direction else by_default)
    return Order(sort, [*range(at, trailing[1] if trailing else end)])


def _direction(words: Words, at: int) -> Order | None:
    """As in "price low to high", "low to high price", "by weight ascending"."""
    found = SORT_DESCENDING.starting(words.lower, at)
    if found and words[at + 1] == "to" and _is_measure(words[found[1]]) and not words.is_content(found[1] + 1):
        return Order(_sort(words[found[1]], found[0]), [*range(at, found[1] + 1)])
    end = at
    while words[end - 1] in (",", ":", "(", "-"):
        end -= 1
    end -= words[end - 1] == "from"
    if not found or words.is_content(found[1]) or not _is_measure(words.term(end - 1)):
        return None
    if words[at] in ("increasing", "decreasing") and "by" not in (words[end - 2], words[end - 3]):
        return None
    start = known_start(words, ANY_MEASURE, 0, end)
    return Order(_sort(words.phrase(start, end), found[0]), [*range(start, found[1])])


def _top_by(words: Words, at: int) -> Order | None:
    """As in "top 10 banks by assets", "largest cities by population"."""
    for by in range(at + 1, at + 8):
        if words[by] == "by":
            start = by + 1 + 2 * (words[by + 1] == "number" and words[by + 2] == "of")
            end = _phrase_end(words, start)
            if start < end and _is_measure(words.term(end - 1)):
                descending = words[at] not in query_class("bottom")
                return Order(_sort(words.phrase(start, end), descending), [at, *range(by, end)])
    return None


def _by(words: Words, at: int) -> Order | None:
    """As in "jackets by price". "Sales by year" asks for a breakdown, and "books by Price" for an author."""
    end = _phrase_end(words, at + 1)
    head = words.term(end - 1)
    is_known = end > at + 1 and ANY_MEASURE.has_noun(head) and known_start(words, ANY_MEASURE, at + 1, end) == at + 1
    is_name = words.source(at + 1, end).istitle() and not words.text.istitle()
    subject = words.term(at - 1)
    is_thing = at > 0 and not (ANY_MEASURE.has_noun(subject) or lexicon().is_verb(subject) or subject == " ")
    if not is_known or is_name or not is_thing or words[end] not in ("", ",", ".") or head in query_class("breakdowns"):
        return None
    return Order(_sort(words.phrase(at + 1, end), head in vocabulary.BEST_WHEN_HIGH), [*range(at, end)])


def _superlative(words: Words, at: int, *, certain: bool = False) -> Order | None:
    """As in "lightest", "most expensive", "highest paying", "longest battery life", "fewest calories"."""
    word, following = words[at], at + 1 + (words[at + 1] == "-")
    if words[following] in vocabulary.FIXED_AFTER_SUPERLATIVE or words[at - 1] == "at" or words.is_joiner(at - 1):
        return None
    efficient = following + 1 + (words[following + 1] == "-")
    if word in ("most", "least") and words[following] in _EFFICIENCIES and words[efficient] == "efficient":
        return _order(words, _sort(_EFFICIENCIES[words[following]], word == "most"), at, efficient + 1)
    if word in ("most", "least") and words[following] == "recently" and words.is_content(following + 1):
        by_event = Sort(attribute=words[following + 1], descending=word == "most", kind="year")
        return _order(words, by_event, at, following + 2)
    if word in ("best", "worst") and (order := _best(words, at)):
        return order
    noun = vocabulary.SORT_PARTICIPLES.get(words[following])
    if noun and word in vocabulary.SORTING:
        descending = word in query_class("sorting_up") and (word, noun) != ("best", "price")
        return _order(words, _sort(noun, descending), at, following + 1)
    if word in ("most", "least") and (adjective := _ADJECTIVES.get(words[following])):
        return _order(
            words, _implied(words, adjective, adjective.rises == (word == "most"), following), at, following + 1
        )
    if word in ("most", "least", "fewest"):
        return _most_of(words, at, certain)
    if not (adjective := _SUPERLATIVES.get(word)):
        return None
    if words[following] == "lasting" and adjective.word == "long":
        return _order(words, Sort(attribute="duration", descending=True, kind="duration"), at, following + 1)
    start = following + 2 * (words[following] in query_class("amounts") and words[following + 1] == "of")
    if end := _attribute_end(words, adjective, at, start, certain or start > following):
        descending = adjective.rises != (adjective.noun == "speed" and words[end - 1] == "time")
        sort = _sort(words.phrase(start, end), descending)
        if words[end - 1] == "range" and adjective.noun == "length":
            sort = replace(sort, kind="length")
        return _order(words, sort, at, end)
    if adjective.word in query_class("unsure") and not certain:
        return None
    return _order(words, _implied(words, adjective, adjective.rises, at), at, at + 1)


def _best(words: Words, at: int) -> Order | None:
    """As in "with the best battery life". Before the thing sought, "best" is only praise."""
    end = _phrase_end(words, at + 1)
    lead = words[at - 1 - (words[at - 1] == "the")]
    if lead not in vocabulary.INTRODUCERS or end == at + 1 or singular(words[end - 1]) not in _MORE_IS_BETTER:
        return None
    return _order(words, _sort(words.phrase(at + 1, end), words[at] == "best"), at, end)


def _attribute_end(words: Words, adjective: Adjective, at: int, start: int, certain: bool) -> int | None:
    """The end of the attribute that follows a superlative, if one does."""
    end = _phrase_end(words, start)
    described = (
        certain or (words[at - 1] in ARTICLES and words[at - 2] in vocabulary.INTRODUCERS) or words[at - 1] == "with"
    )
    measures = measures_of(adjective.kind)
    for last in range(end, start, -1):
        head = words.term(last - 1)
        fits = (
            adjective.word in _POINTERS
            or measures.has_noun(head)
            or (adjective.noun in ("length", "speed") and measures_of("duration").has_noun(head))
        )
        known = all(
            word in MODIFIERS or ANY_MEASURE.has(word) for word in words.lower[start : last - 1 - head.count(" ")]
        )
        if fits and ANY_MEASURE.has_noun(head) and (known or described or singular(head) in vocabulary.VAGUE):
            return last + 2 * (words[last] == "per" and last + 2 <= end)
    return (
        end
        if described and start < end and (adjective.word in _POINTERS or adjective.word in ("long", "short"))
        else None
    )


def _most_of(words: Words, at: int, certain: bool) -> Order | None:
    """As in "with the most bedrooms", "least sugar". "Most people" and "most popular" ask for no order."""
    end = _phrase_end(words, at + 1)
    lead = words[at - 1 - (words[at - 1] == "the")]
    after_verb = lead in vocabulary.INTRODUCERS or lead in vocabulary.LIGHT_VERBS or lead in ANY_MEASURE.verbs
    if end == at + 3 and ANY_MEASURE.has_noun(words[at + 1]) and not ANY_MEASURE.has(words[at + 2]) and at == 0:
        end -= words[at] != "most"  # "least sugar cereal"
    head = words[end - 1]
    known = all(word in MODIFIERS or ANY_MEASURE.has(word) for word in words.lower[at + 1 : end - 1])
    is_amount = (known and _is_measure(words.term(end - 1))) or (
        singular(head) != head
        and (known or words[at - 1] == "the")
        and words[at + 1] not in ("popular", "common", "important")
    )
    is_measure_alone = at == 0 and end == at + 2 and _is_measure(head) and words[end] in (",", "")
    if end == at + 1 or not is_amount or not (certain or after_verb or is_measure_alone or words[at] != "most"):
        return None
    return _order(words, _sort(words.phrase(at + 1, end), words[at] == "most"), at, end)


def _implied(words: Words, adjective: Adjective, descending: bool, at: int) -> Sort:
    if adjective.word in ("new", "recent", "early"):
        return Sort(attribute="year", descending=not descending, kind="year")
    if adjective.word == "short" and any(singular(words[at + step]) in vocabulary.PEOPLE for step in (1, 2)):
        return Sort(attribute="height", descending=descending, kind="length")
    if adjective.noun == "length" and any(singular(words[at + step]) in _TIMED for step in (1, 2, 3)):
        return Sort(attribute="duration", descending=descending, kind="duration")
    return Sort(attribute=adjective.noun or "size", descending=descending, kind=adjective.kind or None)


def _sort(attribute: str, descending: bool) -> Sort:
    head = lexicon().paired(attribute.split())[-1]
    if head in ("year", "date"):
        return Sort(attribute="year", descending=descending, kind="year")
    noun = canonical_noun(head)
    if noun != head and noun in vocabulary.COUNTED:
        return Sort(attribute=attribute, descending=descending, unit=noun, kind="count")
    return Sort(attribute=attribute, descending=descending, kind=kind_named_by(head))


def _order(words: Words, sort: Sort, start: int, end: int) -> Order:
    if words[end] == "to" and words[end + 1] in _SUPERLATIVES:
        end += 2
    elif words[end] == "to" and words[end + 1] in ("most", "least") and words[end + 2] in _ADJECTIVES:
        end += 3
    elif words[end] == "per" and words.is_content(end + 1):
        end += 2
    elif words[end] in ("first", "possible", "available"):
        end += 1
    return Order(sort, [*range(start - (words[start - 1] in ("sorted", "sort", "world's")), end)])


def _phrase_end(words: Words, start: int) -> int:
    end = start
    while end < start + _LONGEST and not SORT_DESCENDING.starting(words.lower, end):
        if (
            not (words.is_content(end) or (words[end] == "per" and end > start and words.is_content(end + 1)))
            or words[end] == "first"
        ):
            break
        end += 1
    return end


def _direction_at(words: Words, at: int) -> tuple[bool, int] | None:
    while words[at] in (",", "(", ":", "-"):
        at += 1
    return SORT_DESCENDING.starting(words.lower, at + (words[at] == "from"))


def _is_measure(word: str) -> bool:
    return (
        ANY_MEASURE.has_noun(word)
        or word in ("year", "date", "capita")
        or (singular(word) != word and singular(word) in vocabulary.COUNTED)
    )


def counts_results(written: str) -> bool:
    """Whether what looks like a count noun is the number of hits wanted: "5 tallest buildings"."""
    return not _COUNTING_RESULTS.isdisjoint(written.lower().split()[1:2])


def _count_of_results(words: Words) -> list[int]:
    """The positions of "top 5", or of the 5 in "the 5 tallest". The caller's k says how many hits there are."""
    for at in range(len(words)):
        is_number = words[at].isdigit() or (words[at] == " " and words.source(at, at + 1).replace("-", "").isalnum())
        if is_number and words[at - 1] in ("top", "bottom"):
            return [at - 1, at]
        if (
            is_number
            and words[at - 1] in ("", "the", "me")
            and (words[at + 1] in _SUPERLATIVES or words[at + 1] in ("most", "least"))
        ):
            return [at]
    return []


def _first_words(*classes: str) -> set[str]:
    return {phrase.split()[0] for name in classes for phrase in query_class(name)}


_TRIGGERS = {
    _command: _first_words("sort_commands"),
    _direction: _first_words("ascending", "descending"),
    _top_by: _first_words("top", "bottom"),
    _by: {"by"},
    _superlative: {*_SUPERLATIVES, "most", "least", "fewest", "best", "worst", "top"},
}
_ANY_TRIGGER = frozenset[str]().union(*_TRIGGERS.values())

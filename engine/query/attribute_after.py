"""Rules for an attribute that follows its value, and for telling it from the thing sought."""

from numseek.engine.query import vocabulary
from numseek.engine.query.attributes import (
    LONGEST,
    implied_by,
    is_introduced,
    is_tallied,
    measures_for,
    names_measure,
)
from numseek.engine.query.vocabulary import (
    ANY_MEASURE,
    ARTICLES,
    MODIFIERS,
    measures_of,
    singular,
)
from numseek.engine.query.words import Clause, Words
from numseek.indexer.reading.quantities.operators import adjectives, operators

_DIMENSIONS = {adjective.word: adjective for adjective in adjectives() if adjective.rises and adjective.noun}
_OTHER_DIMENSIONS = {"away": "distance", "across": "diameter", "diagonally": "diagonal"}


def read(words: Words, clause: Clause) -> None:
    """Take the attribute that follows the value: "30 inches deep", "16GB of RAM", "in revenue", "to charge"."""
    if clause.value.unit == "star" and singular(words[clause.last]) in ("rating", "rated"):
        clause.last += 1
    if _dimension(words, clause) or clause.is_count_noun:
        return
    link = words[clause.last] if words[clause.last] in ("of", "in", "to", "'") else ""
    start = clause.last + bool(link)
    end = start
    while end < start + LONGEST and words.is_content(end) and not _starts_operator(words, end):
        end += 1
    if clause.is_bare and not link and start < end and _leads_next_value(words, clause, end):
        return  # "p/e below 15 dividend yield above 4%"
    if link == "to":
        _purpose(words, clause, start, end)
    elif start < end and not _known_noun_after(words, clause, start, end):
        _unknown_noun_after(words, clause, link, start, end)


def _dimension(words: Words, clause: Clause) -> bool:
    """As in "30 inches deep", "18-year-old", "5 km away"."""
    at = clause.last + (words[clause.last] == "-")
    word, kind = words[at], clause.value.kind
    if words.is_joiner(at + 1):
        return False
    if word in _OTHER_DIMENSIONS and kind == "length":
        noun: str | None = _OTHER_DIMENSIONS[word]
    elif adjective := _DIMENSIONS.get("old" if word == "olds" else word):
        is_idiom = word in ("high", "fast", "heavy", "hot", "warm") and ANY_MEASURE.has(words[at + 1])
        noun = None if is_idiom or kind not in ("length", "duration") else implied_by(adjective, clause)
    else:
        return False
    if noun:
        clause.last = at + 1
        if not clause.attribute or clause.attribute in measures_for(clause).verbs or noun != "duration":
            clause.attribute = noun
    return bool(noun)


def _known_noun_after(words: Words, clause: Clause, start: int, end: int) -> bool:
    """As in "16GB RAM", "in annual revenue", "6-inch screen"."""
    measures = measures_for(clause)
    if clause.attribute and clause.attribute not in measures.verbs:
        return False
    introduced = is_introduced(words, clause.first) or bool(clause.attribute)
    for last in range(end, start, -1):
        head = words[last - 1]
        if not measures.has(head) or not names_measure(words, clause, start, last) or words.is_joiner(last):
            continue
        if not introduced and not all(
            word in MODIFIERS or measures.has(word) for word in words.lower[start : last - 1]
        ):
            continue
        if _leads_next_value(words, clause, last):
            continue
        if not introduced and start == clause.last and head not in vocabulary.PARTS:
            follows_topic = any(map(words.is_content, range(max(clause.first - 8, 0), clause.first)))
            # "Laptop 512GB SSD" has one, while "2TB SSD" is one.
            if measures.has_thing(head) and not (follows_topic and clause.value.kind == "data size"):
                return False
            # In "100W power adapter", the word is part of the thing's name too.
            if (measures.has_thing(head) and not clause.floor) or (not follows_topic and words.is_content(last)):
                clause.kept += range(start, last)
        clause.attribute, clause.last = words.phrase(start, last), last
        return True
    return False


def _unknown_noun_after(words: Words, clause: Clause, link: str, start: int, end: int) -> None:
    """As in "with 30 g of inulin". The word may be the thing sought, so it stays in the topic too."""
    if link == "in" or (clause.attribute and clause.attribute not in measures_for(clause).verbs):
        return
    if clause.is_bare:
        is_led = is_tallied(words, clause) or words[clause.first - 1] == "with"
        if is_led and clause.sense and not (link or clause.attribute) and end == start + 1:  # "with 25+ ppg"
            clause.attribute, clause.last = words[start], end
        return
    has_topic = clause.first > 0 and words[clause.first - 1] not in ARTICLES
    if link == "of":
        likely = has_topic and clause.value.kind not in ("length", "duration")
    else:
        likely = is_introduced(words, clause.first) and words[clause.first - 1] not in (",", "or", "but")
        likely = likely and clause.value.kind != "money" and not clause.attribute
    leads_next = _starts_operator(words, end) and ANY_MEASURE.has_noun(words[end - 1])
    if likely and end - start < LONGEST and not leads_next and not _leads_next_value(words, clause, end):
        clause.attribute, clause.last = words.phrase(start, end), end
        clause.kept += range(start, end)


def _purpose(words: Words, clause: Clause, start: int, end: int) -> None:
    """As in "2 hours to fully charge"."""
    at = start + words[start].endswith("ly")
    takes = any(
        word.startswith(("take", "taking", "took", "need", "requir"))
        for word in words.lower[max(clause.first - 2, 0) : clause.first]
    )
    is_timed = takes or words[at] in measures_for(clause).verbs
    if at < end and is_timed and clause.value.kind == "duration" and not clause.attribute:
        clause.attribute, clause.last = words[at], at + 1


def _leads_next_value(words: Words, clause: Clause, last: int) -> bool:
    """Whether the noun that ends at `last` has a better claim on the next value: "$500 size 15 inch"."""
    following = last + (words[last] in ("of", ":", "is"))
    if found := operators("queries").before.starting(words.lower, following):
        following = found[1]
    if following not in words.values:
        return False
    if words[last] in ("of", ":", "is"):
        return True
    head, next_kind = words[last - 1], words.values[following][0].kind
    if clause.value.kind == "duration" and not clause.sense and next_kind == "percent":
        return measures_of(next_kind).has_noun(head)  # "5-year survival above 50%"
    is_general = measures_of("other").has_noun(head) and measures_of("money").has_noun(head)
    return clause.is_bare or (is_general and clause.value.kind == "money")


def _starts_operator(words: Words, at: int) -> bool:
    known = operators("queries")
    found = known.before.starting(words.lower, at) or known.after.starting(words.lower, at)
    names_extreme = words[at] in ("max", "maximum") and singular(words[at + 1]) in vocabulary.EXTREMES
    return bool(found or vocabulary.SORT_COMMANDS.starting(words.lower, at)) and not names_extreme

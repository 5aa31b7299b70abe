"""Finds a clause's operator: before its value, inside it or after it, and whether it is negated."""

from numseek.engine.query import vocabulary
from numseek.engine.query.vocabulary import ANY_MEASURE, AUXILIARIES, HEDGES, LIGHT_VERBS, NEGATORS, WISHES, query_class
from numseek.engine.query.words import VALUE, Clause, Words
from numseek.indexer.reading.quantities.operators import Operator, Operators, Sense, inner_sense, operators

LIMITS: dict[str, Sense] = {"max": "at_most", "maximum": "at_most", "min": "at_least", "minimum": "at_least"}
_CHAINED: dict[str, Sense] = {
    "<": "more",
    "<=": "at_least",
    "≤": "at_least",
    ">": "less",
    ">=": "at_most",
    "≥": "at_most",
}
_OPERATORS = operators("queries")
_RULES_OUT = query_class("rules_out")


def read_before(words: Words, clause: Clause) -> None:
    """Take the operator that ends where the clause starts: "under", "no more than about", "at least a"."""
    end = clause.first
    if words[end - 1] in ("a", "an", "the", ":") or (words[end - 1] in "-." and words.touches_previous(end - 1)):
        end -= 1
    found = _ending(words, clause, clause.first) or (end < clause.first and _ending(words, clause, end))
    if not found:
        return
    if found[0].sense == "around":
        found = _ending(words, clause, found[1]) or found
    clause.operator, clause.first = found
    clause.sense = clause.operator.sense
    skip_hedges(words, clause)


def read_inside(words: Words, clause: Clause) -> None:
    """Take an operator that stands between the number and its unit: "3+ beds", "40 or more staff"."""
    clause.sense = inner_sense(words.reading, clause.value, _OPERATORS) or clause.sense


def read_after(words: Words, clause: Clause) -> None:
    """Take the operator that starts where the clause ends: "or less", "+", "max", "-ish"."""
    start = clause.last + (words[clause.last] in ("-", ",", "("))
    found = _operators(clause).after.starting(words.lower, start)
    if not found or not _closes_clause(words, clause, *found):
        return
    operator, clause.last = found
    if clause.sense in (None, "around", "equal") and not (clause.sense and operator.sense == "equal"):
        clause.operator, clause.sense = operator, operator.sense


def read_after_thing(words: Words, clause: Clause) -> None:
    """Take an operator that the thing sought parts from its value: "55 inch tv or larger"."""
    if clause.sense or clause.is_range or clause.is_bare:
        return
    at = clause.last
    while at < clause.last + 2 and words.is_content(at):
        at += 1
    found = _operators(clause).after.starting(words.lower, at) if at > clause.last and words[at] == "or" else None
    if not found or found[0].phrase == "or better" or words.is_content(found[1]) or words[found[1]] in ("than", VALUE):
        return
    adjective = found[0].adjective
    if not adjective or adjective.kind in ("", clause.value.kind):
        clause.operator, clause.sense = found[0], found[0].sense
        clause.apart += range(at, found[1])


def read_chain(words: Words, clause: Clause) -> None:
    """Take the first sign of "10 < price < 20", which is read from right to left."""
    sense = _CHAINED.get(words[clause.last])
    if not sense or clause.sense or not words.is_content(clause.last + 1):
        return
    if any(words[clause.last + step] in _CHAINED and words[clause.last + step + 1] == VALUE for step in (2, 3, 4)):
        clause.sense, clause.last = sense, clause.last + 1


def read_range_words(words: Words, clause: Clause) -> None:
    """Take the words that frame a range: "ranging from", "in the ... range"."""
    after = vocabulary.RANGE_AFTER.starting(words.lower, clause.last)
    before = vocabulary.RANGE_BEFORE.ending(words.lower, clause.first)
    framed = after and before and before[0] == "in the"
    is_price_range = after and clause.value.kind == "money" and words[clause.last] in ("range", "price", "ballpark")
    if after and (framed or is_price_range or (clause.is_range and clause.value.kind != "length")):
        clause.last = after[1]
        if not clause.is_range and clause.sense is None:
            clause.sense = "around"
    if before and before[1] >= clause.floor and (framed or clause.is_range):
        clause.first = before[1]
    skip_hedges(words, clause)


def read_negation(words: Words, clause: Clause) -> None:
    """Look back for a negation, across verbs only: "no more than", "that doesn't cost over"."""
    if NEGATORS.isdisjoint(words.lower[clause.floor : clause.first]):
        return
    for at in range(clause.first - 1, max(clause.floor, clause.first - 7) - 1, -1):
        word = words[at]
        if word in NEGATORS:
            if clause.sense or clause.is_range or word in query_class("denials"):
                clause.negated = True
                clause.apart += range(at, clause.first)
                if at == clause.first - 1:
                    clause.first = at
            return
        if not (word in WISHES or word in AUXILIARIES or word in LIGHT_VERBS or word in ANY_MEASURE.verbs):
            break
    _read_exclusion(words, clause)


def skip_hedges(words: Words, clause: Clause) -> None:
    """Take words such as "just" and "ideally" into the clause."""
    while (hedge := HEDGES.ending(words.lower, clause.first)) and hedge[1] >= clause.floor:
        clause.first = hedge[1]


def _read_exclusion(words: Words, clause: Clause) -> None:
    """A negation before the thing sought: "exclude hotels over $200", "I don't want a tent over 3 kg"."""
    at = clause.first - 1
    while at >= max(clause.floor, clause.first - 3) and words.is_content(at) and words[at] not in _RULES_OUT:
        at -= 1
    at -= words[at] in vocabulary.ARTICLES
    start = at - (words[at] == "want")
    opens_sentence = not words.is_content(start - 1)
    if (
        clause.sense
        and words[at] in _RULES_OUT
        and words[start] in NEGATORS
        and opens_sentence
        and start >= clause.floor
    ):
        clause.negated = True
        clause.apart += range(start, at + 1)


def _operators(clause: Clause) -> Operators:
    return operators("queries", "years") if clause.is_date else _OPERATORS


def _ending(words: Words, clause: Clause, end: int) -> tuple[Operator, int] | None:
    known = _operators(clause)
    found = known.before.ending(words.lower, end)
    if not found or found[1] < clause.floor:
        return None
    operator, start = found
    if words[start - 1] in known.not_after.get(operator.phrase, ()) and not _is_operator_anyway(
        words, clause, operator
    ):
        return None
    if words.is_joiner(start - 1) or words.source(start, end) == "CA":
        return None
    return found if _suits_value(words, clause, operator, start) else None


def _suits_value(words: Words, clause: Clause, operator: Operator, start: int) -> bool:
    """Some words compare only one sort of value: "from $79", "before 32 weeks"."""
    if operator.phrase == "from":
        is_price = clause.value.kind == "money" or (clause.is_bare and words[start - 1].startswith("pric"))
        return is_price and not clause.is_range and words[clause.at + 1] != "to"
    if operator.phrase in ("inside", "outside") and words.is_content(clause.at + 1) and not clause.is_range:
        return False  # "outside 2x6 boards"
    return operator.phrase != "before" or clause.value.kind == "duration" or clause.is_date


def _is_operator_anyway(words: Words, clause: Clause, operator: Operator) -> bool:
    """In a query, only a name or a subject makes an operator an ordinary word: "Pro Max 256GB", "books about 1984"."""
    if operator.phrase == "max":
        return clause.value.kind == "money" and words[clause.first - 2] in ("pro", "air", "c")
    if operator.phrase == "about":
        return clause.value.kind != "count" and not clause.is_date
    return True


def _closes_clause(words: Words, clause: Clause, operator: Operator, end: int) -> bool:
    """Whether an operator after a value belongs to it, and not to what comes next."""
    following = end + (words[end] in (":", "of", ".", "to"))
    if operator.phrase == "+":
        return words.touches_previous(end - 1) or not (words[end] == VALUE or words.is_content(end))
    if words[end] == "than" or (words[end] == "to" and operator.phrase.endswith("up")):
        return False
    if words[following] == VALUE:
        # "$500 max 16GB min": where the next value has an operator after it too, each keeps its own.
        alone = operator.phrase.split()[0] not in ("and", "or", "&")
        if operator.phrase in query_class("sure_after"):
            return True
        return alone and not clause.sense and bool(_operators(clause).after.starting(words.lower, following + 1))
    if operator.phrase in LIMITS and ANY_MEASURE.has_noun(words[end]):
        return VALUE not in (words[end + 1], words[end + 2]) and words[end] not in vocabulary.EXTREMES
    if operator.phrase in query_class("weak_after") or (operator.phrase == "plus" and clause.value.kind == "money"):
        return not words.is_content(end) and words[end] not in vocabulary.ARTICLES
    return True

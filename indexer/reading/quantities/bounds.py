"""Opens one end of a document's value where the text states a bound: "up to 5", "18 or older", "3+"."""

from collections.abc import Sequence

from numseek.indexer.reading.lexicon import lexicon
from numseek.indexer.reading.quantities.operators import (
    NEGATED,
    Operator,
    Operators,
    Sense,
    cue,
    inner_sense,
    operators,
    sense_for,
)
from numseek.indexer.reading.quantities.reading import Reading
from numseek.indexer.reading.quantity import Mention
from numseek.indexer.reading.text.words import words_in

# Only this many tokens on each side of a value are read, which keeps the time linear.
_REACH = 10
# "Over" leads to what something is spread across, if that is of one of these kinds.
_EXTENTS = ("length", "area")


def apply_bounds(reading: Reading, mentions: Sequence[Mention]) -> None:
    """Set `low` or `high` to None in each mention that the text gives as a bound. Spans stay as they are."""
    known, previous = operators("documents"), None
    for mention in mentions:
        if mention.low is not None and mention.high is not None and mention.kind not in ("year", "date"):
            if sense := _before(reading, mention, previous, known):
                _open(mention, sense, "bound before")
            elif sense := inner_sense(reading, mention, known):
                _open(mention, sense, "bound inside")
            elif sense := _after(reading, mention, known):
                _open(mention, sense, "bound after")
        previous = mention


def _open(mention: Mention, sense: Sense, rule: str) -> None:
    if sense in ("less", "at_most"):
        mention.low = None
    else:
        mention.high = None
    mention.later_rules += (rule,)


def _before(reading: Reading, mention: Mention, previous: Mention | None, known: Operators) -> Sense | None:
    lower, end = reading.lower, mention.first
    if lower[end - 1] in (".", ":", "-") and lower[end - 2] in cue("labels"):
        end -= lower[end - 1] != "." or len(lower[end - 2]) == 3  # "Max. 5 kg", and not "the maximum. 5 kg"
    elif lower[end - 1] == "\n" and lower[end - 2] == ":" and lower[end - 3] in cue("labels"):
        end -= 2
    if mention.low != mention.high or not (lower[end - 1] in known.before.last_words or lower[end - 1] in ("=", "<")):
        return None
    if lower[end - 1].isalpha() and not known.before.ending(lower, end):
        return None  # most stop here, before any words are joined
    floor = previous.after if previous else 0
    words = words_in(reading, max(end - _REACH, floor), end)
    if not (found := known.before.ending(words, len(words))):
        return None
    operator, first = found
    lead = words[:first]
    is_near = previous is not None and previous.kind not in ("year", "date") and end - floor <= 4
    if _is_ordinary_word(reading, mention, operator, lead, previous if is_near else None):
        return None
    if lead and lead[-1] in cue("before_negated"):
        lead.pop()
    sense = sense_for(operator, mention)
    return NEGATED[sense] if lead and lead[-1] in known.negators and sense in ("less", "more") else sense


def _is_ordinary_word(
    reading: Reading, mention: Mention, operator: Operator, lead: list[str], previous: Mention | None
) -> bool:
    """Whether the phrase is a preposition, part of a name or an arrow here.

    `lead` holds the words before it, and `previous` is the value before those, if it is close.
    """
    last = lead[-1] if lead else ""
    if last in operators("documents").not_after.get(operator.phrase, ()):
        return True
    if operator.phrase == "over" and mention.kind == "duration":
        is_amount = last in cue("before_amount") or (not lead and previous is None)
        return not is_amount and reading.lower[mention.after] not in cue("after_span")
    if operator.phrase == "over" and mention.kind in _EXTENTS:
        # "3,200 ft of climbing over 7.4 miles"
        is_measured = previous is not None and previous.kind != "count" and lead[:1] in ([], ["of"])
        return is_measured and last not in cue("before_amount")
    if operator.phrase == "from":
        return mention.kind != "money" or _starts_change(reading, mention)
    return operator.phrase == ">" and last in ("-", "=", ">", '"', "'", "/", "\n")


def _starts_change(reading: Reading, mention: Mention) -> bool:
    """Whether "from $5" is where a change began, and not a starting price."""
    for word in reversed(reading.lower[max(mention.first - _REACH, 0) : mention.first]):
        if word in (".", ";", "!"):
            break
        is_past = word.endswith("ed") and lexicon().is_verb(word) and word not in cue("offered")
        if is_past or word in cue("changing"):
            return True
    for word in reading.lower[mention.after : mention.after + _REACH // 2]:
        if word in (".", ";", "!", "to"):
            return word == "to"
    return False


def _after(reading: Reading, mention: Mention, known: Operators) -> Sense | None:
    lower, at = reading.lower, mention.after
    if lower[at] == "+":
        is_sum = _starts_value(lower[at + 1]) or reading.touches(at + 1) or lower[at + 1] in ("/", "-")
        return None if reading.gaps[at] or (is_sum and not _is_bullet(reading, at + 1)) else "at_least"
    if mention.low != mention.high:
        return None
    if mention.kind == "duration":
        at += 2 if lower[at : at + 2] == ["of", "age"] else lower[at] == "old"
    if lower[at] == "-" and lower[at + 1] == "plus":
        return "at_least"
    if not (found := known.after.starting(lower, at)):
        return None
    operator, end = found
    if operator.phrase == "+" or lower[end] in ("than", "to") or _starts_value(lower[end]):
        return None
    # "$900 plus bills", "60 mph maximum gust" and "2 beds and more storage" go on to say something else.
    is_sure = lower[at] in ("or", "&") or operator.phrase in cue("sure_after")
    return sense_for(operator, mention) if is_sure or _ends_phrase(reading, end) else None


def _is_bullet(reading: Reading, at: int) -> bool:
    return reading.lower[at] in ("/", "-") and bool(reading.gaps[at])


def _starts_value(token: str) -> bool:
    return token[:1].isdecimal() or token in ("$", "€", "£")


def _ends_phrase(reading: Reading, at: int) -> bool:
    word, following = reading.lower[at : at + 2]
    if word == ".":  # perhaps an abbreviation's: '5" max. dia.'
        is_measure = reading.raw[at + 1].islower() and bool(lexicon().entry(following).senses)
        return not is_measure and not following[:1].isdecimal()
    return word in ("", ",", ";", ")", "|", "/", "\n") or word in cue("after_phrase")

"""Opens one end of a document's value where the text states a bound: "up to 5", "18 or older", "3+"."""

import re
from collections.abc import Sequence

from numseek.indexer.reading.quantities.operators import NEGATED, WORD, Operator, Sense, operators, sense_for
from numseek.indexer.reading.quantities.reading import Reading
from numseek.indexer.reading.quantity import Mention

# Only this many characters on each side of a value are read, which keeps the time linear.
_REACH = 44

_ENTITIES = {"&lt;": "<", "&gt;": ">", "&le;": "≤", "&ge;": "≥", "&amp;": "&", "&nbsp;": " "}
_ENTITY = re.compile("|".join(_ENTITIES))
_INNER = re.compile(
    r"(?=[+poa])"  # fails sooner
    r"(?:(\+(?![\d/-])|\bplus\b|\b(?:or|and) (?:more|over|above|greater))|\b(?:or|and) (?:less|fewer|under))"
)
_TAG_OR_ARROW = re.compile(r"(?:<[a-z/!][^<>]*|[-=>\"'/]|\n\s*)>\s*$")
_SUM = re.compile(r"\+(?:\s?[\d$€£]|\w)")
_ENDS_PHRASE = re.compile(
    r"\s*(?:$|[,;)|/\n<]|\.(?!\s?\d|\s(?:dia|height|width|depth|length|load|weight)))|\s+(?:per|for|in|on|at|and|with|to|is|required)\b"
)
_ANOTHER_VALUE = re.compile(r"\s*(?:than\b|[$€£]?\d)")
_SPAN_OF_TIME = re.compile(r"\s*(?:old|ago|of\b|['’]|experience|long\b|battery)")
_CHANGE = re.compile(
    r"\b(?:up|down|rose|fell|grew|cut|rise|fall|drop|increase|decrease|to|(?!pric|offer)\w+ed)\b(?:[^.;!]|\.\d)*$"
)
_TO = re.compile(r"(?:[^.;!]|\.\d){0,24}\bto\b")

# After these, "over 3 years" is an amount. After other words it is the period in which something happened.
_AMOUNT_FOLLOWS = re.compile(
    "|for|of|with|in|is|are|was|were|ha(?:s|ve|d)|took|takes?|last(?:s|ed|ing)?|aged?|just|well|after|and|or|:"
    "|patients|adults|children|people|those"
)
_ANOTHER_MENTION = "#"
_BETWEEN_NEGATOR_AND_OPERATOR = ("be", "to", "go", "weigh", "cost", "take", "last", "have")


def apply_bounds(reading: Reading, mentions: Sequence[Mention]) -> None:
    """Set `low` or `high` to None in each mention that the text gives as a bound. Spans stay as they are."""
    text, previous_end = reading.text, 0
    for mention in mentions:
        if mention.low is not None and mention.high is not None and mention.kind not in ("year", "date"):
            start = max(mention.start - _REACH, min(previous_end, mention.start))
            sense = _before(text, start, mention) or _inside(text, mention) or _after(text, mention)
            if sense in ("less", "at_most"):
                mention.low = None
            elif sense in ("more", "at_least"):
                mention.high = None
        previous_end = mention.end


def _plain(window: str) -> str:
    window = window.lower()
    return _ENTITY.sub(lambda found: _ENTITIES[found[0]], window) if "&" in window else window


def _before(text: str, start: int, mention: Mention) -> Sense | None:
    if mention.low != mention.high:
        return None
    vocabulary = operators("documents")
    window = _plain(text[start : mention.start])
    pieces = window.rsplit(None, 6)[-6:]
    if not pieces or (pieces[-1].isalpha() and not vocabulary.before.may_end(pieces[-1])):
        return None
    words = WORD.findall(" ".join(pieces))
    if words and words[-1] in ".:-" and (words[-2:-1] in (["max"], ["min"], ["sub"], ["maximum"], ["minimum"])):
        if words[-1] == "." and len(words[-2]) > 3:
            return None
        words.pop()
    if not (found := vocabulary.before.ending(words, len(words))):
        return None
    operator, first = found
    previous = words[first - 1] if first else _ANOTHER_MENTION if start else ""
    if _is_ordinary_word(operator, previous, text, mention):
        return None
    if previous in _BETWEEN_NEGATOR_AND_OPERATOR and first > 1:
        previous = words[first - 2]
    sense = sense_for(operator, mention.kind)
    return NEGATED[sense] if previous in vocabulary.negators and sense in ("less", "more") else sense


def _is_ordinary_word(operator: Operator, previous: str, text: str, mention: Mention) -> bool:
    """Whether the phrase is a preposition, part of a name or markup here."""
    if previous in operators("documents").not_after.get(operator.phrase, ()):
        return True
    if operator.phrase == "over" and mention.kind == "duration":
        is_amount = _AMOUNT_FOLLOWS.fullmatch(previous) or _SPAN_OF_TIME.match(text, mention.end)
        return not is_amount
    if operator.phrase == "from":
        # A starting price, unless it is where a change started.
        changed = _CHANGE.search(text[max(mention.start - _REACH, 0) : mention.start].lower())
        return mention.kind != "money" or bool(changed or _TO.match(text, mention.end))
    if operator.phrase == ">":
        return bool(_TAG_OR_ARROW.search(text[max(mention.start - _REACH, 0) : mention.start].lower()))
    return False


def _inside(text: str, mention: Mention) -> Sense | None:
    """An operator between the number and its unit, as in "3+ years" and "40 or more staff"."""
    found = _INNER.search(text, mention.start + 1, mention.end)
    if not found or "minus" in text[found.end() : mention.end]:
        return None
    return "at_least" if found[1] else "at_most"


def _after(text: str, mention: Mention) -> Sense | None:
    window = _plain(text[mention.end : mention.end + _REACH // 2 + 8])
    if window.startswith("+"):
        return None if _SUM.match(window) or window.startswith(("+/", "+-")) else "at_least"
    if mention.low != mention.high:
        return None
    if mention.kind == "duration":
        window = window.removeprefix(" of age").removeprefix(" old")
    vocabulary, pieces = operators("documents"), window.split(None, 3)[:3]
    if not pieces or pieces[0] in ",.)" or (pieces[0].isalpha() and not vocabulary.after.may_start(pieces[0])):
        return None
    words = WORD.findall(" ".join(pieces))
    if words[:2] == ["-", "plus"]:
        return "at_least"
    if not (found := vocabulary.after.starting(words, 0)):
        return None
    operator, end = found
    rest = window[window.index(words[end - 1], len(words[0]) if end > 1 else 0) + len(words[end - 1]) :]
    if operator.phrase == "+" or _ANOTHER_VALUE.match(rest) or rest.startswith(" to "):
        return None
    # "$900 plus bills", "60 mph maximum gust" and "2 beds and more storage" go on to say something else.
    if (words[0] not in ("or", "&") and words[1:2] not in (["over"], ["older"])) and not _ENDS_PHRASE.match(rest):
        return None
    return sense_for(operator, mention.kind)

"""Finds the phrase before a number, and the phrase after it, that may say what it measures."""

from enum import IntEnum
from typing import NamedTuple

from numseek.indexer.attributes.tokens import Part, Token

CONTENT, EMPTY, FILLER, LINK, JOINT, COLON, DASH, PAUSE, OTHER, STOP = Part

_LONGEST_RUN = 4
_FARTHEST_MEASURE = 14
_ADJECTIVES = frozenset({"wide", "deep", "high", "tall", "long", "thick", "old", "away", "ago", "off", "across"})
_DIRECTIONS = {"up": "increase", "higher": "increase", "more": "increase", "down": "decrease", "lower": "decrease"}
_DIRECTIONS |= {"less": "decrease", "cheaper": "decrease"}
_AFTER_PREPOSITIONS = frozenset({"of", "in", "for", "on", "at", "to", "above", "as", "per", "a", "an", "when", "with"})


class Tie(IntEnum):
    """How surely a phrase belongs to the number."""

    NONE = 0
    LOOSE = 1  # ordinary words that happen to be near
    DISTANT = 2  # a measure word elsewhere in the clause
    LINKED = 3  # ordinary words that grammar ties to it: "creatinine of", "of flour"
    MEASURE = 4  # a measure word that grammar ties to it
    FIELD = 5  # "Weight:"


class Phrase(NamedTuple):
    """Candidate words for an attribute.

    Attributes:
        used: How many tokens after the number it takes up.
        change: The change that the number is the size of, if any.
        outcome: The number is where a change ended ("rose to") or began ("up from").
    """

    words: list[Token]
    tie: Tie
    used: int = 0
    change: str = ""
    outcome: str = ""


NOTHING = Phrase([], Tie.NONE)


def phrase_after(tokens: list[Token], kind: str) -> Phrase:
    """The phrase that opens `tokens`: "SSD", "deep", "of snow", "in revenue", "increase in sales"."""
    size = len(tokens)
    at = 1 if size > 1 and tokens[0].text in ("-", ".") and _continues(tokens[0], tokens[1], kind) else 0
    if at < size and tokens[at].text == "or" and at + 1 < size and tokens[at + 1].text in ("more", "less", "so"):
        at += 2
    if at >= size:
        return NOTHING
    first = tokens[at]
    if first.text in _ADJECTIVES and kind in first.hinted:
        return Phrase([first], Tie.MEASURE, at + 1)
    if first.text in _DIRECTIONS and kind in ("percent", "money") and not _is_next(tokens, at, "to"):
        return Phrase([], Tie.NONE, at + 1, "" if first.text == "down" else _DIRECTIONS[first.text])
    if first.text == "(":
        words, end = _run_after(tokens, at + 1, kind)
        if end < size and tokens[end].text == ")" and all(kind in word.kinds or word.qualifier for word in words):
            return Phrase(words, _tie(words, kind, Tie.LOOSE), end + 1)
        return NOTHING
    if first.text == "from" and kind == "length":
        return Phrase([Token("distance", CONTENT)], Tie.LOOSE)
    if first.part > EMPTY:
        return _prepositional(tokens, at, kind)

    words, end = _run_after(tokens, at, kind)
    if words and words[-1].change and not words[-1].verb:
        subject = _prepositional(tokens, end, "money", any_noun=True)
        named = subject.words or words[:-1]
        return Phrase(named, Tie.MEASURE if named else Tie.NONE, subject.used or end, words[-1].change)
    words = [word for word in words if not word.change]
    tie = _tie(words, kind, Tie.LOOSE)
    if tie < Tie.MEASURE or words[-1].text == "worth":
        further = _prepositional(tokens, end, kind)
        if further.tie == Tie.MEASURE and all(word.qualifier or word.verb for word in words):
            return further._replace(words=words + further.words)
    return Phrase(words, tie, end)


def _continues(mark: Token, word: Token, kind: str) -> bool:
    """Whether a hyphen or an abbreviation's full stop lies inside the phrase."""
    return not word.capital or (mark.text == "-" and word.text in _ADJECTIVES) or word.text == "capacity"


def _is_next(tokens: list[Token], at: int, text: str) -> bool:
    return at + 1 < len(tokens) and tokens[at + 1].text == text


def _prepositional(tokens: list[Token], at: int, kind: str, any_noun: bool = False) -> Phrase:
    size = len(tokens)
    if at >= size or tokens[at].text not in _AFTER_PREPOSITIONS:
        return NOTHING
    preposition = tokens[at].text
    at += 1
    while at < size and tokens[at].part == FILLER:
        at += 1
    words, end = _run_after(tokens, at, kind)
    if not words:
        return NOTHING
    if words[0].text in ("year", "month", "week", "quarter") and preposition in ("a", "an", "per"):
        return _prepositional(tokens, at + 1, kind)
    if preposition == "of" and kind == "percent":
        # "20% of revenue" is a share of revenue, and yields to what the clause is about.
        return Phrase(words, Tie.LINKED if kind in words[-1].kinds else Tie.LOOSE, end)
    if any(kind in word.kinds for word in words) and preposition not in ("a", "an", "per", "with", "when"):
        surely = preposition in ("of", "in", "above") or (preposition == "to" and kind == "duration")
        return Phrase(words, Tie.MEASURE if surely else Tie.LOOSE if preposition == "on" else Tie.DISTANT, end)
    if words[0].qualifier and preposition in ("in", "on", "for", "at") and len(words) < 3:
        return Phrase(words[:1], Tie.LOOSE, end)
    if preposition == "of" or (preposition == "in" and (any_noun or kind == "money") and not words[0].capital):
        return Phrase(words, Tie.LINKED if preposition == "of" else Tie.LOOSE, end)
    return NOTHING


def _run_after(tokens: list[Token], at: int, kind: str) -> tuple[list[Token], int]:
    """The noun phrase that starts at `at`, and where it ends. It ends at its measure word, if it has one."""
    words: list[Token] = []
    size, start, measured = len(tokens), at, False
    while at < size and len(words) < _LONGEST_RUN:
        token = tokens[at]
        if token.text == "-" and words and at + 1 < size and not tokens[at + 1].capital:
            at += 1
            continue
        if token.part > EMPTY:
            break
        is_measure = kind in token.kinds
        if words and not is_measure and (measured and not token.change or token.verb and token.text[-1] != "g"):
            break
        if at + 1 < size and tokens[at + 1].part == COLON and (token.capital or not words):
            # The name of the next field, which starts at its last capital.
            return (words if token.capital and not all(word.capital for word in words) or measured else []), start
        if token.part == CONTENT:
            words.append(token)
        elif words:
            break
        measured |= is_measure
        at += 1
    return words, at


def _tie(words: list[Token], kind: str, otherwise: Tie) -> Tie:
    for word in words:
        if kind in word.kinds:
            return Tie.MEASURE
    return otherwise if words else Tie.NONE


def phrase_before(tokens: list[Token], kind: str) -> Phrase:
    """The phrase that closes `tokens`: "revenue of", "grossed", "Weight:", "the price of the new model is"."""
    at = len(tokens) - 1
    between: list[str] = []
    linked = is_field = False
    while at >= 0:
        token = tokens[at]
        part = token.part
        if part == COLON:
            is_field = True
        elif part == LINK:
            linked = True
        elif token.text == ")" and (is_field or not between):
            at = _opening(tokens, at)
        elif token.text == "\n" and at and tokens[at - 1].part == COLON:
            pass
        elif part not in (FILLER, DASH, EMPTY) and token.text not in ("by", "(", "has", "have", "had", "in"):
            break
        elif token.text == "in" and not (between and between[-1] == "at"):
            break
        between.append(token.text)
        at -= 1

    words, start = _run_before(tokens, at)
    change, outcome = _change(words, between, kind)
    if change or outcome:
        subject = [word for word in words if not word.change]
        if not subject or subject[-1].text.endswith("ly"):
            subject = _subject(tokens, start, kind if outcome else "money")
        return Phrase(subject, Tie.MEASURE if subject else Tie.NONE, 0, change, outcome)
    if "range" in between and kind == "length" and between[0] != "from":
        words = [*words, Token("range", CONTENT, kinds=frozenset({kind}))]
    if is_field and words:
        return Phrase(_with_head(tokens, start, words, kind), Tie.FIELD)
    if words and (kind in words[-1].hinted or any(kind in word.kinds for word in words[-2:] if not word.capital)):
        if kind in words[-1].kinds or not (named := _measure_before(tokens, start, kind, 6, named_only=True)):
            return Phrase(_without_subject(words, kind), Tie.MEASURE if "has" not in between else Tie.DISTANT)
        return Phrase(named, Tie.MEASURE)
    if distant := _measure_before(tokens, at, kind, _FARTHEST_MEASURE):
        near = words[-2:] if words and not words[-1].capital and _is_of(tokens, start) else []
        return Phrase(near + distant if near and near[-1] not in distant else distant, Tie.DISTANT)
    if not words or not {"has", "have", "had", "by"}.isdisjoint(between):
        return NOTHING
    opens_clause = start < 0 or tokens[start].part >= PAUSE
    if words[-1].capital and not (opens_clause and len(words) <= 2):
        return NOTHING
    if "of" in between or (opens_clause and not words[-1].verb and (linked or not between)):
        return Phrase(_without_subject(words, kind), Tie.LINKED if linked else Tie.LOOSE)
    if between and between[0] in ("a", "an", "the", "its", "their", "his", "her") and not words[-1].verb:
        return NOTHING
    return Phrase(_without_subject(words, kind), Tie.LOOSE)


def _is_of(tokens: list[Token], at: int) -> bool:
    while at >= 0 and tokens[at].part == FILLER:
        at -= 1
    return at >= 0 and tokens[at].text == "of"


def _opening(tokens: list[Token], at: int) -> int:
    """Where the short parenthesis that closes at `at` opens."""
    return next((index for index in range(at, max(at - 10, -1), -1) if tokens[index].text == "("), at)


def _run_before(tokens: list[Token], at: int) -> tuple[list[Token], int]:
    """The run of content words that ends at `at`, and the place before it."""
    words: list[Token] = []
    while at >= 0 and len(words) < _LONGEST_RUN:
        token = tokens[at]
        if token.part == CONTENT:
            words.append(token)
        elif not (token.text == "-" and words and at and tokens[at - 1].part == CONTENT and not words[-1].capital):
            break
        at -= 1
    words.reverse()
    return words, at


def _without_subject(words: list[Token], kind: str) -> list[Token]:
    """Drops who or what the clause is about: "Ford" from "Ford earned"."""
    if words[-1].verb and not any(kind in word.kinds for word in words[:-1]):
        return [word for word in words[:-1] if word.qualifier] + words[-1:]
    for at in range(len(words) - 2, -1, -1):
        word = words[at]
        if kind not in word.hinted and not word.qualifier and word.verb and word.text[-1] != "g":
            return words[at + 1 :]
    return words


def _with_head(tokens: list[Token], at: int, words: list[Token], kind: str) -> list[Token]:
    """Turns "height of seat" into "seat height"."""
    if at > 0 and tokens[at].text in ("of", "per") and tokens[at - 1].part == CONTENT:
        return [*words[-2:], tokens[at - 1]]
    return words


def _measure_before(tokens: list[Token], at: int, kind: str, reach: int, named_only: bool = False) -> list[Token]:
    """The nearest measure word in the clause, with the words that qualify it."""
    in_aside = False
    for index in range(at, max(at - reach, -1), -1):
        token = tokens[index]
        if token.part == STOP or token.text in ("/", "with", "and", "plus", "including"):
            break
        if token.text == ",":
            # One pair of commas may hold an aside: "revenue, adjusted for currency, was".
            if not in_aside and (index != at or index == len(tokens) - 1):
                break
            in_aside = not in_aside
        elif not in_aside and len(token.text) > 1 and kind in (token.kinds if named_only else token.hinted):
            if token.capital and index and tokens[index - 1].part != STOP and not token.verb:
                continue
            if kind in token.kinds or token.verb:
                return _without_subject(_run_before(tokens, index)[0] or [token], kind)[-3:]
    return []


def _subject(tokens: list[Token], at: int, kind: str) -> list[Token]:
    """What has changed, in "sales for the quarter have risen"."""
    if named := _measure_before(tokens, at, kind, _FARTHEST_MEASURE, named_only=True):
        return [word for word in named if not word.change]
    while at >= 0 and (tokens[at].part in (FILLER, LINK, EMPTY) or tokens[at].text in ("has", "have", "had")):
        at -= 1
    return [word for word in _run_before(tokens, at)[0] if not word.change]


def _change(words: list[Token], between: list[str], kind: str) -> tuple[str, str]:
    """Whether the number is the size of a change, or else where one ended or began."""
    told = next((word for word in reversed(words) if word.change), None)
    direction = next((_DIRECTIONS[text] for text in between if text in ("up", "down")), "")
    if "from" in between and (direction or (told and told.verb)):
        return "", "from"
    if told is None:
        return (direction if "to" not in between and kind in ("percent", "money") else ""), ""
    if "to" in between or "at" in between or not {"below", "above", "under"}.isdisjoint(between):
        return "", "to"
    if kind == "length" and "by" not in between:
        return "", ""  # "rises 300 m", "a drop of 50 m": heights, not changes
    return told.change, ""

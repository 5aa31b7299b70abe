"""Reads the phrase that follows a number: "SSD", "deep", "of snow", "in revenue", "increase in sales"."""

from collections.abc import Sequence

from numseek.indexer.reading.facts.labels import continued
from numseek.indexer.reading.facts.phrase import ARTICLES, BEING, LONGEST_RUN, NOTHING, Phrase, Tie, names_measure
from numseek.indexer.reading.facts.tokens import COLON, CONTENT, EMPTY, FILLER, WHEN, Token
from numseek.indexer.reading.lexicon import lexicon, word_class

_ADJECTIVES, _LEADING = word_class("adjectives"), word_class("leading")
_PARTICLES, _PHRASAL = word_class("particles"), word_class("phrasal")
_COMPARATIVES = dict.fromkeys(word_class("greater"), "increase") | dict.fromkeys(word_class("lesser"), "decrease")
_STANDS_FOR = lexicon().stands_for


def phrase_after(tokens: list[Token], kind: str) -> Phrase:
    """The phrase that opens `tokens`."""
    at = _first_word(tokens, kind)
    if at >= len(tokens):
        return NOTHING
    first = tokens[at]
    following = tokens[at + 1].text if at + 1 < len(tokens) else ""
    if first.text in _ADJECTIVES and kind in first.hinted and following != ":":
        return _adjective(tokens, at, kind)
    if first.text in _COMPARATIVES and (following == "than" or (kind == "percent" and first.part == CONTENT)):
        return Phrase((), Tie.NONE, "change", at + 1, _COMPARATIVES[first.text], [first])
    if first.text == "(":
        words, end = _run(tokens, at + 1, kind)
        closed = end < len(tokens) and tokens[end].text == ")"
        if words and closed and all(kind in word.kinds or word.qualifier for word in words):
            return Phrase(words, Tie.MEASURE if names_measure(words, kind) else Tie.LOOSE, "label in brackets", end + 1)
        return NOTHING
    if kind in _STANDS_FOR and (meant := _STANDS_FOR[kind].get(first.text)):
        if first.text == "from":
            return Phrase([first.meaning(meant)], Tie.LOOSE, "word for a measure")
        if following not in ("from", "to"):
            return Phrase([first.meaning(meant)], Tie.MEASURE, "word for a measure", at + 1)
    return _prepositional(tokens, at, kind) if first.part > EMPTY else _noun_phrase(tokens, at, kind)


def _first_word(tokens: list[Token], kind: str) -> int:
    """Skips a hyphen, an abbreviation's full stop, a possessive, "or more" and "respectively"."""
    if len(tokens) < 2:
        return 0
    mark, word = tokens[0].text, tokens[1]
    if mark in ("-", ".", "'"):
        return int(not word.capital or word.text == "capacity" or (mark == "-" and word.text in _ADJECTIVES))
    if word.text == "respectively" and len(tokens) > 3 and tokens[3].text in ("of", "in"):
        return 3
    return 2 if mark == "or" and word.text in ("more", "less", "so") else 0


def _adjective(tokens: list[Token], at: int, kind: str) -> Phrase:
    """Reads "4 inches high", with the noun that owns the side in "4 inch high heel"."""
    words, end = _run(tokens, at + 1, kind)
    is_label = end < len(tokens) and tokens[end].part == COLON
    if words and kind == "length" and not (is_label or names_measure(words, kind) or words[-1].verb):
        is_noun = not any(word.capital for word in words) or kind in words[-1].aside or words[-1].qualifier
        if is_noun:
            return Phrase([words[-1], tokens[at]], Tie.MEASURE, "adjective", end)
    return Phrase([tokens[at]], Tie.MEASURE, "adjective", at + 1)


def _noun_phrase(tokens: list[Token], at: int, kind: str) -> Phrase:
    words, end = _run(tokens, at, kind)
    if kind == "money" and words and (words[0].text == "free" or _is_included(tokens, end)):
        return NOTHING  # "$90 free shipping" is no shipping cost
    if words and words[-1].change and not words[-1].verb and kind not in words[-1].kinds:
        subject = _prepositional(tokens, end, "money")
        named = subject.words or words[:-1]
        return Phrase(
            named, Tie.MEASURE if named else Tie.NONE, "change", subject.used or end, words[-1].change, words[-1:]
        )
    words = [word for word in words if not word.change or (kind in word.hinted and not word.verb)]
    if words and words[-1].text == "worth" and (goods := _prepositional(tokens, end, kind)).words:
        return goods
    if words and words[0].is_past and (words[-1].verb or kind not in words[-1].kinds):
        # Likely the sentence's own verb, as in "winds of 80 mph moved east".
        if kind in words[0].kinds:
            return Phrase(words[:1], Tie.DISTANT, "verb after", at + 1)
    elif names_measure(words, kind):
        place = _prepositional(tokens, end, kind)  # "camera on the back"
        if len(place.words) == 1 and place.words[0].qualifier:
            return Phrase([*place.words, *words], Tie.MEASURE, "measure after", place.used)
        label, end = continued(tokens, words, end, kind)
        return Phrase(label, Tie.MEASURE, "measure after", end)
    if all(word.qualifier or word.verb for word in words):
        further = _prepositional(tokens, end, kind)
        if further.tie == Tie.MEASURE:
            return Phrase([*words, *further.words], Tie.MEASURE, further.rule, further.used)
    return Phrase(words, Tie.LOOSE, "words after", end) if words else NOTHING


def _is_included(tokens: list[Token], at: int) -> bool:
    return at < len(tokens) and tokens[at].text in word_class("inclusive")


def _prepositional(tokens: list[Token], at: int, kind: str) -> Phrase:
    size = len(tokens)
    if at >= size or (preposition := tokens[at].text) not in _LEADING:
        return NOTHING
    at += 1
    if preposition in ("a", "an", "per"):
        # "$3 a share in dividends" and "400 km a charge" go on after the noun.
        return _prepositional(tokens, at + 1, kind) if at + 1 < size and tokens[at + 1].text == "in" else NOTHING
    definite = at < size and tokens[at].text in ARTICLES
    while at < size and tokens[at].part in (FILLER, WHEN):
        at += 1
    words: Sequence[Token]
    words, end = _run(tokens, at, kind)
    if not words or (end < size and tokens[end].text in BEING and preposition != "of"):
        return NOTHING
    if (
        preposition != "of"
        and end < size
        and tokens[end].text == "of"
        and all(token.part == FILLER for token in tokens[end + 1 :])
    ):
        return NOTHING  # "on a salary of" leads to the next number
    if preposition in ("of", "in"):
        words, end = continued(tokens, words, end, kind)
    tie, size = _tie(words, preposition, definite, kind)
    return (
        Phrase(words[:size], tie, "label after", at + 1 if preposition == "to" and size == 1 else end)
        if tie
        else NOTHING
    )


def _tie(words: Sequence[Token], preposition: str, definite: bool, kind: str) -> tuple[Tie, int]:
    """How surely the words after a preposition belong to the number, and how many of them."""
    measured, size = names_measure(words, kind), len(words)
    if preposition == "of":
        # "20% of revenue" is a share of revenue, and yields to what the clause is about.
        is_share = kind == "percent" or (definite and not measured)
        return Tie.LOOSE if is_share else Tie.MEASURE if measured else Tie.LINKED, size
    if words[0].qualifier and not measured and preposition in word_class("locating") and len(words) < 3:
        return Tie.LOOSE, 1
    if preposition == "on" and definite and not measured:
        return Tie.NONE, 0
    if measured:
        surely = (preposition in ("in", "above") and not definite) or (preposition == "to" and kind == "duration")
        return Tie.MEASURE if surely else Tie.LOOSE if definite else Tie.DISTANT, size
    if preposition == "to" and kind == "duration" and not definite and not words[0].capital:
        return Tie.LINKED, 1
    if kind == "money" and preposition in ("in", "on", "from") and not definite and not words[0].capital:
        return Tie.LOOSE, size
    return Tie.NONE, 0


def _run(tokens: list[Token], at: int, kind: str) -> tuple[list[Token], int]:
    """The noun phrase that starts at `at`, and where it ends. It ends at its measure word, if it has one."""
    words: list[Token] = []
    limit, measured = _next_field(tokens, at), False
    while at < limit and len(words) < LONGEST_RUN:
        token = tokens[at]
        is_measure = kind in token.kinds
        if words and not measured and (skipped := _particle(tokens, at, kind)):
            at += skipped
            continue
        if token.text == "-" and words and at + 1 < limit and not tokens[at + 1].capital and not measured:
            at += 1
            continue
        hyphenated = at > 0 and tokens[at - 1].text == "-"
        if token.part > EMPTY or (token.part == EMPTY and words and not is_measure and not hyphenated):
            break
        if (
            words
            and not is_measure
            and ((measured and not token.change) or (token.is_past and not words[-1].verb and not hyphenated))
        ):
            break
        if token.part == CONTENT or is_measure:
            words.append(token)
        elif token.text in ("last", "next", "this"):
            break
        measured |= is_measure
        at += 1
    return words, at


def _particle(tokens: list[Token], at: int, kind: str) -> int:
    """How many tokens join a compound to its measure, as in "sign-on bonus" and "Move In Fee", or 0."""
    hyphen = tokens[at].text == "-"
    if at + hyphen + 1 >= len(tokens) or tokens[at + hyphen].text not in _PARTICLES:
        return 0
    joined = hyphen or tokens[at].capital or tokens[at - 1].text in _PHRASAL
    return hyphen + 1 if joined and kind in tokens[at + hyphen + 1].kinds else 0


def _next_field(tokens: list[Token], start: int) -> int:
    """Where the name of the next field starts, as "Cook time" does in "15 minutes Cook time: 40"."""
    for at in range(start, min(start + LONGEST_RUN + 2, len(tokens))):
        if tokens[at].part == COLON:
            return next((index for index in range(start, at) if tokens[index].capital), max(start, at - 1))
        if tokens[at].part > EMPTY:
            break
    return len(tokens)

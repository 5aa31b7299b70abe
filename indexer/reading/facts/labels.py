"""Reads labels of several noun phrases: "net cash provided by operating activities", "allowance for credit losses"."""

from collections.abc import Sequence

from numseek.indexer.reading.facts.phrase import BEING, MOST_WORDS, names_measure
from numseek.indexer.reading.facts.tokens import CONTENT, EMPTY, FILLER, LINK, Token
from numseek.indexer.reading.lexicon import word_class

_GENERAL = word_class("general")
_COMPLEMENTS = word_class("complements")
_PREPOSITIONS = _COMPLEMENTS | word_class("placing")


def without_asides(tokens: Sequence[Token]) -> list[Token]:
    """The tokens that no pair of brackets holds."""
    kept: list[Token] = []
    opened = None
    for token in tokens:
        opened = len(kept) if token.text == "(" else opened
        if token.text == ")" and opened is not None:
            kept, opened = kept[:opened], None
        else:
            kept.append(token)
    return kept


def chain_before(tokens: Sequence[Token], end: int, coordinated: bool) -> list[range]:
    """The noun phrases that prepositions link, up to `end`: "the cost of the parts in stock" has three.

    With `coordinated`, "and" links them too.
    """
    chain: list[range] = []
    while (start := _phrase_start(tokens, end)) < end:
        chain.insert(0, range(start, end))
        link = start - 1
        while link > 0 and tokens[link].text not in _PREPOSITIONS and _is_determiner(tokens[link]):
            link -= 1
        is_and = link > 0 and tokens[link].text == "and" and not any(t.part == FILLER for t in tokens[link:start])
        is_joined = is_and and (coordinated or tokens[link + 1].text == "other")
        if link < 1 or not (is_joined or tokens[link].text in _PREPOSITIONS):
            break
        end = link
    return chain


def _is_determiner(token: Token) -> bool:
    return token.part == FILLER or token.text.endswith("'s") or token.text in ("other", "new", "current")


def _phrase_start(tokens: Sequence[Token], end: int) -> int:
    start = end
    while start > 0 and (_is_nominal(tokens, start - 1) or (start < end and _is_hyphen(tokens, start - 1))):
        start -= 1
    return start


def _is_nominal(tokens: Sequence[Token], at: int) -> bool:
    token = tokens[at]
    if token.part != EMPTY:
        return token.part == CONTENT
    # A participle carries the label on in "cash used in financing".
    is_participle = token.is_past and 0 < at < len(tokens) - 1 and tokens[at + 1].text in _PREPOSITIONS
    return token.text.removesuffix("s") in _GENERAL or (is_participle and bool(tokens[at - 1].kinds))


def _is_hyphen(tokens: Sequence[Token], at: int) -> bool:
    if not 0 < at < len(tokens) - 1 or tokens[at].text not in ("-", "/"):
        return False
    return tokens[at - 1].part == tokens[at + 1].part == CONTENT and not tokens[at + 1].capital


def label_from(tokens: Sequence[Token], start: int, coordinated: bool = False) -> tuple[list[Token], int]:
    """The noun phrase at `start` with the complements that fit in a label, and where they end.

    A complement has no article and is no name: "cost of sales" is one label, and "cost of the house" is not.
    """
    words, end = _phrase_from(tokens, start)
    while words and end < len(tokens):
        link = tokens[end]
        has_other = link.text == "and" and end + 1 < len(tokens) and tokens[end + 1].text == "other"
        is_complement = link.text in _COMPLEMENTS or (link.text == "in" and words[-1].is_past)
        if not is_complement and not (link.text == "and" and (coordinated or has_other)):
            break
        more, after = _phrase_from(tokens, end + 1 + has_other)
        if (
            not more
            or more[0].capital
            or len(words) + len(more) >= MOST_WORDS
            or (link.text == "and" and more[0].is_past)
        ):
            break
        words, end = [*words, link, *more], after
    return words[-MOST_WORDS:], end


def _phrase_from(tokens: Sequence[Token], at: int) -> tuple[list[Token], int]:
    words: list[Token] = []
    while at < len(tokens) and (_is_nominal(tokens, at) or (words and _is_hyphen(tokens, at))):
        words += [tokens[at]] if tokens[at].part <= EMPTY else []
        at += 1
    return words, at


def continued(tokens: Sequence[Token], words: Sequence[Token], end: int, kind: str) -> tuple[Sequence[Token], int]:
    """A phrase after a sum of money, with the rest of its label: "$5m impairment of goodwill"."""
    if kind != "money" or not words:
        return words, end
    label, after = label_from(tokens, tokens.index(words[0]))
    while after > end and label[-1].verb and (label[-1].is_past or not label[-1].kinds):
        label, after = label[:-1], after - 1  # the sentence's own verb
    rest = tokens[after:]
    leads_on = bool(rest) and (rest[0].text in BEING or all(token.part in (LINK, FILLER) for token in rest))
    is_prose = not any(word.capital for word in label) and not (rest and rest[0].text == ":")
    is_longer = after > end and label[-1].part <= EMPTY and (names_measure(label, kind) or len(label) > len(words))
    return (label, after) if is_longer and is_prose and not leads_on else (words, end)

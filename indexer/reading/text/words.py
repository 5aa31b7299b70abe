"""Joins the tokens that people read as one word: "HbA1c", "don't", ">="."""

from numseek.indexer.reading.text.tokens import Tokens

_SIGNS = frozenset(("<=", ">=", "==", "!=", "~=", "=<", "=>", "<>"))


def word_end(tokens: Tokens, at: int, limit: int) -> int:
    """The position after the word that starts at `at`. It takes no token from `limit` on."""
    raw, gaps = tokens.raw, tokens.gaps
    at += 1
    while at < limit and not gaps[at]:
        left, right = raw[at - 1][-1], raw[at][0]
        if left + right in _SIGNS:
            return at + 1
        if left.isalnum() and right == "'" and at + 1 < limit and not gaps[at + 1] and raw[at + 1].isalpha():
            at += 2
        elif left.isalnum() and right.isalnum() and not (left + right).isalpha():
            at += 1
        else:
            break
    return at


def words_in(tokens: Tokens, first: int, after: int) -> list[str]:
    """The words, in lower case, that a stretch of tokens makes."""
    if "" not in tokens.gaps[first + 1 : after]:
        return tokens.lower[first:after]
    return ["".join(tokens.lower[word.start : word.stop]) for word in tokens_of_words(tokens, first, after)]


def tokens_of_words(tokens: Tokens, first: int, after: int) -> list[range]:
    """The tokens of each of those words."""
    words, gaps = [], tokens.gaps
    while first < after:
        end = first + 1 if gaps[first + 1] else word_end(tokens, first, after)
        words.append(range(first, end))
        first = end
    return words


def split(phrase: str) -> tuple[str, ...]:
    """A data file's phrase as the words that a text would give."""
    if phrase.replace(" ", "").isalpha():
        return tuple(phrase.split())
    tokens = Tokens(phrase)
    return tuple(words_in(tokens, 0, tokens.count))

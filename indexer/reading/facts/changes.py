"""Reads the words of change before a number: "sales fell 5%", "rose to $3bn", "up from $7m"."""

from numseek.indexer.reading.facts.phrase import FARTHEST_MEASURE, Phrase, Tie, run_before
from numseek.indexer.reading.facts.tokens import CONTENT, STOP, Token
from numseek.indexer.reading.lexicon import lexicon, word_class

_REACHING, _PASSING, _AFFECTING = map(word_class, ("reaching", "passing", "affecting"))
CHANGES_BY_KIND = lexicon().changes


def with_changes(tokens: list[Token], kind: str) -> list[Token]:
    """Marks the words that tell of a change in this kind alone: pounds that are lost, unlike dollars, are one."""
    changes = CHANGES_BY_KIND[kind]
    return [
        token._replace(change=changes[token.text], part=CONTENT) if token.text in changes else token for token in tokens
    ]


def change_before(tokens: list[Token], start: int, words: list[Token], between: list[str], kind: str) -> Phrase | None:
    """Reads a number that is the size of a change, or where one began or ended."""
    if "by" in between and kind in ("money", "percent") and (effect := _effect(tokens, start, words)):
        return effect
    # "cut prices by $5" tells of a change, and "drop earrings $40" doesn't.
    changing = words if "by" in between or "to" in between or "from" in between else words[-1:]
    told = None
    for word in changing:
        if word.change and (word.verb or kind not in word.kinds):
            told = word
    particle = _particle(tokens, len(between)) if "up" in between or "down" in between else None
    if not (sign := told or particle):
        is_old_price = kind == "money" and between == ["was"] and not words
        is_old_price = is_old_price and (start < 0 or tokens[start].part == STOP or tokens[start].text == "(")
        return Phrase((), Tie.NONE, "old price", change="previous") if is_old_price else None
    change = "previous" if "from" in between else "" if _is_level(sign, between, kind) else sign.change
    if told is None and (not change or (change != "previous" and kind not in ("percent", "money", "mass"))):
        return None  # "up to 5 kg"
    if kind == "length" and "by" not in between and change in ("increase", "decrease"):
        return None  # "rises 300 m" and "a drop of 50 m" are heights

    subject = [word for word in words if not word.change and not word.verb]
    if not any(word.kinds for word in subject):
        subject = _subject(tokens, start, subject)
    return Phrase(subject, Tie.MEASURE if subject else Tie.NONE, "change", change=change, told=[sign])


def _effect(tokens: list[Token], start: int, words: list[Token]) -> Phrase | None:
    """ "Exchange rates impacted sales by $1bn" is a change in sales, whichever way."""
    verb = next((token for token in (*words, *tokens[max(start, 0) : start + 1]) if token.text in _AFFECTING), None)
    subject = [word for word in words if verb and word.first > verb.first] or _subject(tokens, start, [])
    return (
        Phrase(subject, Tie.MEASURE if subject else Tie.NONE, "change", change="change", told=[verb]) if verb else None
    )


def _particle(tokens: list[Token], reach: int) -> Token | None:
    """The "up" or "down" among the last tokens, as a word of change."""
    found = next((token for token in reversed(tokens[-reach:]) if token.text in ("up", "down")), None)
    return found and found._replace(change="increase" if found.text == "up" else "decrease")


def _is_level(sign: Token, between: list[str], kind: str) -> bool:
    """Whether a change led to the number, as in "fell to 5%" and "fell below $5"."""
    if sign.text in word_class("change_nouns") or ("by" in between and "up" in between):
        return "to" in between and "up" not in between
    if sign.part == CONTENT and between[:2] == ["to", "up"] and sign.change == "decrease":
        return False  # "fell up to 5%"
    passes = not _PASSING.isdisjoint(between) and "by" not in between and (sign.verb or kind == "money")
    return passes or not _REACHING.isdisjoint(between)


def _subject(tokens: list[Token], start: int, near: list[Token]) -> list[Token]:
    """What has changed: "sales" in "sales for the quarter have risen". Failing a measure word, the nearest nouns."""
    for at in range(start, max(start - FARTHEST_MEASURE, -1), -1):
        token = tokens[at]
        if token.part == STOP or token.text in (",", "and", "as"):
            break
        if token.part == CONTENT and not token.change and not token.verb:
            if token.kinds and len(token.text) > 1:
                return [word for word in run_before(tokens, at, "")[0] if not word.change and not word.verb][-3:]
            near = near or [token]
    return near

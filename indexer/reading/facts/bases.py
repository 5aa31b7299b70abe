"""Gives an amount the basis that stands apart from it: "9 g of fat per serving", or a column headed "Per 100 g"."""

from functools import lru_cache

from numseek.indexer.reading.quantities.rates import KINDS_WITH_A_BASIS, basis_at
from numseek.indexer.reading.quantities.reading import Reading
from numseek.indexer.reading.quantity import Mention
from numseek.indexer.settings import Settings

SERVING_SIZE = "serving size"
_MOST_WORDS_BETWEEN = 3
_LONGEST_PANEL = 25  # tokens from one of a panel's values to the next
_CLOSE = 2  # tokens
_WHOLE = frozenset(("weight", "net", "size", "pack", "contents"))


def read_bases(reading: Reading, mentions: list[Mention]) -> list[Mention]:
    """The mentions, without those that are themselves a basis."""
    if "per" not in reading.lower:
        return mentions
    marks = {at: found for at, word in enumerate(reading.lower) if word == "per" and (found := basis_at(reading, at))}
    if not marks:
        return mentions
    bases = {at for start, (_, after) in marks.items() for at in range(start + 1, after)}
    kept = [mention for mention in mentions if mention.first not in bases]
    panel, reach, done = "", 0, 0
    for mention in kept:
        for at in range(done, mention.first):
            if at in marks:  # it follows no amount, so it heads what comes after
                panel, reach = marks[at]
        done = max(done, mention.after)
        if mention.kind not in KINDS_WITH_A_BASIS or not mention.unit or " / " in mention.unit:
            continue
        gap = mention.first - reach
        if mention.headers:
            basis = next(filter(None, (_basis_in(text, reading.settings) for text in mention.headers)), "")
        elif mark := _mark_after(reading, mention, marks):
            basis, done = marks[mark]
        elif panel == "serving" and gap <= _CLOSE and "(" in reading.lower[reach : mention.first]:
            mention.attribute, basis, reach = SERVING_SIZE, "", mention.after
        elif panel and gap <= (_CLOSE if mention.kind == "money" else _LONGEST_PANEL):
            basis, reach = panel, mention.after
        else:
            basis = ""
        if basis and (mention.kind == "money" or _WHOLE.isdisjoint((mention.attribute or "").split())):
            mention.unit = f"{mention.unit} / {basis}"
            mention.later_rules += ("basis",)
    return kept


def _mark_after(reading: Reading, mention: Mention, marks: dict[int, tuple[str, int]]) -> int | None:
    for at in range(mention.after, mention.after + _MOST_WORDS_BETWEEN + 1):
        if at in marks:
            return at
        if not reading.lower[at].isalpha():
            break
    return None


@lru_cache(maxsize=1024)
def _basis_in(header: str, settings: Settings) -> str:
    if "per" not in header.lower():
        return ""
    reading = Reading(header, settings, False)
    found = {basis[0] for at, word in enumerate(reading.lower) if word == "per" and (basis := basis_at(reading, at))}
    return found.pop() if len(found) == 1 else ""

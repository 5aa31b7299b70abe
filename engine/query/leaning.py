"""Reads "cheap" and its like as a leaning to low prices."""

import re

from numseek.engine.query.phrases import listed
from numseek.engine.query.plan import Sort
from numseek.engine.query.vocabulary import FUNCTION_WORDS, query_class
from numseek.indexer.reading.patterns import Cued

LOW_PRICES = Sort(attribute="price", kind="money")
_CHEAP = Cued(r"(?<!\w)CUE(?!\w)", listed("cheap"), re.IGNORECASE)
_MOST_WORDS = 10


def cheap_word(topic: str) -> re.Match[str] | None:
    """The words of a topic that ask for a low price. "Budget laptop" does, and "budget deficit" doesn't."""
    if len(topic.split()) > _MOST_WORDS or not (matches := _CHEAP.all_in(topic)):
        return None
    found = matches[0]
    before = ["", *topic[: found.start()].lower().split()][-1]
    after = [*topic[found.end() :].lower().split(), ""][0].rstrip(".,?!")
    if before in ("not", "no") or before.endswith("-") or after.startswith("-") or after in listed("not sold"):
        return None
    if found[0].lower() in listed("cheap before a thing"):
        opens = before in ("", "best") or before in FUNCTION_WORDS or before in query_class("praise")
        return found if opens and after and after not in FUNCTION_WORDS and not after.isdecimal() else None
    return found

"""What the wording beside an amount of money says about the period it is for."""

import re
from functools import lru_cache

from numseek.indexer.reading.lexicon import HINT, lexicon

_WORD = re.compile(r"[a-z]+")
_WORK = re.compile(r"\b(?:jobs?|roles?|positions?|vacanc(?:y|ies)|careers?|hiring|internships?|overtime)\b")
_PAYS_FOR = re.compile(r"\b(?:pays? (?:for|off|back|out)|to pay|apple pay|google pay)\b")
_RENT = frozenset({"rent", "rents", "rental", "rentals", "renting", "lease"})
_ONE_OFF = frozenset({"deposit", "fee", "fees", "income", "revenue"})


@lru_cache(maxsize=1 << 14)
def is_pay(attribute_or_topic: str) -> bool:
    """Whether the words are clearly about what work pays. Films and firms also earn, so "earned" is not."""
    text = _PAYS_FOR.sub(" ", attribute_or_topic.lower())
    words = lexicon()
    pay = words.concepts["pay"]
    senses = [words.entry(word).senses for word in words.paired(_WORD.findall(text))]
    measures = [sense for sense in senses if any(w > HINT and "money" in c.kinds for c, w in sense.items())]
    # The last measure is the one meant: "pays transfer fees".
    return bool(measures and measures[-1].get(pay, 0) > HINT) or _WORK.search(text) is not None


@lru_cache(maxsize=1 << 14)
def stated_period(attribute: str) -> str | None:
    """The period that an attribute states or implies: "hour" for "hourly rate", "month" for "rent"."""
    periods = lexicon().periods
    words = _WORD.findall(attribute.lower())
    # Alone, "HR" is a heart rate.
    stated = next((periods[word] for word in words if word in periods and word != "hr"), None)
    return stated or ("month" if not _RENT.isdisjoint(words) and words[-1] not in _ONE_OFF else None)

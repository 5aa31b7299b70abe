"""What the wording beside an amount of money says about the period it is for."""

import re
from functools import lru_cache

from numseek.indexer.attributes.lexicon import HINT, lexicon

_WORD = re.compile(r"[a-z]+")
_WORK = frozenset(
    {"job", "jobs", "role", "roles", "position", "positions", "vacancy", "vacancies", "career", "careers", "hiring"}
    | {"internship", "internships", "earn", "earns", "earning", "paying", "income", "overtime"}
)
_RENT = frozenset({"rent", "rents", "rental", "rentals", "renting", "lease"})


@lru_cache(maxsize=1 << 14)
def is_pay(attribute_or_topic: str) -> bool:
    """Whether the words are about what work pays."""
    words = lexicon()
    pay = words.concepts["pay"]
    return any(
        word in _WORK or words.entry(word).senses.get(pay, 0) > HINT
        for word in words.paired(_WORD.findall(attribute_or_topic.lower()))
    )


@lru_cache(maxsize=1 << 14)
def stated_period(attribute: str) -> str | None:
    """The period that an attribute states or implies: "hour" for "hourly rate", "month" for "rent"."""
    periods = lexicon().periods
    words = _WORD.findall(attribute.lower())
    stated = next((periods[word] for word in words if word in periods), None)
    return stated or ("month" if words and not _RENT.isdisjoint(words) and words[-1] not in _ONE_OFF else None)


_ONE_OFF = frozenset({"deposit", "fee", "fees", "income", "revenue"})

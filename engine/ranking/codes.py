"""Finds the other ways in which an index parts a model's code or a compound: "f150" and "F-150", "tshirt"."""

import re
from collections import Counter

from numseek.engine.backends.filters import EVERYTHING, any_of
from numseek.engine.ranking.lookup import Lookup, holding, searched_text
from numseek.indexer.terms import terms

_RUN = re.compile(r"\d+|[^\W\d_]+")
_LONGEST, _MOST_RUNS = 24, 4
_DOCUMENTS_READ, _CHARACTERS_READ = 40, 20_000
_MOST_FORMS = 3


def is_code(written: str) -> bool:
    """Whether people part a word in several ways: it mixes letters and digits, or has a part such as "t-" or "-fi"."""
    runs = _RUN.findall(written)
    if any(map(str.isdecimal, runs)):
        return not all(map(str.isdecimal, runs))
    return len(runs) == 2 and min(map(len, runs)) <= 2


def forms_of(written: str, context: str, lookup: Lookup) -> list[str]:
    """The index's spellings of these letters and digits, commonest first. Each has terms of its own."""
    runs = _RUN.findall(written.lower())
    joined = "".join(runs)
    if joined.isdecimal() or len(joined) > _LONGEST or len(runs) > _MOST_RUNS:
        return []
    cuts = [len("".join(runs[:at])) for at in range(1, len(runs))] or range(1, len(joined))
    if len(runs) == 1:  # a small word leaves no term to find it by, though "t-shirt" is worth a try
        cuts = [cut for cut in cuts if terms(joined[cut:]) and (cut == 1 or terms(joined[:cut]))]
    partings = [joined, " ".join(runs), *(f"{joined[:cut]} {joined[cut:]}" for cut in cuts)]
    own = terms(written)
    others = [holding(parted) for parted in dict.fromkeys(partings) if terms(parted) != own]
    scope = any_of(*(other for other in others if other is not EVERYTHING))
    pattern = re.compile(rf"(?<![^\W_]){_loosely(runs)}(?![^\W_])", re.IGNORECASE)
    seen: Counter[str] = Counter()
    for document in lookup.documents(scope, f"{context} {' '.join(runs)} {joined}", _DOCUMENTS_READ):
        seen.update(pattern.findall(searched_text(document, _CHARACTERS_READ)))
    forms = {tuple(own): written} if lookup.has(written) else {}
    for form, _ in seen.most_common():
        forms.setdefault(tuple(terms(form)), form)
    return list(forms.values())[:_MOST_FORMS]


def _loosely(runs: list[str]) -> str:
    """A number is never parted, so "f150" is not "F1 50"."""
    if len(runs) == 1:
        return "[- ]?".join(runs[0])
    return "[-‐‑– ]?".join(runs)

"""Corporate Value: 999 values, each written in 54 ways."""

import itertools
import random
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

from numseek.corpora.numq.collection import Collection, Entry, Wording
from numseek.corpora.numq.generated import COUNTRIES, INDUSTRIES, generated_source, seeded_faker

_SCALES = (1, 1_000, 1_000_000)
_NUMERALS = {"plain": (0, ""), "k": (3, "k"), "M": (6, "M")}
_CURRENCIES = {"dollars": "{} dollars", "USD": "{} USD", "$": "${}"}
_DOCUMENTS = (
    "{name}, a company in {industry} from {country}, is valued at {amount}.",
    "{name} operates in {industry} in {country}. Its value is {amount}.",
    "{name} ({industry}, {country}) is a company worth {amount}.",
)
_TOPICS = {
    "none": "companies",
    "industry": "{industry} companies",
    "country": "companies in {country}",
    "both": "{industry} companies in {country}",
}
_QUERIES = ("valued at {}", "worth {}", "whose value is {}")


class Expression(NamedTuple):
    """A way to write an amount of dollars."""

    numeral: str
    commas: bool
    currency: str

    def write(self, value: float) -> str:
        """Such as "0.000123M dollars" or "$1,200k"."""
        shift, suffix = _NUMERALS[self.numeral]
        digits = format(Decimal(int(value)).scaleb(-shift).normalize(), ",f" if self.commas else "f")
        return _CURRENCIES[self.currency].format(digits + suffix)


_EXPRESSIONS = [Expression(*choice) for choice in itertools.product(_NUMERALS, (False, True), _CURRENCIES)]


def corporate_value(seed: int) -> list[Collection]:
    """Companies by their value, and in three queries of four also by industry, country or both."""
    fake, rng, entries = seeded_faker(seed), random.Random(seed), []
    for base, scale, expression in itertools.product(range(1, 1000), _SCALES, _EXPRESSIONS):
        facets = {"industry": rng.choice(INDUSTRIES), "country": rng.choice(COUNTRIES)}
        value = base * scale
        entry = Entry.from_template(
            rng.choice(_DOCUMENTS), fake.company(), value, amount=expression.write(value), **facets
        )
        entries.append(replace(entry, facets=facets))
    rng.shuffle(entries)
    source = generated_source("generated")
    return [Collection("corporate-value", "", source, entries, 270_000, _word, seed, range_group=_scale)]


def _scale(value: float) -> int:
    return max(scale for scale in _SCALES if scale <= value)


def _word(rng: random.Random, anchor: Entry) -> Wording:
    expression = rng.choice(_EXPRESSIONS)
    narrowed_by, pattern = rng.choice(list(_TOPICS.items()))
    topic = pattern.format(**anchor.facets)
    facets = {name: value for name, value in anchor.facets.items() if narrowed_by in (name, "both")}
    labels = {
        "scale": f"{_scale(anchor.value):,}",
        "numeral": expression.numeral,
        "commas": "commas" if expression.commas else "no commas",
        "currency": expression.currency,
        "expression": expression.write(1_200_000_000),
        "facets": narrowed_by,
    }
    return Wording(f"{topic} {rng.choice(_QUERIES)}", topic, expression.write, expression.write, facets, labels)

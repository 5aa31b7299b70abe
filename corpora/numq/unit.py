"""Unit: 27 corpora that differ in their unit, each with five documents for every value from 1 to 999."""

import random
from collections.abc import Sequence
from typing import NamedTuple

from numseek.corpora.numq.collection import Collection, Entry, Wording
from numseek.corpora.numq.generated import generated_source, seeded_faker


class _Measure(NamedTuple):
    units: Sequence[str]  # each with "(s)" where the plural differs, or "singular/plural"
    statements: Sequence[str]
    questions: Sequence[str]


_MEASURES = (
    _Measure(["dollar(s)"], ["costs {}", "is priced at {}"], ["that cost {}", "priced at {}"]),
    _Measure(["minute(s)", "hour(s)", "year(s)"], ["lasts {}", "lasts for {}"], ["that last {}", "lasting {}"]),
    _Measure(
        ["ton(s)", "kilogram(s)", "gram(s)", "pound(s)"],
        ["weighs {}", "has a weight of {}"],
        ["that weigh {}", "weighing {}"],
    ),
    _Measure(
        ["mile(s)", "kilometer(s)", "meter(s)", "centimeter(s)"],
        ["runs {}", "runs for {}"],
        ["that run {}", "that run for {}"],
    ),
    _Measure(
        ["square meter(s)", "square foot/square feet", "acre(s)", "hectare(s)"],
        ["covers {}", "has an area of {}"],
        ["that cover {}", "covering {}"],
    ),
    _Measure(["liter(s)", "gallon(s)", "cubic meter(s)"], ["holds {}", "can hold {}"], ["that hold {}", "holding {}"]),
    _Measure(
        ["degree(s) Celsius", "degree(s) Fahrenheit", "kelvin"],
        ["runs at {}", "is kept at {}"],
        ["that run at {}", "at a temperature of {}"],
    ),
    _Measure(
        ["mile(s) per hour", "meter(s) per second", "kilometer(s) per hour"],
        ["runs at {}", "moves at {}"],
        ["that run at {}", "with a speed of {}"],
    ),
    _Measure(["watt(s)", "kilowatt(s)"], ["runs on {}", "draws {}"], ["that run on {}", "that draw {}"]),
)
_VALUES = range(1, 1000)
_DOCUMENTS_PER_VALUE = 5


def unit(seed: int) -> list[Collection]:
    """One collection for each unit."""
    nouns = list(seeded_faker(seed).get_words_list(part_of_speech="noun"))
    return [_collection(measure, name, nouns, seed) for measure in _MEASURES for name in measure.units]


def _collection(measure: _Measure, name: str, nouns: Sequence[str], seed: int) -> Collection:
    singular, plural = name.split("/") if "/" in name else (name.replace("(s)", ""), name.replace("(s)", "s"))
    part = plural.lower().replace(" ", "-")

    def amount(value: float) -> str:
        return f"{value:g} {singular if value == 1 else plural}"

    def word(rng: random.Random, anchor: Entry) -> Wording:
        topic = rng.choice(("things", "items"))
        start = amount if rng.random() < 0.5 else "{:g}".format
        return Wording(f"{topic} {rng.choice(measure.questions)}", topic, amount, start, labels={"unit": part})

    rng = random.Random(f"{seed}/{part}")
    entries = [
        Entry("The ", noun, f" {rng.choice(measure.statements).format(amount(value))}.", value)
        for value in _VALUES
        for noun in rng.sample(nouns, _DOCUMENTS_PER_VALUE)
    ]
    # In order of value, a retriever's ties would break in favour of one condition.
    rng.shuffle(entries)
    return Collection("unit", part, generated_source("generated"), entries, len(entries), word, seed, bare_equal=True)

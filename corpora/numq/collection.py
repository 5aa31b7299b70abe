"""A corpus whose true values are known, and the seeded queries that are drawn from it."""

import random
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

from numseek.corpora.truth import Need, Truth

CONDITIONS = ("Equal", "Less", "More", "Around", "Between")
_OPERATORS = {
    "Equal": ("exactly {}",),
    "Less": ("less than {}", "less than {}", "under {}", "below {}"),
    "More": ("more than {}", "more than {}", "over {}", "above {}"),
    "Around": ("around {}", "about {}", "approximately {}"),
    "Between": ("between {} and {}", "between {} to {}"),
}
_DOUBLED_STOP = re.compile(r"(?<!\.)\.\.(?!\.)")  # a sentence that ends in "Inc."


@dataclass(frozen=True, slots=True)
class Entry:
    """A document, split around its name so that names can be shuffled."""

    before: str
    name: str
    after: str
    value: float
    facets: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def from_template(cls, template: str, name: str, value: float, **words: str) -> Self:
        """Fill a template that holds `{name}` once."""
        before, after = template.split("{name}")
        return cls(before.format(**words), name, _DOUBLED_STOP.sub(".", after.format(**words)), value)

    @property
    def text(self) -> str:
        """All that a retriever sees."""
        return self.before + self.name + self.after


@dataclass(frozen=True, slots=True)
class Wording:
    """How one query is put.

    Attributes:
        template: The query, with `{}` for its condition.
        topic: The query without its condition.
        amount: Writes a value with its unit.
        range_start: Writes the first value of a range, which may leave out the unit.
        facets: What the query asks for beside the value.
        labels: The groups that the query is reported under, such as its numeral style.
    """

    template: str
    topic: str
    amount: Callable[[float], str]
    range_start: Callable[[float], str]
    facets: Mapping[str, str] = field(default_factory=dict)
    labels: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Query:
    """A query with its condition, the same without, and what makes a document relevant to it."""

    id: str
    text: str
    topic: str
    labels: Mapping[str, str]
    need: Need


@dataclass(frozen=True)
class Collection:
    """One corpus of a dataset. Unit has 27, and the others one each.

    Attributes:
        dataset: The dataset's name.
        part: The unit of a Unit corpus, or empty.
        source: Where the records came from, for reports.
        entries: The documents.
        query_count: The size of the full query set.
        word: Chooses a query's wording, given the document that its value was drawn from.
        seed: Decides the queries, the shuffle and samples.
        bare_equal: Whether Equal goes without an operator word.
        range_group: Both ends of a range are drawn from values that this maps to one group.
    """

    dataset: str
    part: str
    source: str
    entries: Sequence[Entry]
    query_count: int
    word: Callable[[random.Random, Entry], Wording]
    seed: int
    bare_equal: bool = False
    range_group: Callable[[float], int] = lambda value: 0

    @cached_property
    def ids(self) -> list[str]:
        """The documents' ids."""
        return [f"d{position}" for position in range(len(self.entries))]

    @cached_property
    def texts(self) -> list[str]:
        """The documents' texts."""
        return [entry.text for entry in self.entries]

    @cached_property
    def truth(self) -> Truth:
        """What judgments follow from."""
        return Truth([entry.value for entry in self.entries], [entry.facets for entry in self.entries])

    def shuffled(self) -> Self:
        """The same corpus with its names permuted. Values, queries and judgments stay as they are."""
        names = [entry.name for entry in self.entries]
        self._random("names").shuffle(names)
        return replace(self, entries=[replace(e, name=name) for e, name in zip(self.entries, names, strict=True)])

    def sample(self, size: int | None) -> Self:
        """A corpus of at most `size` of these documents, whose queries are drawn from them alone."""
        if size is None or size >= len(self.entries):
            return self
        order = list(range(len(self.entries)))
        self._random("sample").shuffle(order)
        return replace(self, entries=[self.entries[position] for position in order[:size]])

    def queries(self, count: int | None = None) -> list[Query]:
        """The first `count` queries, or the full set. Conditions take turns, so any start of it is a fair sample."""
        groups: dict[int, list[float]] = {}
        for value in sorted({entry.value for entry in self.entries}):
            groups.setdefault(self.range_group(value), []).append(value)
        rng = self._random("queries")
        return [self._query(number, rng, groups) for number in range(self.query_count if count is None else count)]

    def _query(self, number: int, rng: random.Random, groups: Mapping[int, Sequence[float]]) -> Query:
        condition = CONDITIONS[number % len(CONDITIONS)]
        # Every query is relevant to the document that it is drawn from, so none is without an answer.
        anchor = rng.choice(self.entries)
        wording = self.word(rng, anchor)
        operator = "{}" if condition == "Equal" and self.bare_equal else rng.choice(_OPERATORS[condition])
        value = anchor.value
        if condition == "Between":
            values = groups[self.range_group(value)]
            other = next((v for v in rng.sample(values, min(2, len(values))) if v != value), value)
            start, end = sorted((value, other))
            need = Need(start, end, wording.facets)
            phrase = operator.format(wording.range_start(start), wording.amount(end))
        else:
            low, high = {
                "Equal": (value, value),
                "Less": (None, value),
                "More": (value, None),
                # Dividing last keeps a whole bound whole: 1.15 * 100 falls short of 115.
                "Around": (value * 85 / 100, value * 115 / 100),
            }[condition]
            need = Need(low, high, wording.facets)
            phrase = operator.format(wording.amount(value))
        labels = {"condition": condition, **wording.labels}
        return Query(f"q{number}", wording.template.format(phrase), wording.topic, labels, need)

    def _random(self, purpose: str) -> random.Random:
        return random.Random(f"{self.seed}/{self.dataset}/{self.part}/{purpose}")

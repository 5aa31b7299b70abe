"""Makes queries from what filers tagged, in the form that ../shared/tools/score_library.py reads."""

import random
import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any

from numseek.eval.linking.examples import DATA
from numseek.eval.linking.filings import Firm, Key, Tagged, When, in_words

Row = dict[str, Any]

_ORDINALS = "first", "second", "third", "fourth"
_MONTHS = "three", "six", "nine"
_QUESTIONS = (
    "What was {firm}'s {measure} {when}?",
    "How much {measure} did {firm} report {when}?",
    "What were the {measure} of {firm} {when}?",
    "{when}, how much was {measure} at {firm}?",
)
_CONDITIONS = (
    "{firm} {measure} {bound} {when}",
    "{firm}'s {measure} {when} {bound}",
    "{firm} with {measure} {bound} {when}",
)
_PARTS = (
    "{part} {measure}",
    "{part} {measure}",
    "{part} segment {measure}",
    "{measure} in {part}",
    "{measure} from {part}",
)
_LEGAL_FORM = re.compile(r"(?i),? (?:inc|corp(?:oration)?|co|plc|company|group)\b.*")
_MARGIN = 0.15


class Asker:
    """Words queries about some firms. `texts` has each one's filings, in lower case, and `others` lend their labels."""

    def __init__(
        self, firms: Mapping[str, Firm], texts: Mapping[str, str], others: Mapping[str, Firm], seed: int = 0
    ) -> None:
        self._firms, self._texts, self._others, self._random = firms, texts, others, random.Random(seed)
        self._meanings: dict[str, set[str]] = defaultdict(set)
        for firm in others.values():
            for concept, label in ((concept, label) for concept, labels in firm.labels.items() for label in labels):
                self._meanings[label].add(concept)
        listed = tomllib.loads((DATA / "measures.toml").read_text("utf-8"))
        self._wordings = {tuple(concepts.split()): wordings.split(", ") for concepts, wordings in listed.items()}

    def rows(self, each: int) -> Iterator[Row]:
        """For every firm, so many about its whole, and fewer about its parts, in others' words, and with no answer."""
        for key in self._firms:
            figures = dict(self._figures(key))
            parts = [one for one in figures if one[1] and one[1].lower().replace(" and ", " ") in self._texts[key]]
            for own, count in ([one for one in figures if not one[1]], each), (parts, each // 3):
                for concepts, part, when in self._sample(own, count):
                    measure = self._measure(concepts, part)
                    yield self._asking(key, measure, when, figures[concepts, part, when]) | {"part": bool(part)}
            yield from self._borrowed(key, each // 3)
            yield from self._absent(key, figures, each // 3)

    def screens(self, count: int) -> Iterator[Row]:
        """Conditions on all the firms, with a bound that lies well between two of them."""
        values: dict[tuple[tuple[str, ...], When], dict[str, Tagged]] = defaultdict(dict)
        for key in self._firms:
            for (concepts, part, when), figure in self._figures(key):
                if not part and when.quarter == 4 and when.quarters != 1:
                    values[concepts, when._replace(end=when.end.min)][key] = figure
        for concepts, when in self._sample([one for one in values if len(values[one]) > 3], count):
            own = values[concepts, when]
            sizes = sorted(figure.value for figure in own.values() if figure.value > 0)
            if gaps := [(low + high) / 2 for low, high in pairwise(sizes) if high > 1.3 * low]:
                bound, unit = self._random.choice(gaps), next(iter(own.values())).unit
                period = f"{'in' if when.quarters else 'at the end of'} fiscal {when.year}"
                query = f"firms with {self._measure(concepts, '')} over {_amount(bound, unit)} {period}"
                yield {
                    "kind": "screen",
                    "query": query,
                    "judged": list(own),
                    "firms": [key for key in own if own[key].value > bound],
                }

    def _figures(self, key: str) -> Iterator[tuple[tuple[tuple[str, ...], str, When], Tagged]]:
        """The listed measures that have one value, by the first of their concepts that is tagged."""
        by_concept: dict[str, list[Key]] = defaultdict(list)
        for one in self._firms[key].figures:
            by_concept[one.concept].append(one)
        for concepts in self._wordings:
            found = {(one.part, one.when): one for concept in reversed(concepts) for one in by_concept[concept]}
            for (part, when), one in found.items():
                if figure := _only(self._firms[key].figures[one]):
                    yield (concepts, part, when), figure

    def _borrowed(self, key: str, count: int) -> Iterator[Row]:
        """Any concept, in the words of another firm's row or else of its own name."""
        figures = self._firms[key].figures
        for one in self._sample([one for one in figures if not one.part and _only(figures[one])], 3 * count):
            lent = {label for other, firm in self._others.items() if other != key for label in firm.labels[one.concept]}
            labels = sorted(label for label in lent if len(self._meanings[label]) == 1)
            name = in_words(one.concept).lower()
            if count and (labels := labels or [name] * (name.count(" ") < 5)):
                count -= 1
                yield self._asking(key, self._random.choice(labels), one.when, min(figures[one])) | {"borrowed": True}

    def _absent(
        self, key: str, figures: Mapping[tuple[tuple[str, ...], str, When], Tagged], count: int
    ) -> Iterator[Row]:
        """Another year, another quarter, a measure that a part doesn't give, another firm's part, or another firm."""
        tagged = {(one.concept, one.part, one.when[:3]) for one in self._firms[key].figures}
        parts = sorted({part for _, part, _ in figures} - {""}) or ["Nordic"]
        foreign = [
            one.part
            for firm in self._others.values()
            for one in firm.figures
            if one.part.lower() not in self._texts[key]
        ]
        for concepts, _, when in self._sample([one for one in figures if not one[1]], count):
            part, name, why = "", "", self._random.choice(["year", "quarter", "own part", "foreign part", "firm"])
            if why == "year":
                years = self._random.choice([-7, -5, 3])
                when = when._replace(
                    year=when.year + years, end=when.end.replace(when.end.year + years, day=min(when.end.day, 28))
                )
            elif why == "quarter":
                when = When(when.year - 1, self._random.choice([1, 2, 3]), min(when.quarters, 1), when.end.min)
            elif why == "firm":
                name = self._random.choice(["Boeing", "Nestle", "Goldman Sachs", "Toyota"])
            else:
                part = self._random.choice(parts if why == "own part" else foreign)
            if name or not any((concept, part, when[:3]) in tagged for concept in concepts):
                yield {
                    "kind": "absent",
                    "query": self._question(name or self._name(key), self._measure(concepts, part), when),
                    "firm": key,
                    "why": why,
                }

    def _asking(self, key: str, measure: str, when: When, figure: Tagged) -> Row:
        row = {"firm": key, "value": abs(figure.value)}
        if figure.value < 0 or self._random.random() < 0.5:
            return {"kind": "question", "query": self._question(self._name(key), measure, when), **row}
        wording, way = self._random.choice(_CONDITIONS), self._random.choice([1, -1])
        parts = {"firm": self._name(key), "measure": measure, "when": self._when(when)}
        operator = self._random.choice(
            ["over", "above", "of more than"] if way > 0 else ["under", "below", "of less than"]
        )
        met, unmet = (
            wording.format(**parts, bound=f"{operator} {_amount(figure.value * (1 + side * _MARGIN), figure.unit)}")
            for side in (-way, way)
        )
        return {"kind": "pair", "met": met, "unmet": unmet, **row}

    def _question(self, firm: str, measure: str, when: When) -> str:
        query = self._random.choice(_QUESTIONS).format(firm=firm, measure=measure, when=self._when(when))
        return query[0].upper() + query[1:]

    def _name(self, key: str) -> str:
        name = _LEGAL_FORM.sub("", self._firms[key].name)
        return name.title().replace("’S", "’s") if name[2:].isupper() and len(name) > 3 else name

    def _measure(self, concepts: tuple[str, ...], part: str) -> str:
        measure = self._random.choice(self._wordings[concepts])
        return (
            self._random.choice(_PARTS).format(part=part, measure=measure.removeprefix("total ")) if part else measure
        )

    def _when(self, when: When) -> str:
        year, quarter, quarters, end = when
        day = f"{end:%B} {end.day}, {end.year}"
        if quarter == 4 and quarters != 1:
            named = [f"fiscal {year}", f"FY{year}", f"FY{year % 100}", f"fiscal year {year}", f"{year}"]
        else:
            named = [
                f"Q{quarter} FY{year % 100}",
                f"Q{quarter} {year}",
                f"the {_ORDINALS[quarter - 1]} quarter of fiscal {year}",
            ]
        if not quarters:
            choices = [f"at the end of {name}" for name in named] + [f"at year-end {year}"] * (quarter == 4)
            return self._random.choice(choices + [f"as of {day}"] * 2 * (end > end.min))
        if 1 < quarters < 4:
            named = [f"the first {_MONTHS[quarters - 1]} months of fiscal {year}", *[f"H1 {year}"] * (quarters == 2)]
        ended = f"for the {'year' if quarters == 4 else f'{_MONTHS[quarters - 1]} months'} ended {day}"
        return self._random.choice([f"in {name}" for name in named] + [ended] * (end > end.min))

    def _sample(self, choices: list[Any], count: int) -> list[Any]:
        return self._random.sample(choices, min(count, len(choices)))


def prose_rows() -> Iterator[Row]:
    """The queries of data/report_prose.tsv."""
    for line in (DATA / "report_prose.tsv").read_text("utf-8").splitlines()[1:]:
        firm, query, value = line.split("\t")
        row = {"kind": "absent", "why": "measure"} if value == "none" else {"kind": "question", "value": float(value)}
        yield row | {"query" if query.endswith("?") else "met": query, "firm": firm, "prose": True}


def _only(figures: set[Tagged]) -> Tagged | None:
    """The figure, if all that were tagged agree but for rounding."""
    exact = max(figures, key=lambda one: (len(f"{one.value:.10g}".strip("0")), one))
    return exact if all(abs(one.value / exact.value - 1) < 0.03 for one in figures) else None


def _amount(value: float, unit: str) -> str:
    scale, word = next(
        ((scale, word) for scale, word in ((1e9, " billion"), (1e6, " million")) if value >= scale), (1, "")
    )
    digits = f"{float(f'{value / scale:.3g}'):,g}{word}"
    return f"{digits}%" if unit == "percent" else digits if unit == "count" else f"${digits}"

"""What a search returns: hits that explain themselves."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any, Literal, TypedDict, overload

from numseek.engine.query.plan import Condition, Plan
from numseek.engine.query.wording import describe_amount
from numseek.engine.search.citations import context_of
from numseek.engine.search.figures import Figure, figure_of
from numseek.engine.search.surroundings import heading_at
from numseek.indexer.document import Document
from numseek.indexer.pages import page_at
from numseek.indexer.reading.quantity import DATE_KINDS, Quantity
from numseek.indexer.records.hidden import without_hidden
from numseek.indexer.records.values import name_key

Verdict = Literal["met", "boundary", "weak", "missed", "unstated"]
Lack = Literal["subject", "period", "measure"]


@dataclass(slots=True, kw_only=True)
class Match:
    """How a hit stands to one condition.

    Attributes:
        condition: The condition that was asked.
        verdict: Only "met" satisfies it.
        quantity: The quantity that decided, as the document wrote it. None if the verdict is "unstated".
        low: The quantity's lower end, converted to `unit`.
        high: Its upper end, converted likewise.
        unit: The condition's unit, or the one that was found for it.
        period: The period that was inferred for an amount that states none, such as "hour" for "pay: $25".
        why: The evidence that this quantity is the one meant, and what each part adds to its score. The best of a
            document's quantities decide, if they score at least 0.
    """

    condition: Condition
    verdict: Verdict
    quantity: Quantity | None = None
    low: float | None = None
    high: float | None = None
    unit: str | None = None
    period: str | None = None
    why: Mapping[str, float] = field(default_factory=dict)

    @property
    def item(self) -> str | None:
        """The item of a list that decided, such as "variants[1]"."""
        return self.quantity.item if self.quantity else None

    @property
    def derivation(self) -> str | None:
        """The sum, if the value follows from others: "$30 / 5 lb = $6 per lb"."""
        return self.quantity.derivation if self.quantity else None

    def to_dict(self) -> dict[str, Any]:
        """This match as JSON values."""
        return {
            "condition": self.condition.to_dict(),
            "verdict": self.verdict,
            "quantity": self.quantity and self.quantity.to_dict(),
            "low": self.low,
            "high": self.high,
            "unit": self.unit,
            "period": self.period,
            "item": self.item,
            "derivation": self.derivation,
            "why": dict(self.why),
        }

    def __str__(self) -> str:
        stated = f": {self.derivation or self.quantity.text}" if self.quantity else ""
        inferred = f" (per {self.period})" if self.period else ""
        return f"{self.condition} {self.verdict}{stated}{inferred}" + (f" in {self.item}" if self.item else "")


@dataclass(frozen=True, slots=True, kw_only=True)
class Difference:
    """How a hit of `similar` stands to the given document in a measure that both have.

    Attributes:
        measure: What is measured, such as "price".
        quantity: The hit's value, as it is written.
        reference: The given document's.
        change: The hit's value less the given document's, in the unit of `reference`. For dates, in years.
    """

    measure: str
    quantity: Quantity
    reference: Quantity
    change: float

    def to_dict(self) -> dict[str, Any]:
        """This difference as JSON values."""
        values = {"quantity": self.quantity.to_dict(), "reference": self.reference.to_dict()}
        return {"measure": self.measure, **values, "change": self.change}

    def __str__(self) -> str:
        size = round(abs(self.change), 2) if abs(self.change) >= 1 else float(f"{abs(self.change):.3g}")
        if self.reference.kind in DATE_KINDS:
            span = describe_amount(round(size, 1), "year") if size >= 1 else describe_amount(round(size * 365), "day")
            change = f"{span} {'later' if self.change > 0 else 'earlier'}"
        else:
            amount = describe_amount(size, None if self.reference.kind == "count" else self.reference.unit)
            amount = re.sub(r"\.\d\b", r"\g<0>0", amount) if self.reference.kind == "money" else amount
            change = f"{amount} {'more' if self.change > 0 else 'less'}"
        return f"{self.measure}: {self.quantity.text.strip()} ({change if self.change else 'the same'})"


class Range(TypedDict):
    """How many matches have a value from `low` up to, but not including, `high`. None is an open end."""

    low: float | str | None
    high: float | str | None
    unit: str | None
    count: int


class ExplainedOnDemand:
    """A search leaves these attributes of a hit unset, and each is worked out when it is first read.

    `_explanation` has an object with a method for each, and the hit's row in it.
    """

    __slots__ = ("_explanation",)
    _explanation: tuple[Any, ...]
    _ON_DEMAND = frozenset(
        {"fields", "passage", "passage_start", "missing", "subject", "matches", "sorted_by", "parts", "answer"}
    ) | {"period", "differences"}

    if not TYPE_CHECKING:  # a type checker would then accept any name

        def __getattr__(self, name: str) -> Any:
            if name not in self._ON_DEMAND:
                return object.__getattribute__(self, name)
            page, row = self._explanation
            setattr(self, name, value := getattr(page, name)(row))
            return value


@dataclass(slots=True, kw_only=True)
class Hit(ExplainedOnDemand):
    """One document in a ranking, or with `passages` one passage of it.

    Attributes:
        id: The document's id.
        score: Higher is better. Scores compare only within one query.
        text: The document's whole text, which quantities' offsets refer to.
        fields: Its other fields.
        passage: The part of the text that matched.
        passage_start: Where in the text that starts.
        on_topic: Whether the document accounts for every word of the topic. If it is also `satisfied`, it is a match.
        satisfied: Whether it meets the conditions.
        matches: One for each of the plan's conditions.
        sorted_by: The quantity that gave it its place, if the query asked for a sort.
        parts: The "dense", "lexical" and "numeric" scores that went into `score`, each from about 0 to 1.
        answer: The quantity that a question asks for, or None.
        missing: The query's words that it does not account for, and any excluded thing that it has.
        subject: Whose document it is, such as "NIKE, Inc.", or None.
        period: The period that it reports on, by its subject's calendar, such as "2024-Q2" or "2023-FY", or None.
        differences: For a hit of `similar`, how it differs from the given document.
    """

    id: str
    score: float
    text: str
    fields: Mapping[str, Any]
    passage: str
    passage_start: int
    on_topic: bool
    satisfied: bool
    matches: tuple[Match, ...]
    sorted_by: Quantity | None
    parts: Mapping[str, float]
    answer: Quantity | None = None
    missing: tuple[str, ...] = ()
    subject: str | None = None
    differences: tuple[Difference, ...] = ()
    period: str | None = None

    def figure(self, quantity: Quantity) -> Figure:
        """How to show `answer`, `sorted_by` or a match's quantity: with its scale, subject, label, period and page."""
        page = page_at(Document(self.id, self.text, without_hidden(self.fields)), quantity.start)
        return figure_of(quantity, self.subject, self.period, page)

    @property
    def page(self) -> int | None:
        """The page or slide to cite, from 1. None if the source has no pages."""
        return page_at(Document(self.id, self.text, without_hidden(self.fields)), self._cited)

    @property
    def heading(self) -> str | None:
        """The heading to cite. None if the source has none above the passage."""
        return heading_at(self.text, self._cited)

    @property
    def _cited(self) -> int:
        """Where in the text the passage's answer or deciding number is, or else its first word."""
        inside = range(self.passage_start, self.passage_start + len(self.passage))
        quantities = self.answer, *(match.quantity for match in self.matches), self.sorted_by
        starts = (each.start for each in quantities if each and each.field is None and each.start in inside)
        return next(starts, inside.stop - len(self.passage.lstrip()))

    def to_dict(self) -> dict[str, Any]:
        """This hit as JSON values, without its hidden fields. Each quantity has its `figure`."""

        def shown(quantity: Quantity | None) -> dict[str, Any] | None:
            return quantity.to_dict() | {"figure": self.figure(quantity).to_dict()} if quantity else None

        return {
            "id": self.id,
            "score": self.score,
            "text": self.text,
            "fields": dict(without_hidden(self.fields)),
            "passage": self.passage,
            "passage_start": self.passage_start,
            "on_topic": self.on_topic,
            "missing": list(self.missing),
            "subject": self.subject,
            "period": self.period,
            "satisfied": self.satisfied,
            "matches": [match.to_dict() | {"quantity": shown(match.quantity)} for match in self.matches],
            "sorted_by": shown(self.sorted_by),
            "parts": dict(self.parts),
            "answer": shown(self.answer),
            "page": self.page,
            "heading": self.heading,
            "differences": [difference.to_dict() for difference in self.differences],
        }

    def __getstate__(self) -> tuple[None, dict[str, Any]]:
        return None, {each.name: getattr(self, each.name) for each in fields(self)}  # so that a copy is plain data

    def __repr__(self) -> str:
        passage = self.passage if len(self.passage) <= 70 else f"{self.passage[:69]}…"
        remarks = [match.verdict for match in self.matches] + ([] if self.on_topic else ["off topic"])
        return f"<Hit {self.id!r}{' ' if remarks else ''}{', '.join(remarks)}: {passage!r}>"


@dataclass(frozen=True, kw_only=True)
class Results(Sequence[Hit]):
    """A sequence of hits, best first.

    Attributes:
        plan: What was understood, with notes on anything that could not be done as asked.
        total: How many documents match. With `on_topic=False` it counts all that meet the conditions, with `passages`
            it counts passages, and with `group_by` groups.
        strategies: How each segment was scored, exactly or approximately, and how many passages passed.
        facets: For each field that was asked for, how many of those have each value, most common first.
        ranges: For each field or measure that was asked for, how many of those lie in each bucket, lowest first.
        declined: If reports were asked a question and none answers it, which of its "subject", "period" and "measure"
            they lack. The plan's last note says so in words.
    """

    hits: tuple[Hit, ...]
    plan: Plan
    total: int
    strategies: tuple[str, ...] = ()
    facets: Mapping[str, Mapping[Any, int]] = field(default_factory=dict)
    ranges: Mapping[str, list[Range]] = field(default_factory=dict)
    declined: Lack | None = None

    @overload
    def __getitem__(self, position: int) -> Hit: ...

    @overload
    def __getitem__(self, position: slice) -> list[Hit]: ...

    def __getitem__(self, position: int | slice) -> Hit | list[Hit]:
        return list(self.hits[position]) if isinstance(position, slice) else self.hits[position]

    def __len__(self) -> int:
        return len(self.hits)

    def __iter__(self) -> Iterator[Hit]:
        return iter(self.hits)

    def to_context(self, max_chars: int = 4000) -> str:
        """Short, numbered and cited evidence for a language model's prompt, of at most `max_chars` characters."""
        return context_of(self.hits, self.plan, max_chars)

    def to_dict(self, fields: Iterable[str] | None = None) -> dict[str, Any]:
        """These results as JSON values, as `numseek search --json` prints them.

        With `fields`, a hit has only those of its fields, and its "text" and "passage" only if they are named too.
        """
        hits = [hit.to_dict() for hit in self.hits]
        if fields is not None:
            wanted = set(map(name_key, [fields] if isinstance(fields, str) else fields))
            for hit in hits:
                hit["fields"] = {name: value for name, value in hit["fields"].items() if name_key(name) in wanted}
                for name in (name for name in ("text", "passage") if name_key(name) not in wanted):
                    del hit[name]
        return {
            "plan": self.plan.to_dict(),
            "total": self.total,
            "declined": self.declined,
            "strategies": list(self.strategies),
            "hits": hits,
            "facets": {
                name: {value if isinstance(value, str) else json.dumps(value): count for value, count in counts.items()}
                for name, counts in self.facets.items()
            },
            "ranges": dict(self.ranges),
        }

    def __repr__(self) -> str:
        lines = [f"<Results for {self.plan}: {len(self)} shown, {self.total} matching>"]
        return "\n".join(lines + [f"  {hit!r}" for hit in self.hits[:10]] + ["  …"] * (len(self) > 10))

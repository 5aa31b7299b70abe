"""What a query asks for: a topic, numeric conditions and a sort order."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from numbers import Real
from typing import Any, Literal, Self, get_args

from numseek.engine.query.wording import describe_attribute, describe_interval
from numseek.indexer.errors import NumseekError
from numseek.indexer.limits import MAX_CONDITIONS, MAX_QUERY_CHARACTERS
from numseek.indexer.settings import DEFAULT_SETTINGS

MAX_EXCLUDED = 32

Op = Literal["equal", "less", "more", "around", "between"]
OPS: tuple[Op, ...] = get_args(Op)


@dataclass(frozen=True, slots=True, init=False)
class Condition:
    """An interval that a document's quantity should lie in.

    Only `op` and its bounds are needed: ``Condition(op="less", high=2, unit="kilogram")``.

    Attributes:
        op: "equal", "less", "more", "around" or "between".
        low: The lower end, in `unit`. None for "less".
        high: The upper end. None for "more".
        unit: A Pint expression, a currency code, a singular count noun, a rate of these, or None.
        attribute: The words that say what is measured, or None if any quantity of the kind may decide.
        target: The stated number, which is None for "between". Given alone, it sets the ends.
        low_inclusive: Whether `low` itself is inside. By default it is, except for "more".
        high_inclusive: Whether `high` itself is inside. By default it is, except for "less".
        start: Where the condition's words start in the query.
        end: Where they end. Both are 0 for a condition that was not parsed.
        group: Conditions with the same number are alternatives. None is a group of its own.
    """

    op: Op
    low: float | None
    high: float | None
    unit: str | None
    attribute: str | None
    target: float | None
    low_inclusive: bool
    high_inclusive: bool
    start: int
    end: int
    group: int | None

    def __init__(
        self,
        *,
        op: Op,
        low: float | None = None,
        high: float | None = None,
        unit: str | None = None,
        attribute: str | None = None,
        target: float | None = None,
        low_inclusive: bool | None = None,
        high_inclusive: bool | None = None,
        start: int = 0,
        end: int = 0,
        group: int | None = None,
    ) -> None:
        if op not in OPS:
            raise NumseekError(f"a condition's op must be one of {', '.join(OPS)}, not {_shown(op)}")
        low, high, target = _interval(op, _number("low", low), _number("high", high), _number("target", target))
        if _whole("start", start) > _whole("end", end):
            raise NumseekError(f"a condition's start ({start}) lies after its end ({end})")
        _assign(
            self,
            op=op,
            low=low,
            high=high,
            unit=_phrase("unit", unit),
            attribute=_phrase("attribute", attribute),
            target=target,
            low_inclusive=_flag("low_inclusive", low_inclusive, default=op != "more") and low is not None,
            high_inclusive=_flag("high_inclusive", high_inclusive, default=op != "less") and high is not None,
            start=start,
            end=end,
            group=None if group is None else _whole("group", group),
        )

    def __str__(self) -> str:
        interval = describe_interval(self)
        return f"{describe_attribute(self)} {interval}" if self.attribute else interval

    def __repr__(self) -> str:
        return _short_repr(self, Condition(op=self.op, low=self.low, high=self.high), ("op", "low", "high"))

    def to_dict(self) -> dict[str, Any]:
        """This condition as JSON values."""
        return {item.name: getattr(self, item.name) for item in fields(self)}

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> Self:
        """The inverse of `to_dict`. Missing keys take their defaults."""
        return cls(**_arguments(cls, values, required="op"))


@dataclass(frozen=True, slots=True, kw_only=True)
class Sort:
    """An order for the hits that are on the topic and meet the conditions.

    Attributes:
        attribute: The words that say what to sort by, such as "price".
        descending: Whether the largest value comes first.
        unit: The unit of the values to sort by, if it is known.
        kind: Their kind, if the wording tells, such as "money" for "cheapest".
    """

    attribute: str
    descending: bool = False
    unit: str | None = None
    kind: str | None = None

    def __post_init__(self) -> None:
        if _phrase("attribute", self.attribute) is None:
            raise NumseekError("a sort needs an attribute, such as 'price'")
        descending = _flag("descending", self.descending, default=False)
        _assign(self, descending=descending, unit=_phrase("unit", self.unit), kind=_phrase("kind", self.kind))

    def __str__(self) -> str:
        return f"{self.attribute}, {'highest' if self.descending else 'lowest'} first"

    def __repr__(self) -> str:
        return _short_repr(self, Sort(attribute=self.attribute), ("attribute", "descending"))

    def to_dict(self) -> dict[str, Any]:
        """This order as JSON values."""
        return {item.name: getattr(self, item.name) for item in fields(self)}

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> Self:
        """The inverse of `to_dict`. Missing keys take their defaults."""
        return cls(**_arguments(cls, values, required="attribute"))


@dataclass(frozen=True, slots=True, init=False)
class Plan:
    """A query as the engine understands it. `Index.search` takes one in place of a string.

    Attributes:
        topic: What is searched as text: the query without the words of its conditions and sort.
        conditions: Every group of them must hold, and one condition is enough for its group.
        sort: The order that the query asks for, or None for relevance.
        query: The text that was parsed.
        notes: Sentences about anything that could not be done as asked, or was taken to mean something else.
        excluded: Words or phrases that take a document off the topic, unless it denies them itself.
        leaning: The order that a word such as "cheap" hints at. It applies where the documents have that measure.
    """

    topic: str
    conditions: tuple[Condition, ...]
    sort: Sort | None
    query: str
    notes: tuple[str, ...]
    excluded: tuple[str, ...]
    leaning: Sort | None

    def __init__(
        self,
        *,
        topic: str = "",
        conditions: Iterable[Condition] = (),
        sort: Sort | None = None,
        query: str = "",
        notes: Iterable[str] = (),
        excluded: Iterable[str] = (),
        leaning: Sort | None = None,
    ) -> None:
        conditions = _items("conditions", conditions, Condition)
        if len(conditions) > MAX_CONDITIONS:
            raise NumseekError(f"a query can have at most {MAX_CONDITIONS} conditions; this has {len(conditions)}")
        for name, order in ("sort", sort), ("leaning", leaning):
            if order is not None and not isinstance(order, Sort):
                raise NumseekError(f"{name} must be a Sort or None, not {_shown(order)}")
        if excluded := _items("excluded", excluded, str):
            excluded = tuple(filter(None, (_phrase("excluded", phrase) for phrase in excluded)))
        if len(excluded) > MAX_EXCLUDED:
            raise NumseekError(f"a query can exclude at most {MAX_EXCLUDED} things; this has {len(excluded)}")
        topic, query, notes = _text("topic", topic), _text("query", query), _items("notes", notes, str)
        _assign(self, topic=topic, conditions=conditions, sort=sort, query=query, notes=notes)
        _assign(self, excluded=excluded, leaning=leaning)

    @property
    def groups(self) -> tuple[tuple[int, ...], ...]:
        """The positions of the conditions in each group of alternatives."""
        groups: dict[int, list[int]] = {}
        for position, condition in enumerate(self.conditions):
            groups.setdefault(-1 - position if condition.group is None else condition.group, []).append(position)
        return tuple(tuple(positions) for positions in groups.values())

    def __str__(self) -> str:
        parts = [f'"{self.topic}"' if self.topic else "anything"]
        parts += [f'not "{phrase}"' for phrase in self.excluded]
        parts += [" or ".join(str(self.conditions[position]) for position in group) for group in self.groups]
        if self.sort:
            parts.append(f"by {self.sort}")
        elif self.leaning:
            parts.append(f"leaning to a {'high' if self.leaning.descending else 'low'} {self.leaning.attribute}")
        return "; ".join(parts)

    def __repr__(self) -> str:
        return _short_repr(self, Plan(), ("topic",))

    def to_dict(self) -> dict[str, Any]:
        """This plan as JSON values. "excluded" and "leaning" are there only if the plan has them."""
        return {
            "topic": self.topic,
            "conditions": [condition.to_dict() for condition in self.conditions],
            "sort": self.sort.to_dict() if self.sort else None,
            "query": self.query,
            "notes": list(self.notes),
            **({"excluded": list(self.excluded)} if self.excluded else {}),
            **({"leaning": self.leaning.to_dict()} if self.leaning else {}),
        }

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> Self:
        """The inverse of `to_dict`. Missing keys take their defaults."""
        arguments = _arguments(cls, values)
        conditions = _items("conditions", arguments.get("conditions", ()), object)
        arguments["conditions"] = [Condition.from_dict(condition) for condition in conditions]
        for name in "sort", "leaning":
            if arguments.get(name) is not None:
                arguments[name] = Sort.from_dict(arguments[name])
        return cls(**arguments)


def noting(plan: Plan, note: str) -> Plan:
    """A plan with a note, unless it has it already."""
    return plan if note in plan.notes else replace(plan, notes=(*plan.notes, note))


def around(target: float, share: float) -> tuple[float, float]:
    """The ends of the interval that reaches `share` of `target` to each side."""
    # Rounding drops binary noise, so that 115 is inside "around 100".
    low, high = sorted(float(f"{target * factor:.15g}") for factor in (1 - share, 1 + share))
    return min(low, target), max(high, target)


def _interval(
    op: Op, low: float | None, high: float | None, target: float | None
) -> tuple[float | None, float | None, float | None]:
    """Check the ends against the operator, and work out whichever of them and the target are missing."""
    if op == "less":
        high = target if high is None else high
        if high is None or low is not None:
            raise NumseekError("a 'less' condition needs high, and no low")
        return None, high, high
    if op == "more":
        low = target if low is None else low
        if low is None or high is not None:
            raise NumseekError("a 'more' condition needs low, and no high")
        return low, None, low
    if op == "equal":
        value = next((number for number in (low, high, target) if number is not None), None)
        if value is None or high not in (None, value):
            raise NumseekError("an 'equal' condition needs one value, as target or as both low and high")
        return value, value, value
    if op == "around" and low is None and high is None and target is not None:
        low, high = (_number("target", end) for end in around(target, DEFAULT_SETTINGS.around))
    if low is None or high is None:
        raise NumseekError(f"{op!r} needs both low and high{', or only a target' if op == 'around' else ''}")
    if low > high:
        raise NumseekError(f"a condition's low ({low:g}) is above its high ({high:g})")
    if op == "between":
        return low, high, None
    if target is not None and not low <= target <= high:
        raise NumseekError(f"a condition's target ({target:g}) lies outside {low:g} to {high:g}")
    return low, high, low / 2 + high / 2 if target is None else target


def _assign(frozen: object, **values: object) -> None:
    assign = object.__setattr__
    for name, value in values.items():
        assign(frozen, name, value)


def _shown(value: object) -> str:
    """A short form of a wrong value, which may be of any size."""
    if isinstance(value, str):
        return repr(value[:40])
    return repr(value) if isinstance(value, float | bool | None) else f"this {type(value).__name__}"


def _number(name: str, value: object) -> float | None:
    if value is None:
        return None
    if isinstance(value, float) or (isinstance(value, Real) and not isinstance(value, bool)):
        try:
            if math.isfinite(value):
                return float(value)
        except OverflowError:
            pass
    raise NumseekError(f"{name} must be a finite number, not {_shown(value)}")


def _whole(name: str, value: object) -> int:
    if type(value) is not int or not 0 <= value < 2**31:
        raise NumseekError(f"{name} must be a whole number from 0 to {2**31 - 1}, not {_shown(value)}")
    return value


def _flag(name: str, value: object, *, default: bool) -> bool:
    if value is not None and not isinstance(value, bool):
        raise NumseekError(f"{name} must be true or false, not {_shown(value)}")
    return default if value is None else value


def _text(name: str, value: object) -> str:
    if not isinstance(value, str):
        raise NumseekError(f"{name} must be a string, not {_shown(value)}")
    if len(value) > MAX_QUERY_CHARACTERS:
        raise NumseekError(f"{name} has {len(value):,} characters; the limit is {MAX_QUERY_CHARACTERS:,}")
    return value


def _phrase(name: str, value: object) -> str | None:
    return None if value is None else _text(name, value).strip() or None


def _items(name: str, values: Any, kind: type) -> tuple[Any, ...]:
    is_plain = type(values) in (list, tuple)  # abstract types are slow to check
    if not is_plain and (not isinstance(values, Iterable) or isinstance(values, str | bytes | Mapping)):
        raise NumseekError(f"{name} must be a list, not {_shown(values)}")
    items = tuple(values)
    for item in items:
        if not isinstance(item, kind):
            raise NumseekError(f"each of {name} must be a {kind.__name__}, not {_shown(item)}")
    return items


def _arguments(cls: type[Condition | Sort | Plan], values: object, required: str | None = None) -> dict[str, Any]:
    name, known = cls.__name__.lower(), [item.name for item in fields(cls) if item.compare]
    if not isinstance(values, Mapping):
        raise NumseekError(f"a {name} must be an object with the keys {', '.join(known)}, not {_shown(values)}")
    if unknown := [key for key in values if key not in known]:
        raise NumseekError(f"a {name} has no key {_shown(unknown[0])}; its keys are {', '.join(known)}")
    if required and required not in values:
        raise NumseekError(f"a {name} needs the key {required!r}")
    return dict(values)


def _short_repr(value: Condition | Sort | Plan, default: object, always: tuple[str, ...]) -> str:
    """A constructor call without the arguments that would come out the same by default."""
    pairs = [(item.name, getattr(value, item.name)) for item in fields(value) if item.compare]
    shown = [
        f"{name}={item!r}"
        for name, item in pairs
        if item is not None and (name in always or item != getattr(default, name))
    ]
    return f"{type(value).__name__}({', '.join(shown)})"

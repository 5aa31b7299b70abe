"""Turns frameworks' metadata filters into `where`. A filter that `where` cannot express is refused, never loosened."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from numseek.engine.search.where import Where
from numseek.indexer.errors import NumseekError

_LIMITS = ("gt", "gte", "lt", "lte")


class FieldTest(NamedTuple):
    """One thing that a field must do. `operator` is "in" or "not" for a list of values, or the name of a limit."""

    field: str
    operator: str
    value: Any


def comparison(field: str, operator: str, value: Any) -> list[FieldTest]:
    """The tests for an operator, by the name that most frameworks and vector stores give it."""
    if operator in _LIMITS:
        return [FieldTest(field, operator, value)]
    if operator in ("eq", "ne", "contains"):
        values = [value]
    elif operator not in ("in", "nin", "not", "any", "all"):
        raise NumseekError(f"the filter on {field!r} has the operator {operator!r}, which numseek cannot apply")
    elif isinstance(value, list | tuple | set | frozenset):
        values = list(value)
    else:
        raise NumseekError(f"the filter on {field!r} needs a list of values for {operator!r}")
    if any(item is None or isinstance(item, list | tuple | Mapping) for item in values):
        raise NumseekError(f"the filter on {field!r} can compare it only with strings, numbers, booleans and dates")
    if operator == "all":
        return [FieldTest(field, "in", [item]) for item in values]
    return [FieldTest(field, "not" if operator in ("ne", "nin", "not") else "in", values)]


def either(alternatives: Sequence[list[FieldTest]]) -> list[FieldTest]:
    """The tests for "or", where each alternative is some tests that must all hold."""
    if len(alternatives) == 1:
        return alternatives[0]
    tests = [alternative[0] for alternative in alternatives if len(alternative) == 1]
    if not tests or len(tests) < len(alternatives) or any(test[:2] != (tests[0].field, "in") for test in tests):
        raise NumseekError('numseek can apply a filter\'s "or" only between values of one field')
    return [FieldTest(tests[0].field, "in", [value for test in tests for value in test.value])]


def opposite(tests: list[FieldTest]) -> list[FieldTest]:
    """The tests for "not". A limit has no opposite limit, since a document may lack the field."""
    if len(tests) != 1 or tests[0].operator in _LIMITS:
        raise NumseekError('numseek can apply a filter\'s "not" only to values of one field')
    return [tests[0]._replace(operator="not" if tests[0].operator == "in" else "in")]


def narrowed(wheres: Sequence[Where | None], tests: Iterable[FieldTest]) -> Where | None:
    """A `where` that requires all of several, and the tests too."""
    if not all(isinstance(where, Mapping | None) and all(map(_is_name, where or ())) for where in wheres):
        raise NumseekError('where must map field names to values, as in {"brand": ["Aero", "Bolt"]}')
    wanted = [entry for where in wheres for entry in (where or {}).items()]
    wanted += [(field, value if operator == "in" else {operator: value}) for field, operator, value in tests]
    combined: dict[str, Any] = {}
    spaces = Counter[str]()
    for field, value in wanted:
        # Spacing in a name does not count, so this gives one field several entries, which must all hold.
        while (name := field + " " * spaces[field]) in combined:
            spaces[field] += 1
        combined[name] = value
    return combined or None


def _is_name(name: object) -> bool:
    return isinstance(name, str)


def dict_tests(wanted: object) -> list[FieldTest]:
    """The tests for a filter as LangChain's vector stores take it: {"tenant": "a", "year": {"$gte": 2020}}."""
    if not isinstance(wanted, Mapping) or not all(isinstance(name, str) for name in wanted):
        raise NumseekError(f'a filter maps field names to values, as in {{"tenant": "acme"}}; got {wanted!r:.60}')
    return [test for name, value in wanted.items() for test in _entry_tests(name, value)]


def _entry_tests(name: str, value: object) -> list[FieldTest]:
    match name, value:
        case "$and", [*parts]:
            return [test for part in parts for test in dict_tests(part)]
        case "$or", [*parts]:
            return either([dict_tests(part) for part in parts])
        case "$not", part:
            return opposite(dict_tests(part))
        case _ if name.startswith("$"):
            raise NumseekError(f"numseek cannot apply a filter's {name!r}; it knows $and and $or of a list, and $not")
        case _, Mapping() as operators if operators:
            return [
                test
                for operator, operand in operators.items()
                for test in comparison(name, str(operator).removeprefix("$"), operand)
            ]
    return comparison(name, "in" if isinstance(value, list | tuple | set | frozenset) else "eq", value)

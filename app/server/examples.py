"""Makes example queries that suit an index, from what its documents state most often."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from itertools import cycle, islice
from statistics import median_low
from typing import Any, NamedTuple

from numseek.engine.index import Index
from numseek.engine.query.plan import Condition, Op, Plan
from numseek.engine.query.vocabulary import ANY_MEASURE
from numseek.engine.search.results import Hit, Results
from numseek.indexer.extraction import extract
from numseek.indexer.reading.dates.period import describe_time
from numseek.indexer.records.columns import field_quantities
from numseek.indexer.records.hidden import without_hidden
from numseek.indexer.records.names import Role, listed, name_words, role_of
from numseek.indexer.settings import Settings
from numseek.server.amounts import amount, in_words
from numseek.server.phrasing import condition_words

_DOCUMENTS = 60
_EXAMPLES = 6
_OPS: tuple[Op, ...] = ("less", "more", "around")
_LONGEST_CATEGORY = 30
_LARGEST_SIZE = 1000
_LINES = "revenue", "net income", "operating income", "total assets", "cost of sales", "long-term debt"


class _Measure(NamedTuple):
    attribute: str | None
    unit: str | None
    kind: str


def example_queries(index: Index) -> list[str]:
    """Each has been tried: it is read as meant, and some but not all on its topic meet it, by that measure."""
    hits = index.search(Plan(), _DOCUMENTS)
    reports = [hit for hit in hits if hit.subject and hit.period]
    if 2 * len(reports) > len(hits):
        return list(islice(_of_reports(reports, index), _EXAMPLES))
    stated = _stated(hits, index.settings)
    commonest = sorted(stated, key=lambda measure: -sum(map(len, stated[measure].values())))[: 3 * _EXAMPLES]
    commonest.sort(key=lambda measure: not _is_telling(measure))
    queries: dict[str | None, str] = {}
    used: Counter[str] = Counter()
    for measure, op in zip(commonest, cycle(_OPS)):
        name, by_topic = measure.attribute or measure.unit, stated[measure]
        topic = max(by_topic, key=lambda topic: len(by_topic[topic]) / (1 + 2 * used[topic]))
        if len(queries) == _EXAMPLES or name in queries or not (condition := _condition(measure, op, by_topic[topic])):
            continue
        if query := next((each for each in _wordings(topic, condition) if _works(each, topic, measure, index)), None):
            queries[name] = query
            used[topic] += 1
    return list(queries.values())


def _of_reports(reports: list[Hit], index: Index) -> Iterator[str]:
    """Questions that are answered, each of another subject and line. Every second one is turned into a condition."""
    lines = cycle(_LINES)
    for at, report in enumerate(list({each.subject: each for each in reports}.values())[: 2 * _EXAMPLES]):
        for line in islice(lines, len(_LINES)):
            when = describe_time(report.period or "")
            question = f"What was the {line} of {report.subject} in {when}?"
            answer = next((hit.answer for hit in index.search(question, 1)), None)
            if answer and answer.low:
                limit = in_words(amount(float(f"{0.9 * answer.low:.1g}"), answer.unit))
                query = f"{report.subject} {line} over {limit} in {when}"
                yield query if at % 2 and index.search(query, 1).total else question
                break


def _stated(hits: Results, settings: Settings) -> dict[_Measure, dict[str, list[float]]]:
    """The values of each measure in a sample of the documents, by their category."""
    stated: dict[_Measure, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for hit in hits:
        shown = without_hidden(hit.fields)
        quantities = *extract(hit.passage, settings), *field_quantities(shown, settings, text=hit.text)
        for quantity in quantities:
            is_plain = quantity.low is not None and quantity.status is None and abs(quantity.low) < 1e15
            if is_plain and quantity.low and (quantity.attribute or quantity.unit):
                stated[_Measure(quantity.attribute, quantity.unit, quantity.kind)][_category(shown)].append(
                    quantity.low
                )
    return stated


def _is_telling(measure: _Measure) -> bool:
    """Whether it reads well in a query: "weight" does, and "weighs" or a bare number of millimetres doesn't."""
    if measure.attribute is None:
        return measure.kind == "money"
    return measure.attribute == "year" or ANY_MEASURE.has_noun(measure.attribute.split()[-1])


def _category(fields: Mapping[str, Any]) -> str:
    """What kind of thing a record is, or "" if no field says."""
    values = (
        value.lower()
        for name, value in fields.items()
        if _names_kind(name) and isinstance(value, str) and len(value) <= _LONGEST_CATEGORY
    )
    return next((value for value in values if value.replace(" ", "").isalpha()), "")


def _names_kind(name: str) -> bool:
    """As "type" and "product category" do, and "fuel type" doesn't."""
    return role_of(name) is Role.CATEGORY and listed("things").issuperset(name_words(name)[:-1])


def _condition(measure: _Measure, op: Op, values: list[float]) -> Condition | None:
    """A limit at the middle value, which is rounded unless things come in that size. None if all values are alike."""
    if len(set(values)) < min(len(values), 2):
        return None
    target = median_low(values)
    if measure.attribute == "year":
        op, target = "more", int(target)
    elif target >= _LARGEST_SIZE or values.count(target) == 1 or not float(target).is_integer():
        target = float(f"{target:.2g}")
    else:
        op = "more" if op == "around" else op
    if len(values) > 1 and target in (min(values), max(values)):  # or every document would meet it
        op = "less" if target == min(values) else "more"
    inclusive = target in values or measure.attribute == "year"
    return Condition(
        op=op,
        target=target,
        unit=measure.unit,
        attribute=measure.attribute,
        low_inclusive=inclusive or op == "around",
        high_inclusive=inclusive or op == "around",
    )


def _wordings(topic: str, condition: Condition) -> Iterator[str]:
    """With nothing before it, a word such as "ssd" may be read as the topic, and not as what is measured."""
    words = condition_words(condition)
    if not topic or condition.attribute in (None, "year"):
        yield f"{topic} {words}".strip()
    yield f"{topic or 'anything'} with {words}"


def _works(query: str, topic: str, measure: _Measure, index: Index) -> bool:
    plan = index.parse(query)
    if plan.topic != topic or [condition.attribute for condition in plan.conditions] != [measure.attribute]:
        return False
    results = index.search(plan, 3, strict=True)
    deciding = {match.quantity.attribute for hit in results for match in hit.matches if match.quantity}
    is_by_measure = measure.attribute is None or measure.attribute in deciding
    return is_by_measure and 0 < results.total < max(index._overview(plan).stating, 2)

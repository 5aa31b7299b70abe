"""Scores binding and agreement together on the labelled cases in data/."""

import re
from pathlib import Path
from typing import NamedTuple

from numseek import Condition, Plan, extract, rerank

DATA = Path(__file__).parent / "data"
CASE = re.compile(r"(?P<attribute>[^#@>!]*)(?:#(?P<noun>\w+))? ?(?:@(?P<topic>\w+))? ?(?P<sign>[>!]) (?P<numbers>.+)")


class Case(NamedTuple):
    text: str
    attribute: str
    noun: str | None
    topic: str
    decides: bool
    numbers: list[str]


def read_cases(name):
    for line in (DATA / f"attributes_{name}.txt").read_text("utf-8").splitlines():
        if not line.startswith("#"):
            text, *cases = line.split(" | ")
            for case in map(CASE.fullmatch, cases):
                attribute, numbers = case["attribute"].strip(), case["numbers"].split(", ")
                yield Case(text, attribute, case["noun"], case["topic"] or "", case["sign"] == ">", numbers)


def is_right(case):
    """Whether exactly the right quantities decide. A number that isn't read at all counts as wrong."""
    quantities = extract(case.text)
    marked = set()
    for number in case.numbers:
        at = re.search(rf"(?<![\w.]){re.escape(number)}(?!\d)", case.text).start() + (number[0] in "$£€")
        marked.add(next((q for q in quantities if q.start <= at < q.end), None))
    if None in marked:
        return False
    first = min(marked, key=lambda quantity: quantity.start)
    deciding = {q for q in quantities if q.kind == first.kind and decides(case, q)}
    return deciding == marked if case.decides else deciding.isdisjoint(marked)


def decides(case, quantity):
    """Whether asking for the quantity's own value, as the case's attribute, is met by it."""
    unit = case.noun if quantity.kind == "count" else quantity.unit
    value = quantity.high if quantity.low is None else quantity.low
    plan = Plan(topic=case.topic, conditions=[Condition(op="equal", target=value, unit=unit, attribute=case.attribute)])
    (match,) = rerank(plan, [case.text])[0].matches
    return match.verdict == "met" and match.quantity == quantity


def score(name):
    outcomes = [is_right(case) for case in read_cases(name)]
    return sum(outcomes), len(outcomes)

"""Scores binding and agreement together on the labelled cases in data/."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from numseek import extract
from numseek.engine.linking.agreement import Role, Vocabulary
from numseek.indexer.label import Label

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


def roles_by_agreement(labels, kind, case):
    vocabulary = Vocabulary(labels, np.ones(len(labels), np.int64))
    return vocabulary.agreement(kind, case.noun, case.attribute, case.topic).roles.tolist()


def is_right(case, roles_of=roles_by_agreement):
    """Whether exactly the right quantities decide. A number that isn't read at all counts as wrong."""
    quantities = extract(case.text)
    marked = set()
    for number in case.numbers:
        at = re.search(rf"(?<![\w.]){re.escape(number)}(?!\d)", case.text).start() + (number[0] in "$£€")
        marked.add(next((place for place, q in enumerate(quantities) if q.start <= at < q.end), None))
    if None in marked:
        return False
    labels = [Label(q.kind, q.unit or "", q.attribute or "") for q in quantities]
    roles = roles_of(labels, quantities[min(marked)].kind, case)
    deciding = {place for place, role in enumerate(roles) if role == max(*roles, Role.UNLABELLED)}
    return deciding == marked if case.decides else deciding.isdisjoint(marked)


def score(name, roles_of=roles_by_agreement):
    outcomes = [is_right(case, roles_of) for case in read_cases(name)]
    return sum(outcomes), len(outcomes)

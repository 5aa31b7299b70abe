"""How neighbouring clauses relate: whether they are alternatives, and what they share."""

from numseek.engine.query.measures import measures_of
from numseek.engine.query.vocabulary import query_class
from numseek.engine.query.words import Clause, Words

_CONNECTORS = query_class("pair_links") | {","}
_IS_UPPER = {"less": True, "at_most": True, "more": False, "at_least": False}
# Further apart than this, two numbers are not ends of one scale: "at least 16GB and under 1000".
_WIDEST_RATIO = 20


def are_alternatives(words: Words, left: Clause, right: Clause) -> bool:
    """Whether "or" joins two neighbouring clauses, and not other words between them."""
    between = words.lower[left.last : right.first]
    if "or" not in between:
        return False
    after_or = range(right.first - between[::-1].index("or"), right.first)
    return ("or" in between[:2] and not words.is_content(left.last)) or not any(map(words.is_content, after_or))


def share(words: Words, left: Clause, right: Clause) -> bool:
    """Let a pair such as "over 2 but under 4 kg" or "8 or 16GB of RAM" share its unit and attribute.

    Returns whether they are such a pair.
    """
    between = words.lower[left.last : min(right.first, left.last + 4)]
    if len(between) > 3 or not _CONNECTORS.issuperset(between):
        return False
    in_list = between == [","] and not (left.sense or right.sense) and words[right.last] == "or"
    listed = in_list or "or" in between
    if not listed and {_is_upper(left), _is_upper(right)} != {True, False}:
        return False
    if left.is_bare != right.is_bare:
        bare, full = (left, right) if left.is_bare else (right, left)
        in_order = (left.number >= right.number) == _is_upper(left)
        if not (listed or in_order) or not _can_lend_unit(words, full, bare):
            return False
        bare.value.unit, bare.value.kind = full.value.unit, full.value.kind
    if left.value.kind != right.value.kind or (left.value.kind == "count" and left.value.unit != right.value.unit):
        return False
    if not right.attribute and not right.value.attribute:
        right.attribute = left.attribute
    elif not left.attribute and (listed or right.last > right.at + 1 or words[left.last - 1][0] in "<>≤≥"):
        left.attribute = right.attribute
    return True


def share_operator(words: Words, left: Clause, right: Clause) -> None:
    """Carry an operator over "and": "at least 3 beds and 2 baths", "under 2 kg and $300".

    People cap what a thing costs them and want more of the rest, so "under $900 and 16GB RAM" carries nothing over.
    """
    is_upper = _is_upper(left)
    leads = left.first < left.at and right.first == right.at and words.lower[left.last : right.at] == ["and"]
    if is_upper is None or not leads or right.sense or right.is_range or right.is_date:
        return
    is_cost = right.value.kind in query_class("cost_kinds") and not right.attribute
    is_alike = left.value.kind == right.value.kind
    if left.operator and not left.operator.adjective and (is_cost == is_upper or is_alike):
        right.sense, right.negated = left.sense, left.negated


def _is_upper(clause: Clause) -> bool | None:
    """Whether a clause is a ceiling or a floor. None if it is neither."""
    is_upper = _IS_UPPER.get(clause.sense or "")
    return None if is_upper is None else is_upper != clause.negated


def _can_lend_unit(words: Words, full: Clause, bare: Clause) -> bool:
    small, large = sorted((abs(bare.number), abs(full.number)))
    if full.is_date or large > _WIDEST_RATIO * max(small, 1):
        return False
    if not bare.attribute:
        # "iphone 15 or $500 cash"
        return bool(bare.sense) or bare.first == bare.floor or not words.is_content(bare.first - 1)
    if full.attribute:
        return bare.attribute == full.attribute
    measures = measures_of(full.value.kind)
    return measures.has(bare.head) or bare.head in measures.verbs

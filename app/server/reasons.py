"""Says in words why a number was taken: where it stands, its scale, whose and when it is, and what it beat."""

import re
from collections.abc import Mapping
from typing import Any

from numseek.engine.search.excerpts import sentences
from numseek.engine.search.results import Hit
from numseek.engine.search.rivals import Contest, Rival
from numseek.indexer.reading.quantity import Quantity
from numseek.indexer.reading.text.shapes import is_value, names_scale
from numseek.server.amounts import scale_of, stated
from numseek.server.fields import cut, item_name
from numseek.server.layout import Layout

_LONGEST = 160
_FARTHEST_NOTE = 3000  # characters before a figure's table
_LEAST_WEIGHT = 0.05
_ASIDE = re.compile(r"\([^()]*\)")
_ADDING = re.compile(r"\badds (?:a \w+|words)$")
_STEM = re.compile(r'"\w+"')
_VERBS = frozenset({"is", "has", "adds", "states", "stands", "counts", "words"})
_HAD = re.compile(r"^no |^a unit|^a name|\b(?:words?|synonyms?)\b")


def reasons(hit: Hit, layout: Layout, quantity: Quantity, contest: Contest) -> dict[str, Any]:
    """The words, and the weights that lie behind them."""
    weights, rival = contest
    lines = {
        **_place(layout, quantity),
        "Item": item_name(hit.fields, quantity.item),
        "Scale": _scale(layout, quantity),
        "Subject": hit.subject or quantity.entity,
        "Period": hit.figure(quantity).period,
        "Status": quantity.status,
    }
    words = [(name, cut(text, _LONGEST)) for name, text in lines.items() if text] or [("Named", "by no word near it")]
    return {
        "quantity": stated(quantity),
        "words": words + ([("Passed over", _passed_over(hit, layout, rival, weights))] if rival else []),
        "weights": [(name, weight) for name, weight in weights.items() if abs(weight) >= _LEAST_WEIGHT],
    }


def _place(layout: Layout, quantity: Quantity) -> dict[str, str | None]:
    if quantity.field is not None:
        return {"Field": quantity.field}
    if not (found := layout.cell_at(layout.span((quantity.start, quantity.end)))):
        return {"Named": quantity.event or quantity.attribute}
    _, row, column = found
    names = [cell.text for cell in row.cells[:column] if not is_value(cell.text) and any(map(str.isalpha, cell.text))]
    names = names or [cell.text for cell in row.cells[: min(column, 1)]]
    return {
        "Row": " › ".join(dict.fromkeys(filter(None, [row.section.rstrip(":"), *names]))),
        "Column": row.columns[column],
    }


def _scale(layout: Layout, quantity: Quantity) -> str | None:
    """With the nearest note above the figure that names this scale."""
    if not (scale := scale_of(quantity)):
        return None
    at = layout.place(quantity.start)
    table = layout.table_at(at)
    spans = sentences(layout.text, max((table.start if table else at) - _FARTHEST_NOTE, 0), at)
    parts = (part.strip() for start, end in spans for part in layout.text[start:end].split("  "))
    notes = [part for part in parts if scale in part.lower() and names_scale(part)] if quantity.field is None else []
    if not notes:
        return f"{scale}s"
    asides = (aside for aside in _ASIDE.findall(notes[-1]) if scale in aside.lower())
    return f"{scale}s, by “{next(asides, notes[-1])}”"


def _passed_over(hit: Hit, layout: Layout, rival: Rival, weights: Mapping[str, float]) -> str:
    """The runner-up, and the evidence on which it lost most."""
    quantity, place = rival.quantity, _place(layout, rival.quantity)
    when = None if "Column" in place else hit.figure(quantity).period
    label = cut(", ".join(filter(None, [*place.values(), when])), _LONGEST)
    named = f"{stated(quantity)} ({label})" if label else stated(quantity)
    gaps = {name: weights.get(name, 0.0) - rival.weights.get(name, 0.0) for name in (*weights, *rival.weights)}
    name = max(gaps, key=gaps.__getitem__, default="")
    if gaps.get(name, 0.0) < _LEAST_WEIGHT:
        return f"{named}, which fits about as well."
    is_fault = rival.weights.get(name, 0.0) < 0
    return f"{named}. {_clause(name, 'It' if is_fault else 'The one taken')}"


def _clause(feature: str, subject: str) -> str:
    """A feature's name as a sentence. The names start with a verb, or say what a number is or has."""
    feature = _STEM.sub("a word", feature).rpartition(": ")[2]  # a question's form may lead
    feature += " that the query lacks" * bool(_ADDING.search(feature))
    first, _, rest = feature.partition(" ")
    if first in ("its", "label"):
        return f"{'Its' if subject == 'It' else f'{subject} wins, as its'} {rest if first == 'its' else feature}."
    if first == "lacks":
        return f"{subject} {feature} that the query has."
    if first in _VERBS:
        return f"{subject} {feature}."
    return f"{subject} {'has' if _HAD.search(feature) else 'is'} {feature}."

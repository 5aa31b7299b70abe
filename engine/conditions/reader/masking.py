"""Words a condition for the reader without its value, so that the reader cannot choose the number that would pass."""

from numseek.engine.query.plan import Condition, Plan
from numseek.indexer.reading.quantities.reading import Reading
from numseek.indexer.reading.quantities.scanner import scan
from numseek.indexer.reading.quantities.units import resolve
from numseek.indexer.settings import Settings

MASK = "[MASK]"


def masked(plan: Plan, condition: Condition, settings: Settings) -> str:
    """The query without its other conditions, and with only the kind of this one's value.

    "Drone under $900 that flies at over 60 km/h" gives "Drone under [MASK] money that flies at" for its first.
    """
    query, blank = plan.query, _blank(condition, settings)
    inside = [
        mention
        for mention in scan(Reading(query, settings, query=True))
        if condition.start < mention.end and mention.start < condition.end
    ]
    stated = {condition.low, condition.high, condition.target} - {None}
    values = [mention for mention in inside if stated & {mention.low, mention.high}] or inside
    if not values:  # a plan made by hand, or a bound that is only implied
        return " ".join(filter(None, (plan.topic, condition.attribute, "of", blank)))

    letters = list(query)
    for other in plan.conditions:
        if other.attribute != "year":
            letters[other.start : other.end] = " " * len(letters[other.start : other.end])
    letters[condition.start : condition.end] = query[condition.start : condition.end]
    before, after = "".join(letters[: values[0].start]), "".join(letters[values[-1].end :])
    # The measure's words may be only implied, or have gone with the value or with another condition.
    lost = [word for word in (condition.attribute or "").split() if word not in f"{before} {blank} {after}".lower()]
    return " ".join([*before.split(), blank, *lost, *after.split()])


def _blank(condition: Condition, settings: Settings) -> str:
    """The unit would hint at the number too, but a count's noun and a rate's denominator say what is measured."""
    unit = resolve(condition.unit, settings)
    noun = (unit.numerator or unit.name or "") if unit.kind == "count" else unit.kind.partition(" / ")[0]
    return " ".join(filter(None, (MASK, noun, unit.per and f"per {unit.per}")))

"""The rules that tell a forecast from a result."""

from numseek.indexer.reading.dates.whens import REPORTED
from numseek.indexer.reading.facts.statements import HEDGES
from numseek.indexer.reading.facts.status_cues import REACH, Phrases, Place, Rule, status_cues

PROPERTIES = status_cues("properties")
_VERBS, _LABELS = Phrases("forecasting"), Phrases("forecasts")
_TAGS, _FORECASTERS, _OUTDOING = map(status_cues, ("forecast after", "forecasters", "outdoing"))
_NOT_FORECASTING, _FUTURE_CHANGES, _ASIDES = map(status_cues, ("not forecasting", "future changes", "asides"))
_MODALS = frozenset(("will", "could"))
_LONGEST_FORECAST = 40  # tokens


def _after_verb(place: Place) -> bool:
    """As in "expects sales of $5m and a margin of 8%"."""
    lower = place.reading.lower
    start = place.near().start if place.is_baseline else max(place.clause_start, place.value.first - _LONGEST_FORECAST)
    for at in range(start, place.value.first):
        if lower[at] not in _VERBS.first_words or not (size := _VERBS.at(lower, at)) or lower[at + size] in PROPERTIES:
            continue
        is_noun = _LABELS.at(lower, at) and not _OUTDOING.isdisjoint(lower[max(at - 4, start) : at])
        is_tag = lower[at + size] in (",", ")", "and") or (lower[at + size] == "by" and not place.statement.phrases)
        is_disowned = lower[at - 1 - (lower[at - 1] == "-")] in _NOT_FORECASTING
        if not (is_noun or is_tag or is_disowned) and _ASIDES.isdisjoint(place.since(at)):
            return True
    return False


def _foreseen(place: Place) -> bool:
    """As in "sees sales of $5m", but not "sees sales rise 5%"."""
    said = place.since(place.clause_start)
    is_level = place.governor in ("of", "at", "between") and not place.is_baseline
    return is_level and "sees" in said and not REPORTED.isdisjoint(said)


def _after_label(place: Place) -> bool:
    """As in "raised its sales guidance to $5m" and "beat estimates of $4m", but not "beat estimates at $5m"."""
    lower = place.reading.lower
    for at in place.near(2 * REACH):
        if not (size := _LABELS.at(lower, at)) or lower[at + size] in PROPERTIES:
            continue
        link = lower[at + size - 1] if lower[at + size - 1] in ("of", "for") else lower[at + size]
        if place.reading.raw[at] == "Target" and link not in (":", "of", "price"):
            continue  # the retailer
        if link == ":" or (link in ("of", "for") and "," not in place.since(at)):
            return True
        is_outdone = not _OUTDOING.isdisjoint(lower[max(at - 5, place.clause_start) : at])
        if not is_outdone and {",", "with", "after", "as"}.isdisjoint(place.since(at)):
            return True
    return False


def _before_tag(place: Place) -> bool:
    """As in "against $4m expected" and "the $4m that analysts forecast"."""
    lower, value = place.reading.lower, place.value
    at = value.after + (lower[value.after] in ("that", "("))
    if lower[at] in _FORECASTERS:
        return lower[value.first - 1] in HEDGES and not _VERBS.first_words.isdisjoint(lower[at : at + REACH])
    return lower[at] in _TAGS and lower[at + 1] not in PROPERTIES


def _future(place: Place) -> bool:
    """As in "will reach $5bn" and "will be 8% next year", but not "will fit a 15 inch laptop"."""
    lower = place.reading.lower
    is_dated = any(phrase.shift >= 0 and not phrase.period.month for phrase in place.statement.phrases)
    for at in range(place.clause_start, place.value.first) if not place.is_baseline else ():
        if place.reading.raw[at] in _MODALS and lower[at - 1] not in ("you", "i"):
            is_trend = not _FUTURE_CHANGES.isdisjoint(lower[at + 1 : at + 3])
            is_amount = place.value.kind in ("money", "percent", "count")
            if (is_dated or (is_trend and is_amount)) if lower[at] == "will" else (is_dated and is_trend):
                return True
    return False


FORECAST_RULES = (
    Rule("forecast verb", "forecast", _VERBS.first_words, _after_verb),
    Rule("foreseen", "forecast", frozenset(("sees",)), _foreseen),
    Rule("forecast label", "forecast", _LABELS.first_words, _after_label),
    Rule("forecast tag", "forecast", _TAGS | _FORECASTERS, _before_tag),
    Rule("future", "forecast", _MODALS, _future),
)

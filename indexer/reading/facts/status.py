"""Tells former, forecast, denied and threshold values from plain statements."""

from functools import lru_cache
from itertools import zip_longest

from numseek.indexer.reading.caches import word_cache
from numseek.indexer.reading.facts.forecasts import FORECAST_RULES, PROPERTIES
from numseek.indexer.reading.facts.statements import HEDGES, Statement, restates, word_before
from numseek.indexer.reading.facts.status_cues import AFTER_LABEL, REACH, Phrases, Place, Rule, status_cues
from numseek.indexer.reading.lexicon import lexicon
from numseek.indexer.reading.patterns import deferred
from numseek.indexer.reading.quantities.reading import Reading
from numseek.indexer.reading.quantity import Status

_WORD = deferred(r"[^\W_]+")
_FORMER, _FORMER_BEFORE = Phrases("former"), Phrases("former", "former before")
_FORMER_PRICE, _USUAL_PRICE = Phrases("former before a price"), Phrases("usual")
_THRESHOLDS = Phrases("thresholds")
_NEGATIONS, _DENYING, _CLAIMING, _DOUBTING = map(status_cues, ("negations", "denying", "claiming", "doubting"))
_STATING, _CORRECTING = map(status_cues, ("stating", "correcting"))
_DENIED_THROUGH = status_cues("denied through") | HEDGES | _CLAIMING
_BUYING, _OFFERS, _CONDITIONS, _CROSSING = map(status_cues, ("buying", "offers", "conditions", "crossing"))
_NAMED: dict[Status, Phrases] = {
    "threshold": Phrases("thresholds", "threshold asked"),
    "former": Phrases("former", "former asked"),
    "forecast": Phrases("forecasts", "forecast asked"),
    "denied": Phrases("denied asked"),
}


def statuses_asked(text: str) -> frozenset[Status]:
    """The statuses that a query's words ask for, as "original price" and "guidance" do."""
    words = _WORD.findall(text.lower())
    return frozenset(status for status, phrases in _NAMED.items() if phrases.among(words))


@word_cache(4096)
def status_of_label(words: str) -> Status | None:
    """The status of the values under a field's or column's name, such as "compare at price"."""
    split = _WORD.findall(words.lower())
    if split == ["was"]:
        return "former"
    if not PROPERTIES.isdisjoint(split) or ("original" in split and "price" not in split):
        return None  # "expected life", "original gravity"
    return next((status for status, phrases in _NAMED.items() if status != "denied" and phrases.among(split)), None)


def read_status(reading: Reading, statement: Statement) -> None:
    """Sets the status of a statement's values, as far as it doesn't depend on their times."""
    values, rules = statement.values, _cued(_CUES.intersection(reading.lower[statement.first : statement.after]))
    if not (rules or statement.baselines or reading.plain.tables):
        return
    previous = None
    for value, following in zip_longest(values, values[1:]):
        name, status = _status(Place(reading, statement, value, previous, following), rules)
        if status:
            value.status = status
            value.later_rules += (name,)
        previous = value


@lru_cache(maxsize=1024)
def _cued(cues: frozenset[str]) -> list[Rule]:
    return [rule for rule in _RULES if not rule.cues.isdisjoint(cues)]


def _status(place: Place, rules: list[Rule]) -> tuple[str, Status | None]:
    """The name of the first rule that fits, and its status."""
    if headers := place.value.headers:
        return "status of header", status_of_label(headers.column) or status_of_label(headers.row)
    if place.previous and place.previous.status and restates(place.reading, place.value, place.previous):
        return "restated", place.previous.status
    if place.statement.baselines.get(place.value.first) == "from":
        return "changed from", "former"
    for rule in rules:
        if rule.applies(place):
            return rule.name, rule.status
    return "", None


def _former_label(place: Place) -> bool:
    is_former_price = place.is_price and place.is_labelled(_FORMER_PRICE)
    return is_former_price or place.is_labelled(_FORMER_BEFORE) or place.is_tagged(_FORMER)


def _usual_price(place: Place) -> bool:
    """As in "normally $300, on sale for $199". With no other price beside it, the usual one is the price."""
    is_undercut = any(other and other.kind == place.value.kind for other in (place.previous, place.following))
    return place.is_price and is_undercut and place.is_labelled(_USUAL_PRICE)


def _was_now(place: Place) -> bool:
    """As in "was $40, now $30" and "$30 (was $40)", but not "the price was $40"."""
    lower, value, following = place.reading.lower, place.value, place.following
    at = word_before(place.reading, value.first - (lower[value.first - 1] == ":"), place.floor)
    if at < place.floor or lower[at] not in ("was", "were"):
        return False
    follows_like = bool(place.previous and place.previous.kind == value.kind) and lower[place.floor : at] in ([], [","])
    if at == place.statement.first or lower[at - 1] in ("(", "-", "|", "/", ":") or follows_like:
        is_difference = at == place.floor and follows_like and place.reading.raw[value.after].islower()
        return lower[at] == "was" and (follows_like or place.is_price) and not is_difference
    if not following:
        ahead = lower[value.after : value.after + REACH]
        return ahead[1] == "now" and any(word[:1].isdecimal() for word in ahead)
    between = lower[value.after : following.first]
    leads_on = "now" in between and AFTER_LABEL.issuperset(between[between.index("now") + 1 :])
    return leads_on and following.kind == value.kind


def _threshold_label(place: Place) -> bool:
    return place.is_labelled(_THRESHOLDS) or place.is_tagged(_THRESHOLDS)


def _qualifying_sum(place: Place) -> bool:
    """As in "free shipping on orders over $50" and "spend $100 to get"."""
    lower, value = place.reading.lower, place.value
    words = set(lower[place.statement.first : place.statement.after])
    near, ahead = place.since(place.near(4).start), lower[value.after : value.after + 2]
    is_offer = not _OFFERS.isdisjoint(words) or len(_BUYING & words) > 1
    if value.kind != "money" or not is_offer or ahead[0] == "off" or "," in near:
        return False
    is_open = value.high is None or not _CROSSING.isdisjoint(near)
    if is_open and not _BUYING.isdisjoint(near + ahead):
        return True
    is_invitation = near[-1:] == ["spend"] and lower[value.first - 2] not in ("to", "will", "would")
    return is_invitation or (ahead[0] in ("order", "purchase") and "with" in near)


def _conditional(place: Place) -> bool:
    """As in "shuts off if it exceeds 80 °C", but not "when it fell below $40"."""
    if place.governor in _CROSSING:
        for word in reversed(place.since(place.near(2 * REACH).start)):
            if word in _CONDITIONS:
                return True
            if word == "," or _is_past(word):
                break
    return False


def _is_past(word: str) -> bool:
    is_regular = word.endswith("ed") and not word.endswith("eed")
    return is_regular or word in ("was", "were", "had") or word in lexicon().irregular_verbs


def _negated(place: Place) -> bool:
    """As in "not 5000 mAh" and "never reached 60 mph". "Not more than 5" is a bound."""
    lower, value = place.reading.lower, place.value
    at = next((at for at in reversed(place.near()) if lower[at] not in _DENIED_THROUGH), None)
    if at is None or lower[at] not in _NEGATIONS or (lower[at] == "t" and lower[at - 1] != "'"):
        return False
    is_delayed = "until" in lower[value.after : value.after + 3]
    return not is_delayed and {"only", "just"}.isdisjoint(place.since(at))


def _denial(place: Place) -> bool:
    """As in "denied reports of 500 layoffs", but not "was denied a $5,000 loan"."""
    lower = place.reading.lower
    return any(
        lower[at] in _DENYING and lower[at - 1] not in ("was", "were", "the", "a") and "," not in place.since(at)
        for at in place.near(3 * REACH)
    )


def _doubted_claim(place: Place) -> bool:
    """As in "advertised as 10 hours but lasts 6" and "6 hours, short of the claimed 10"."""
    lower, value, statement = place.reading.lower, place.value, place.statement
    near = place.since(place.near().start)
    claiming = _CLAIMING if _CORRECTING.isdisjoint(lower[value.after : statement.after]) else _CLAIMING | _STATING
    if (claiming.isdisjoint(near) or "," in near[-3:]) and lower[value.after] not in _CLAIMING:
        return False
    is_rivalled = any(other.kind == value.kind or not other.unit for other in statement.values if other is not value)
    return is_rivalled and not _DOUBTING.isdisjoint(lower[statement.first : statement.after])


_RULES = (
    Rule("former label", "former", _FORMER_BEFORE.last_words | _FORMER_PRICE.last_words, _former_label),
    Rule("usual price", "former", _USUAL_PRICE.first_words, _usual_price),
    Rule("was and now", "former", frozenset(("was", "were")), _was_now),
    Rule("threshold label", "threshold", _THRESHOLDS.first_words, _threshold_label),
    Rule("qualifying sum", "threshold", _BUYING, _qualifying_sum),
    Rule("conditional", "threshold", _CONDITIONS, _conditional),
    Rule("negated", "denied", _NEGATIONS, _negated),
    Rule("denial", "denied", _DENYING, _denial),
    Rule("doubted claim", "denied", _CLAIMING | _CORRECTING, _doubted_claim),
    *FORECAST_RULES,
)
_CUES = frozenset(cue for rule in _RULES for cue in rule.cues)

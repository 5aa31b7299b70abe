"""Tells former, forecast, denied and threshold values from plain statements."""

import re
from collections.abc import Callable, Sequence

from numseek.indexer.reading import wordlists
from numseek.indexer.reading.facts.statements import HEDGES, Statement, restates, word_before
from numseek.indexer.reading.quantities.reading import Reading
from numseek.indexer.reading.quantity import Mention, Status

_WORD = re.compile(r"[^\W_]+")
_REACH = 6  # tokens between a label and its value


class _Phrases:
    """The phrases under some sections of status.txt."""

    def __init__(self, *sections: str) -> None:
        entries = {entry for section in sections for entry in wordlists.words("status.txt", section)}
        self._phrases = {tuple(entry.split("_")) for entry in entries}
        self._lengths = sorted({len(phrase) for phrase in self._phrases}, reverse=True)
        self.first_words = frozenset(phrase[0] for phrase in self._phrases)

    def at(self, words: Sequence[str], start: int) -> int:
        """The length of the phrase that starts at a word, or 0."""
        if words[start] not in self.first_words:
            return 0
        return next((size for size in self._lengths if tuple(words[start : start + size]) in self._phrases), 0)

    def before(self, words: Sequence[str], end: int) -> bool:
        """Whether a phrase ends just before a position."""
        return any(tuple(words[end - size : end]) in self._phrases for size in self._lengths if size <= end)

    def among(self, words: Sequence[str]) -> bool:
        return any(self.at(words, start) for start in range(len(words)))


def _words(section: str) -> frozenset[str]:
    return wordlists.words("status.txt", section)


_FORMER, _FORMER_BEFORE = _Phrases("former"), _Phrases("former", "former before")
_FORMER_PRICE = _Phrases("former before a price")
_FORECASTING, _FORECASTS, _THRESHOLDS = _Phrases("forecasting"), _Phrases("forecasts"), _Phrases("thresholds")
_AFTER_LABEL = _words("after a label") | HEDGES
_CONTRASTS, _FORECAST_AFTER, _OUTDOING = map(_words, ("contrasts", "forecast after", "outdoing"))
_NOT_FORECASTING, _PROPERTIES, _FUTURE_CHANGES = map(_words, ("not forecasting", "properties", "future changes"))
_NEGATIONS, _DENYING, _CLAIMING, _DOUBTING = map(_words, ("negations", "denying", "claiming", "doubting"))
_DENIED_THROUGH = _words("denied through") | HEDGES
_BUYING, _OFFERS, _CONDITIONS, _CROSSING = map(_words, ("buying", "offers", "conditions", "crossing"))
_NAMED: dict[Status, _Phrases] = {
    "threshold": _Phrases("thresholds", "threshold asked"),
    "former": _Phrases("former", "former asked"),
    "forecast": _Phrases("forecasts", "forecast asked"),
    "denied": _Phrases("denied asked"),
}


def statuses_asked(text: str) -> frozenset[Status]:
    """The statuses that a query's words ask for, as "original price" and "guidance" do."""
    words = _WORD.findall(text.lower())
    return frozenset(status for status, phrases in _NAMED.items() if phrases.among(words))


def status_of_label(words: str) -> Status | None:
    """The status of the values under a field's or column's name, such as "compare at price"."""
    split = _WORD.findall(words.lower())
    if split == ["was"]:
        return "former"
    if not _PROPERTIES.isdisjoint(split) or ("original" in split and "price" not in split):
        return None  # "expected life", "original gravity"
    return next((status for status, phrases in _NAMED.items() if status != "denied" and phrases.among(split)), None)


def read_status(reading: Reading, statement: Statement) -> None:
    """Sets the status of a statement's values, as far as it doesn't depend on their times."""
    words = set(reading.lower[statement.first : statement.after])
    rules = [(name, status, rule) for name, status, cues, rule in _RULES if not cues.isdisjoint(words)]
    previous = None
    for value in statement.values:
        found: tuple[str, Status | None] | None = None
        if value.headers:
            found = "status of header", status_of_label(value.headers.column) or status_of_label(value.headers.row)
        elif previous and restates(reading, value, previous):
            found = "restated", previous.status
        elif statement.baselines.get(value.first) == "from":
            found = "changed from", "former"
        elif rules:
            floor = previous.after if previous else statement.first
            found = next(
                ((name, status) for name, status, rule in rules if rule(reading, statement, value, floor)), None
            )
        if found and found[1]:
            value.status = found[1]
            value.later_rules += (found[0],)
        previous = value


def _is_labelled(reading: Reading, value: Mention, floor: int, labels: _Phrases) -> bool:
    """Whether one of these labels leads to the value: "list price: $40"."""
    for end in range(value.first, max(value.first - _REACH, floor), -1):
        if labels.before(reading.lower, end):
            return True
        if reading.lower[end - 1] not in _AFTER_LABEL:
            break
    return False


def _is_tagged(reading: Reading, statement: Statement, value: Mention, labels: _Phrases) -> bool:
    """Whether one of these labels follows the value, and leads to no other: "$40 MSRP"."""
    at = value.after + (reading.lower[value.after] == "(")
    if not (size := labels.at(reading.lower, at)):
        return False
    following = next((other for other in statement.values if other.first > value.first), None)
    return not following or not _AFTER_LABEL.issuperset(reading.lower[at + size : following.first])


def _former_label(reading: Reading, statement: Statement, value: Mention, floor: int) -> bool:
    if value.kind.startswith("money") and _is_labelled(reading, value, floor, _FORMER_PRICE):
        is_habit = reading.lower[value.first - 1] not in ("reg", "orig", ".", ":", "list")
        return not is_habit or sum(other.kind == value.kind for other in statement.values) > 1
    return _is_labelled(reading, value, floor, _FORMER_BEFORE) or _is_tagged(reading, statement, value, _FORMER)


def _was_now(reading: Reading, statement: Statement, value: Mention, floor: int) -> bool:
    """As in "was $40, now $30" and "$30 (was $40)", but not "the price was $40"."""
    lower = reading.lower
    at = word_before(reading, value.first - (lower[value.first - 1] == ":"), floor)
    if at < floor or lower[at] not in ("was", "were"):
        return False
    follows_price = any(other.after == floor and other.kind == value.kind for other in statement.values)
    is_elliptic = (
        at == statement.first or lower[at - 1] in "(-|/:" or (follows_price and lower[floor:at] in ([], [","]))
    )
    if is_elliptic:
        return lower[at] == "was" and (follows_price or value.kind.startswith("money"))
    ahead = lower[value.after : value.after + _REACH]
    return "now" in ahead and any(word[:1].isdecimal() for word in lower[value.after : value.after + 2 * _REACH])


def _clause_start(reading: Reading, statement: Statement, value: Mention) -> int:
    places = range(value.first - 1, statement.first - 1, -1)
    return next((at + 1 for at in places if reading.lower[at] in _CONTRASTS), statement.first)


def _forecast_verb(reading: Reading, statement: Statement, value: Mention, floor: int) -> bool:
    """As in "expects sales of $5m and a margin of 8%"."""
    lower = reading.lower
    start = (
        max(floor, value.first - _REACH)
        if value.first in statement.baselines
        else _clause_start(reading, statement, value)
    )
    for at in range(start, value.first):
        if (size := _FORECASTING.at(lower, at)) and lower[at + size] not in _PROPERTIES:
            before = lower[at - 1 - (lower[at - 1] == "-")]
            is_noun = bool(_FORECASTS.at(lower, at)) and not _OUTDOING.isdisjoint(lower[max(at - 4, start) : at])
            is_tag = at < floor + 3 and floor > statement.first and lower[at + size] in (",", ")", "by", "and")
            is_apart = not {"which", "who", "where", "after"}.isdisjoint(lower[at : value.first])
            if before not in _NOT_FORECASTING and not (is_noun or is_tag or is_apart):
                return True
    return False


def _forecast_label(reading: Reading, statement: Statement, value: Mention, floor: int) -> bool:
    """As in "raised its sales guidance to $5m" and "beat estimates of $4m", but not "beat estimates at $5m"."""
    lower, start = reading.lower, _clause_start(reading, statement, value)
    for at in range(max(floor, start, value.first - 2 * _REACH), value.first):
        if not (size := _FORECASTS.at(lower, at)) or lower[at + size] in _PROPERTIES:
            continue
        link = lower[at + size]
        if reading.raw[at] == "Target" and link not in (":", "of", "price", "Price"):
            continue
        if (
            link in ("of", ":")
            or lower[at + size - 1] == "of"
            or ("for" in (link, lower[at + size - 1]) and "," not in lower[at : value.first])
        ):
            return True
        is_outdone = not _OUTDOING.isdisjoint(lower[max(at - 5, start) : at])
        if not is_outdone and not {",", "with", "after", "as"} & set(lower[at : value.first]):
            return True
    return False


def _forecast_tag(reading: Reading, statement: Statement, value: Mention, floor: int) -> bool:
    """As in "against $4m expected" and "the $4m that analysts forecast"."""
    lower = reading.lower
    at = value.after + (lower[value.after] in ("that", "(")) + (lower[value.after + 1] == "the")
    if lower[at] in ("analysts", "economists"):
        return not _FORECASTING.first_words.isdisjoint(lower[at : at + _REACH]) and lower[value.first - 1] in HEDGES
    return at < statement.after and lower[at] in _FORECAST_AFTER and lower[at + 1] not in _PROPERTIES


def _future(reading: Reading, statement: Statement, value: Mention, floor: int) -> bool:
    """As in "will reach $5bn" and "will be 8% next year", but not "will fit a 15 inch laptop"."""
    lower = reading.lower
    if value.first in statement.baselines:
        return False
    for at in range(_clause_start(reading, statement, value), value.first):
        if lower[at] in ("will", "could") and reading.raw[at].islower() and lower[at - 1] not in ("you", "i"):
            is_dated = any(phrase.shift > 0 or not phrase.period.month for phrase in statement.phrases)
            is_trend = not _FUTURE_CHANGES.isdisjoint(lower[at + 1 : at + 3])
            is_amount = value.kind in ("money", "percent", "count")
            if (is_trend and (is_dated or (is_amount and lower[at] == "will"))) or (is_dated and lower[at] == "will"):
                return True
    return False


def _negated(reading: Reading, statement: Statement, value: Mention, floor: int) -> bool:
    """As in "not 5000 mAh" and "never reached 60 mph". "Not more than 5" is a bound."""
    at = value.first - 1
    while at > max(floor, value.first - _REACH) and (
        reading.lower[at] in _DENIED_THROUGH or reading.lower[at] in _CLAIMING
    ):
        at -= 1
    word = reading.lower[at]
    if at < floor or word not in _NEGATIONS or (word == "t" and reading.lower[at - 1] != "'"):
        return False
    is_delayed = "until" in reading.lower[value.after : value.after + 3]
    return not is_delayed and not {"only", "just"} & set(reading.lower[at : value.first])


def _denial(reading: Reading, statement: Statement, value: Mention, floor: int) -> bool:
    """As in "denied reports of 500 layoffs", but not "was denied a $5,000 loan"."""
    lower, start = reading.lower, _clause_start(reading, statement, value)
    places = range(max(start, floor), value.first)
    return any(
        lower[at] in _DENYING
        and lower[at - 1] not in ("was", "were", "the", "a")
        and "," not in lower[at : value.first]
        for at in places
    )


def _doubted_claim(reading: Reading, statement: Statement, value: Mention, floor: int) -> bool:
    """As in "advertised as 10 hours but lasts 6" and "6 hours, short of the claimed 10"."""
    lower = reading.lower
    near = lower[max(floor, _clause_start(reading, statement, value), value.first - _REACH) : value.first]
    if (_CLAIMING.isdisjoint(near) or "," in near[-3:]) and lower[value.after] not in _CLAIMING:
        return False
    is_rivalled = any(other.kind == value.kind or not other.unit for other in statement.values if other is not value)
    return is_rivalled and not _DOUBTING.isdisjoint(lower[statement.first : statement.after])


def _threshold_label(reading: Reading, statement: Statement, value: Mention, floor: int) -> bool:
    return _is_labelled(reading, value, floor, _THRESHOLDS) or _is_tagged(reading, statement, value, _THRESHOLDS)


def _qualifying_sum(reading: Reading, statement: Statement, value: Mention, floor: int) -> bool:
    """As in "free shipping on orders over $50" and "spend $100 to get"."""
    lower = reading.lower
    if value.kind != "money" or _OFFERS.isdisjoint(lower[statement.first : statement.after]):
        return False
    near = lower[max(floor, value.first - 4) : value.first]
    if lower[value.after] == "off" or "," in near:
        return False
    is_open = value.high is None or not _CROSSING.isdisjoint(near)
    if is_open and (not _BUYING.isdisjoint(near) or not _BUYING.isdisjoint(lower[value.after : value.after + 2])):
        return value.low is not None or "under" in near
    is_invitation = near[-1:] == ["spend"] and lower[value.first - 2] not in ("to", "will", "would")
    return is_invitation or (lower[value.after] in ("order", "purchase") and "with" in near)


def _conditional(reading: Reading, statement: Statement, value: Mention, floor: int) -> bool:
    """As in "shuts off if it exceeds 80 °C"."""
    lower = reading.lower
    if lower[word_before(reading, value.first, floor)] not in _CROSSING:
        return False
    for at in range(value.first - 1, max(floor, value.first - 2 * _REACH) - 1, -1):
        if lower[at] in _CONDITIONS:
            return not any(
                word in ("was", "were", "had") or (word.endswith("ed") and word not in ("speed", "exceed"))
                for word in lower[at + 1 : value.first]
            )
        if lower[at] == ",":
            break
    return False


# Each rule has a name, the status that it gives, and the words without which it cannot apply. The first to fit wins.
_RULES: tuple[tuple[str, Status, frozenset[str], Callable[[Reading, Statement, Mention, int], bool]], ...] = (
    ("former label", "former", _FORMER_BEFORE.first_words | _FORMER_PRICE.first_words, _former_label),
    ("was and now", "former", frozenset(("was", "were")), _was_now),
    ("threshold label", "threshold", _THRESHOLDS.first_words, _threshold_label),
    ("qualifying sum", "threshold", _BUYING, _qualifying_sum),
    ("conditional", "threshold", _CONDITIONS, _conditional),
    ("negated", "denied", _NEGATIONS, _negated),
    ("denial", "denied", _DENYING, _denial),
    ("doubted claim", "denied", _CLAIMING, _doubted_claim),
    ("forecast verb", "forecast", _FORECASTING.first_words, _forecast_verb),
    ("forecast label", "forecast", _FORECASTS.first_words, _forecast_label),
    ("forecast tag", "forecast", _FORECAST_AFTER, _forecast_tag),
    ("future", "forecast", frozenset(("will", "could")), _future),
)

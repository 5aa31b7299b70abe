"""Reads durations that have a notation of their own: 2:03:59, 3:43.13, PT1H30M."""

from numseek.indexer.reading.patterns import deferred
from numseek.indexer.reading.quantities.reading import Amount, Reading, cues, tidy

_ELAPSED = deferred(
    r"(\d\d?):([0-5]\d)(?::([0-5]\d))?(\.\d{1,3})?(?![\d:])(?!\ ?(?:[AaPp]\.?[Mm]\b|[A-Z]{1,2}T\b|UTC|Z\b|[-+]\d))"
)
_PART = r"(?:(?P<{}>\d{{1,9}}(?:\.\d{{1,9}})?){})?"
_DATE_PARTS = "".join(map(_PART.format, ("year", "month", "week", "day"), "YMWD"))
_TIME_PARTS = "".join(map(_PART.format, ("hour", "minute", "second"), "HMS"))
_ISO_8601 = deferred(rf"(?<![\w-])P{_DATE_PARTS}(?:T{_TIME_PARTS})?(?![\w-]|\.\d)")
_DURATIONS = cues("durations")
_TIMED, _LONG_EVENTS, _BEFORE_CLOCK = map(cues, ("timed", "timed in hours", "before a clock time"))
_MINUTES = cues("minutes")


def elapsed_time(reading: Reading, at: int) -> Amount | None:
    """The time, in seconds, that starts at this numeral. Without a word of timing nearby, it is a time of day."""
    match = _ELAPSED.match(reading.text, reading.start(at))
    if not match or reading.lower[at - 1] in _BEFORE_CLOCK or reading.touches(at):
        return None
    first, second, third, part = match.groups()
    amount = Amount(0.0, "decimal", at, at, reading.after(at, match.end()))
    says_minutes = not third and reading.lower[amount.after] in _MINUTES
    is_stated = reading.lower[at - 2 : at] == ["time", "of"] or (third and reading.lower[at - 1] == "in")
    ahead = 0 if reading.raw[amount.after] in (",", "|", "/") else 2  # the next item's label is not this one's
    if not (says_minutes or is_stated or (part and not third) or reading.distance(amount, _TIMED, 5, ahead)):
        return None
    seconds = int(first) * 60 + int(second)
    if third:
        seconds = seconds * 60 + int(third)
    elif not (part or says_minutes) and int(first) < 20 and reading.distance(amount, _LONG_EVENTS, 8, 2):
        seconds *= 60  # "a 3:30 marathon"
    amount.digits = tidy(seconds + float(part or 0))
    reading.set_unit(amount, "second", amount.after + says_minutes, "elapsed time")
    return amount


def iso_duration(reading: Reading, at: int) -> Amount | None:
    """PT1H30M or P3Y6M, in its smallest unit, at the numeral after its P or PT."""
    match = _ISO_8601.match(reading.text, reading.start(at - 1))
    written = {unit: float(value) for unit, value in match.groupdict().items() if value} if match else {}
    if not match or not written:
        return None
    amount = Amount(0.0, "decimal", at, at - 1, reading.after(at, match.end()))
    if len(written) == 1 and "T" not in match[0] and not reading.distance(amount, _DURATIONS, 4):
        return None  # P2M and P3D are as often names
    parts = {unit: value for unit, value in written.items() if value} or written
    sizes = {unit: reading.resolve(unit).factor for unit in parts}
    smallest = list(parts)[-1]
    amount.digits = tidy(sum(value * sizes[unit] for unit, value in parts.items()) / sizes[smallest])
    reading.set_unit(amount, smallest, rule="ISO duration")
    return amount

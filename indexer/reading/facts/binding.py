"""Binds each number in a text to the words that say what it measures.

Each number is offered the phrase before it and the phrase after it, and takes the one that is tied to it more
surely. Numbers that stand together, as in a conversion or a list, then share what they have found.
"""

from numseek.indexer.reading.facts.after import phrase_after
from numseek.indexer.reading.facts.before import measure_beyond, phrase_before
from numseek.indexer.reading.facts.lists import AXES, share
from numseek.indexer.reading.facts.phrase import ARTICLES, NOTHING, Phrase, Tie
from numseek.indexer.reading.facts.reading import Reading
from numseek.indexer.reading.facts.tokens import COLON, CONTENT, FILLER, JOINT, LINK, STOP, Token, tokenize
from numseek.indexer.reading.lexicon import HINT, lexicon, plain_kind
from numseek.indexer.reading.quantities.reading import Reading as Text
from numseek.indexer.reading.quantity import Mention

# Nothing farther from a number is read, which keeps the time linear.
_REACH_BEFORE, _REACH_AFTER = 110, 50
_MOST_WORDS = 4
_LONGEST_TITLE = 200


def bind(source: Text, mentions: list[Mention]) -> None:
    """Sets the attribute of each mention. They must be in the order of the text."""
    text = source.text
    measured = [mention for mention in mentions if mention.kind not in ("year", "date")]
    if not measured:
        return
    readings: list[Reading] = []
    gap = _tokens_before(text, 0, measured[0].start)
    for mention, upcoming in zip(measured, [*measured[1:], None], strict=True):
        adjoins = upcoming is not None and upcoming.start - mention.end <= _REACH_BEFORE
        following = (
            tokenize(text[mention.end : upcoming.start]) if upcoming and adjoins else _tokens_after(text, mention)
        )
        reading, used = _read(mention, gap, following, adjoins, readings[-1] if readings else None)
        if mention.kind == "count" and mention.unit and not mention.attribute:
            reading.words = reading.words + _modifiers(text, mention)
        if reading.change and text.startswith(("from", "From"), mention.start):
            reading.change = ""  # "cut from $12 to $9", read as one range, is the two levels
        if readings:
            _continue_change(reading, readings[-1])
            _mark_replaced(readings[-1], reading)
        readings.append(reading)
        if upcoming:
            gap = following[used:] if adjoins else _tokens_before(text, mention.end, upcoming.start)
    if len(readings) > 1:
        share(text, readings)
    for reading in readings:
        reading.mention.attribute, reading.mention.change = _attribute(reading), reading.change
    if len(readings) > 1:
        _label_repeats(text, readings)


def _tokens_before(text: str, floor: int, end: int) -> list[Token]:
    if end - floor <= _REACH_BEFORE:
        return tokenize(text[floor:end])
    return tokenize(text[end - _REACH_BEFORE : end])[1:]  # the first may be half a word


def _tokens_after(text: str, mention: Mention) -> list[Token]:
    limit = mention.end + _REACH_AFTER
    tokens = tokenize(text[mention.end : limit])
    return tokens if limit >= len(text) else tokens[:-1]


def _read(
    mention: Mention, gap: list[Token], following: list[Token], adjoins: bool, previous: Reading | None
) -> tuple[Reading, int]:
    """Chooses between a number's two phrases. Also says how many tokens after it are taken."""
    kind = plain_kind(mention.kind)
    # The phrase after "8 km (5 miles)" is after both.
    closed = int(bool(following) and following[0].text == ")" and any(token.text == "(" for token in gap[:2]))
    closed &= len(gap) <= 3
    before, after = phrase_before(gap, kind), phrase_after(following[closed:], kind)
    if not before.tie and previous and previous.mention.kind != mention.kind and _runs_on(gap):
        before = measure_beyond(previous.gap, gap, kind)
    if adjoins and after.used == len(following) and _labels_lead(before, gap):
        after = NOTHING  # in "RAM 16GB SSD 512GB", SSD is the next number's
    if before.tie == Tie.FIELD and after.tie == Tie.MEASURE and not any(kind in word.hinted for word in before.words):
        before = Phrase(before.words, Tie.LINKED)  # a heading, as in "City bike: 250 W motor"
    if mention.attribute:
        return _qualified(mention, gap, before, after), after.used
    if kind == "count" and mention.unit:
        # The noun already says what is counted: only a measure or a verb adds to it.
        after = after if after.tie in (Tie.DISTANT, Tie.MEASURE) else NOTHING
        if before.tie == Tie.LOOSE and not before.words[-1].verb:
            before = NOTHING

    # In "sold a $4bn stake", the article shows that the number belongs to the noun after it.
    attributive = bool(gap and after.words) and gap[-1].text in ARTICLES and following[0].part == CONTENT
    wins_tie = after.tie == before.tie and bool(after.words) and not after.words[0].is_past
    if after.tie > before.tie or wins_tie or (attributive and before.tie < Tie.FIELD):
        chosen, other = after, before
    else:
        chosen, other = before, after
    words = _merged(chosen, other, kind)
    reading = Reading(mention, gap, words, chosen.tie, chosen is before, before.change or after.change)
    if adjoins and kind == "duration" and _leads_on(following[after.used + closed :]):
        return reading, 0  # in "a 5-year return of 14%", the noun names both
    return reading, after.used + closed if after.used and (chosen is after or after.change) else 0


def _leads_on(rest: list[Token]) -> bool:
    """Whether these tokens do nothing but tie the phrase before them to the next number."""
    return bool(rest) and rest[0].part == LINK and all(token.part in (LINK, FILLER) for token in rest)


def _runs_on(gap: list[Token]) -> bool:
    """Whether a few words lead from one number to the next, as in a sentence and not in a list."""
    if not 0 < len(gap) < 10:
        return False
    ends_date = gap[0].text[0].isdecimal()  # "the three months ended March 31 was"
    return (gap[0].part < COLON or ends_date) and gap[-1].part in (FILLER, LINK, JOINT)


def _labels_lead(before: Phrase, gap: list[Token]) -> bool:
    """Whether this stretch of text puts each label before its number."""
    if before.tie == Tie.FIELD:
        return True
    return before.tie > Tie.NONE and gap[-1].part == CONTENT and not gap[-1].verb


def _qualified(mention: Mention, gap: list[Token], before: Phrase, after: Phrase) -> Reading:
    """Notation has named the measure, as in 24"W. Only words that say whose it is are added."""
    kind = mention.kind
    leading = [word for word in before.words if word.qualifier or kind in word.aside] if before.tie else []
    trailing = [word for word in after.words[-1:] if word.text == "overall" or kind in word.aside]
    return Reading(mention, gap, leading + trailing, Tie.MEASURE, bool(leading), "")


def _merged(chosen: Phrase, other: Phrase, kind: str) -> list[Token]:
    """The chosen phrase, with what the other adds: "city" to "fuel economy", "snow" to "deep"."""
    if other.tie == Tie.MEASURE and chosen.tie == Tie.FIELD:
        extra = list(other.words)
    elif other.tie == Tie.LINKED and chosen.tie >= Tie.MEASURE and kind != "money":
        extra = list(other.words[-2:])
    elif other.tie == Tie.MEASURE and chosen.tie < Tie.MEASURE:
        extra = [word for word in other.words if not word.verb]
    elif other.tie == Tie.LOOSE and other.used > len(other.words) and chosen.words and chosen.words[-1].verb:
        extra = list(other.words[-2:])  # "spent $4bn on research"
    elif other.tie == Tie.LOOSE and chosen.words and _hints_at_dose(chosen.words[-1]):
        extra = list(other.words[:2])  # "given 5 mg amlodipine"
    elif other.tie == chosen.tie == Tie.LOOSE and not other.words[-1].verb:
        extra = list(other.words[-2:])  # "Metformin 500 mg tablets"
    else:
        extra = [word for word in other.words if word.qualifier or (kind in word.aside and kind == "length")]
    return [*extra, *chosen.words]


def _hints_at_dose(word: Token) -> bool:
    words = lexicon()
    return words.entry(word.text).senses.get(words.concepts["dose"]) == HINT


def _modifiers(text: str, mention: Mention) -> list[Token]:
    """The words between a number and its noun: "gold" in "4 gold medals"."""
    if text.count(" ", mention.start, mention.end) < 2:
        return []
    inside = tokenize(text[mention.start : mention.end])
    rate = next((at for at, token in enumerate(inside) if at and token.text in ("a", "per", "each", "/")), len(inside))
    return [token for token in inside[1 : rate - 1] if token.part == CONTENT]


def _continue_change(reading: Reading, previous: Reading) -> None:
    """In "sales rose 5%, or $1m, to $21m from $20m", the later numbers are about sales too."""
    if not 0 < len(reading.gap) <= 6 or reading.tie > Tie.LOOSE or any(token.part == STOP for token in reading.gap):
        return
    told = [token.text for token in reading.gap if token.part != FILLER]
    last = told[-1] if told else ""
    same_unit = reading.mention.unit == previous.mention.unit and reading.mention.kind != "length"
    if same_unit and ("compared" in told or told in (["from"], [",", "from"], ["(", "from"])):
        reading.change = "previous"
    elif last == "or" and previous.change:
        reading.change = previous.change
    elif not reading.change and not (last in ("to", "at") and previous.change):
        return
    reading.take(previous)


def _mark_replaced(old: Reading, new: Reading) -> None:
    """In "Kettle was $60 now $45", the first is no longer so."""
    is_past = bool(old.gap) and old.gap[-1].text in ("was", "were") and old.mention.unit == new.mention.unit
    if is_past and len(new.gap) <= 4 and any(token.text == "now" for token in new.gap):
        old.change = "previous"
        if not new.words:
            new.take(old)


def _label_repeats(text: str, readings: list[Reading]) -> None:
    """A title's bare 72" is the 72" long of the description."""
    named: dict[tuple[str | None, float | None, float | None], Mention] = {}
    vague: list[Mention] = []
    for reading in readings:
        mention = reading.mention
        if mention.kind == "count" or reading.change or any(mention.kind in word.aside for word in reading.words):
            continue
        if reading.tie >= Tie.MEASURE:
            named.setdefault((mention.unit, mention.low, mention.high), mention)
        elif reading.tie <= Tie.LOOSE:
            vague.append(mention)
    for mention in vague:
        source = named.get((mention.unit, mention.low, mention.high))
        if source and _on_other_lines(text, mention.start, source.start):
            mention.attribute = source.attribute


def _on_other_lines(text: str, one: int, other: int) -> bool:
    start, end = min(one, other), max(one, other)
    return text.find("\n", start, min(end, start + _LONGEST_TITLE)) >= 0


def _attribute(reading: Reading) -> str | None:
    if not reading.words and not reading.change:
        return reading.mention.attribute
    words = [word.text for word in reading.words if not word.change or reading.mention.kind == "length"]
    if reading.mention.kind == "length":
        words = [AXES.get(word, word) for word in words]
    if own := reading.mention.attribute:
        words.append(own)
    if reading.change:
        words.append(reading.change)
    return " ".join(list(dict.fromkeys(" ".join(words).split()))[-_MOST_WORDS:]) or None

"""Binds each number in a text to the words that say what it measures.

Each number is offered the phrase before it and the phrase after it, and takes the one that is tied to it more
surely. Numbers that stand together, as in a conversion or a list, then share what they have found.
"""

from collections.abc import Collection, Sequence
from itertools import pairwise, zip_longest

from numseek.indexer.reading.facts.after import phrase_after
from numseek.indexer.reading.facts.before import PRODUCT_KINDS, measure_beyond, phrase_before
from numseek.indexer.reading.facts.changes import CHANGES_BY_KIND, with_changes
from numseek.indexer.reading.facts.implied import MEASURES_BY_UNIT, add_implied_measure
from numseek.indexer.reading.facts.lists import share
from numseek.indexer.reading.facts.phrase import ARTICLES, BEING, LONGEST_RUN, MOST_WORDS, NOTHING, Phrase, Tie, owners
from numseek.indexer.reading.facts.slot import Slot
from numseek.indexer.reading.facts.tokens import (
    COLON,
    CONTENT,
    EMPTY,
    FILLER,
    JOINT,
    LINK,
    NUMBER,
    STOP,
    Token,
    classified,
)
from numseek.indexer.reading.lexicon import HINT, is_assay, lexicon, plain_kind, word_class
from numseek.indexer.reading.quantities.implied import CHARTED
from numseek.indexer.reading.quantities.numerals import STARTERS
from numseek.indexer.reading.quantities.reading import Reading
from numseek.indexer.reading.quantities.units import FIELDS_OF_VIEW
from numseek.indexer.reading.quantity import Mention

# No token farther from a number is read, which keeps the time linear.
_REACH_BEFORE, _REACH_AFTER = 36, 12
# A gap this short is read whole, even if a sentence ends in it.
_SHORT_GAP = 8
_LONGEST_TITLE = 200


def bind(reading: Reading, mentions: Sequence[Mention], operators: Collection[int] = ()) -> None:
    """Sets each mention's attribute, the tokens that name it, and its change. They must be in the order of the text.

    Args:
        reading: The text.
        mentions: Its quantities.
        operators: The positions of a query's operator words, which are skipped like fillers.
    """
    measured = [mention for mention in mentions if mention.kind not in ("year", "date")]
    if not measured:
        return
    slots: list[Slot] = []
    gap = classified(reading, _window_start(reading, 0, measured[0].first), measured[0].first, operators)
    for mention, upcoming in zip_longest(measured, measured[1:]):
        first, limit = mention.after, upcoming.first if upcoming else reading.count
        start = _window_start(reading, first, limit) if upcoming else limit
        adjoins = upcoming is not None and start == first
        while first in operators and first < limit:
            first += 1
        following = classified(reading, first, limit if adjoins else _window_end(reading, first, limit), operators)
        kind = NUMBER if reading.query and _is_bare(mention) else plain_kind(mention.kind)
        slot, used = _read(mention, kind, gap, following, adjoins, slots[-1] if slots else None)
        if (
            mention.kind == "count"
            and mention.unit
            and not mention.attribute
            and (inner := _modifiers(reading, mention))
        ):
            slot.words, slot.rule = slot.words + inner, slot.rule or "modifiers"
        elif mention.kind.endswith(FIELDS_OF_VIEW) and not (mention.unit or "").startswith(("count /", "cell /")):
            slot.words = [Token(0, 0, (mention.unit or "").partition(" / ")[0], CONTENT)]  # "12 RBCs/hpf"
        if slot.change and reading.lower[mention.first] == "from":
            slot.change = ""  # "cut from $12 to $9", read as one range, is the two levels
        if slots:
            _continue_change(slot, slots[-1])
            _mark_replaced(slots[-1], slot)
        slots.append(slot)
        gap = following[used:] if adjoins or not upcoming else classified(reading, start, limit, operators)
    if len(slots) > 1:
        share(reading, slots)
    for slot in slots:
        if slot.mention.unit and (measure := MEASURES_BY_UNIT.get(slot.mention.unit.partition(" / ")[0])):
            add_implied_measure(reading, slot, measure)
        _annotate(slot)
    if len(slots) > 1 and "\n" in reading.text:
        _label_repeats(reading.text, slots)


def _is_bare(mention: Mention) -> bool:
    return mention.kind == "count" and (mention.unit or "count / ").startswith("count / ")


def _window_start(reading: Reading, floor: int, end: int) -> int:
    """Where to start reading the words before `end`: at the end of the sentence before, if that is in reach."""
    if end - floor <= _SHORT_GAP:
        return floor
    start, raw = max(floor, end - _REACH_BEFORE), reading.raw
    for at in range(end - _SHORT_GAP // 2, start, -1):
        if raw[at] == "\n" or (raw[at] == "." and len(raw[at - 1]) > 3):
            return at
    return start


def _window_end(reading: Reading, first: int, limit: int) -> int:
    end = min(first + _REACH_AFTER, limit)
    for at in range(first + 3, end):
        if reading.raw[at] in ".,\n":
            return at + 1
    return end


def _read(
    mention: Mention, kind: str, gap: list[Token], following: list[Token], adjoins: bool, previous: Slot | None
) -> tuple[Slot, int]:
    """Chooses between a number's two phrases. Also says how many tokens after it are taken."""
    # The phrase after "8 km (5 miles)" is after both.
    closed = 1 if following and following[0].text == ")" and len(gap) <= 3 and _opens_bracket(gap) else 0
    if kind in CHANGES_BY_KIND:
        gap, following = with_changes(gap, kind), with_changes(following, kind)
    before, after = phrase_before(gap, kind), phrase_after(following[closed:], kind)
    if not before.tie and previous and previous.mention.kind != mention.kind and _runs_on(gap):
        before = measure_beyond(previous.gap, gap, kind)
    rest = following[after.used + closed :]
    if (
        adjoins
        and after.used
        and all(token.part == FILLER for token in rest)
        and _labels_lead(before, after, gap, kind)
    ):
        after = NOTHING  # in "RAM 16GB SSD 512GB", SSD is the next number's
    elif adjoins and len(following) == 1 and following[0].text in CHARTED and mention.kind != "length":
        after = NOTHING  # as is HR in "BP 120/80 HR 72"
    if before.tie == Tie.FIELD and after.tie == Tie.MEASURE and not any(kind in word.hinted for word in before.words):
        before = Phrase(before.words, Tie.LINKED, before.rule)  # a heading, as in "City bike: 250 W motor"
    if mention.attribute:
        return _qualified(mention, gap, before, after), after.used
    if kind == "count" and mention.unit and not is_assay(mention.kind):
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
    words = _merged(chosen, other, kind) if other.words else [*chosen.words]
    changed = before if before.change or (before.told and not after.change) else after
    rule = chosen.rule or other.rule
    slot = Slot(mention, gap, words, chosen.tie, chosen is before, rule, changed.change, changed.told)
    if adjoins and _leads_on(after, rest, mention):
        return slot, 0
    return slot, after.used + closed if after.used and (chosen is after or after.change) else 0


def _opens_bracket(gap: list[Token]) -> bool:
    return any(token.text == "(" for token in gap[:2])


def _leads_on(after: Phrase, rest: list[Token], mention: Mention) -> bool:
    """Whether a phrase names the next number too, as in "a 5-year return of 14%". `rest` lies between them."""
    if not rest or not all(token.part in (LINK, FILLER) for token in rest):
        return False
    if after.tie == Tie.LOOSE and after.words[-1].kinds:
        return True  # a measure, but not of this number's kind
    is_linked = rest[0].text == "of" or rest[0].text in BEING
    return (mention.kind == "duration" and rest[0].part == LINK) or (_is_bare(mention) and is_linked)


def _runs_on(gap: list[Token]) -> bool:
    """Whether a few words lead from one number to the next, as in a sentence and not in a list."""
    if not 0 < len(gap) < 10:
        return False
    return gap[0].part < COLON and gap[-1].part in (FILLER, LINK, JOINT)


def _labels_lead(before: Phrase, after: Phrase, gap: list[Token], kind: str) -> bool:
    """Whether this stretch of text puts each label before its number."""
    if before.tie == Tie.FIELD:
        return True
    if not before.tie or (before.tie == Tie.LOOSE and after.tie == Tie.MEASURE and kind in PRODUCT_KINDS):
        return False  # in "laptop 16GB RAM 512GB SSD", the first word is the product
    last = next((token for token in reversed(gap) if token.part != FILLER), gap[-1])
    return last.part == CONTENT and not last.verb


def _qualified(mention: Mention, gap: list[Token], before: Phrase, after: Phrase) -> Slot:
    """Notation has named the measure, as in 24"W. Only words that say whose it is are added."""
    kind = mention.kind
    leading = owners(before.words, kind) if before.tie else []
    is_lone_noun = len(after.words) == after.used == 1 and not (after.words[0].capital or after.words[0].kinds)
    trailing = [
        word
        for word in after.words[-1:]
        if word.text == "overall" or kind in word.aside or (is_lone_noun and not word.verb)
    ]
    return Slot(
        mention,
        gap,
        leading + trailing,
        Tie.MEASURE,
        bool(leading),
        "named side",
        told=before.words if before.tie >= Tie.MEASURE else (),
    )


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
    elif other.tie == Tie.LOOSE and (chosen.tie == Tie.LOOSE or kind == NUMBER) and not other.words[-1].verb:
        extra = list(other.words[-2:])  # "Metformin 500 mg tablets"
    else:
        extra = [word for word in other.words if word.qualifier or (kind in word.aside and kind == "length")]
    return [*extra, *chosen.words]


def _hints_at_dose(word: Token) -> bool:
    words = lexicon()
    return words.entry(word.text).senses.get(words.concepts["dose"]) == HINT


def _modifiers(reading: Reading, mention: Mention) -> list[Token]:
    """The words between a number and its noun: "gold" in "4 gold medals"."""
    if mention.after - mention.first < 3:
        return []
    inside = classified(reading, mention.first, mention.after)
    rate = next((at for at, token in enumerate(inside) if at and token.text in word_class("rate_marks")), len(inside))
    # A short word straight after the number is its magnitude: "5 mn users".
    first = 2 if len(inside) > 1 and len(inside[1].text) <= 2 else 1
    return [
        token
        for token, following in pairwise(inside[first:rate])
        if (token.part == CONTENT or (token.part == EMPTY and following.text == "-")) and token.text not in STARTERS
    ]


def _continue_change(slot: Slot, previous: Slot) -> None:
    """In "sales rose 5%, or $1m, to $21m from $20m", the later numbers are about sales too."""
    if not 0 < len(slot.gap) <= 6 or slot.tie > Tie.LOOSE or any(token.part == STOP for token in slot.gap):
        return
    told = [token.text for token in slot.gap if token.part != FILLER]
    last = told[-1] if told else ""
    same_unit = slot.mention.unit == previous.mention.unit and slot.mention.kind != "length"
    if same_unit and ("compared" in told or told in (["from"], [",", "from"], ["(", "from"])):
        slot.change = "previous"
    elif last == "or" and previous.change:
        slot.change = previous.change
    elif not slot.change and not (last in ("to", "at") and previous.change):
        return
    slot.take(previous, "change continued")


def _mark_replaced(old: Slot, new: Slot) -> None:
    """In "Kettle was $60 now $45", the first is no longer so."""
    is_past = bool(old.gap) and old.gap[-1].text in ("was", "were") and old.mention.unit == new.mention.unit
    if is_past and len(new.gap) <= 4 and any(token.text == "now" for token in new.gap):
        old.change = "previous"
        if not new.words:
            new.take(old, "new price")


def _label_repeats(text: str, slots: list[Slot]) -> None:
    """A title's bare 72" is the 72" long of the description."""
    named: dict[tuple[str | None, float | None, float | None], Mention] = {}
    vague: list[Mention] = []
    for slot in slots:
        mention = slot.mention
        if mention.kind == "count" or slot.change or any(mention.kind in word.aside for word in slot.words):
            continue
        if slot.tie >= Tie.MEASURE:
            named.setdefault((mention.unit, mention.low, mention.high), mention)
        elif slot.tie <= Tie.LOOSE:
            vague.append(mention)
    for mention in vague:
        source = named.get((mention.unit, mention.low, mention.high))
        if source and _on_other_lines(text, mention.start, source.start):
            mention.attribute, mention.named_at = source.attribute, source.named_at
            mention.later_rules += ("repeat",)


def _on_other_lines(text: str, one: int, other: int) -> bool:
    start, end = min(one, other), max(one, other)
    return text.find("\n", start, min(end, start + _LONGEST_TITLE)) >= 0


def _annotate(slot: Slot) -> None:
    if not (slot.words or slot.change or slot.told):
        return
    mention, kind = slot.mention, slot.mention.kind
    axes = lexicon().axes if kind == "length" else {}
    words: list[str] = []
    named_at: set[int] = set()
    for word in slot.words:
        if not word.change or kind == "length" or (kind in word.kinds and not word.verb):
            words.append(axes.get(word.text, word.text))
            named_at.update(range(word.first, word.after))
    for word in slot.told:
        named_at.update(range(word.first, word.after))
    words = f"{' '.join(words)} {mention.attribute or ''} {slot.change}".split()
    if (
        len(words) > 2
        and words[0] in words[2:]
        and words[(again := words.index(words[0], 2)) - 1] not in lexicon().grammatical
    ):
        words = words[again:] if "and" in words[again:] else words  # a heading ran on: "Cash flow Cash and equivalents"
    most = MOST_WORDS if slot.tie > Tie.LOOSE else LONGEST_RUN
    mention.attribute = " ".join([*dict.fromkeys(words)][-most:]) or None
    mention.named_at = tuple(sorted(named_at))
    mention.change = slot.change
    mention.later_rules += (slot.rule or "change",)

"""Keeps the words around each quantity, and where each stands, for a query's own words to choose by.

An index stores these, so a change here needs a new EXTRACTOR_VERSION.
"""

from bisect import bisect_left
from collections.abc import Sequence
from enum import IntEnum
from functools import partial
from itertools import filterfalse, groupby, pairwise
from operator import attrgetter

from numseek.indexer.reading import wordlists
from numseek.indexer.reading.caches import word_cache
from numseek.indexer.reading.lexicon import lexicon
from numseek.indexer.reading.patterns import deferred
from numseek.indexer.reading.quantities.reading import Reading
from numseek.indexer.reading.quantity import DATE_KINDS, Mention
from numseek.indexer.reading.text.tokens import Tokens


class Place(IntEnum):
    """Where a word stands to a number. A number's *stretch* ends where that of the next one of its kind begins."""

    ABSENT = 0
    JUST_BEFORE = 1  # one of the two nearest words, in its stretch
    BEFORE = 2
    JUST_AFTER = 3
    AFTER = 4
    OPENING = 5  # before the sentence's first such number, where its subject is
    NEARBY = 6  # in another number's stretch, but close
    SENTENCE = 7
    HEADER = 8  # of its row or column
    CAPTION = 9  # or its table's section, or its heading
    ENTITY = 10
    OTHER_ENTITY = 11  # in the name of a neighbouring number's owner, and not of its own
    TAG = 12  # no word, but a mark of its time or status
    TITLE = 13  # of its report
    REWORDING = 14  # in a report's sentence or headers, but also in another wording of the fact's measure
    ITEM = 15  # it tells the number's item from the others of its list


_BESIDE = (Place.JUST_BEFORE, Place.JUST_AFTER)
_ENTITY_OF = attrgetter("entity")

Context = dict[str, int]
OF_OWNED_FACT = 16  # added to each word's place if the fact has an entity
OF_REPORT = 32  # added instead if it is a report's
PLACES = OF_REPORT + OF_OWNED_FACT

_JUST, _NEAR = 2, 5  # in words
_MOST_BEFORE, _MOST_AFTER, _MOST_IN_CAPTION, _LONGEST_WORD = 16, 10, 8, 40
_IDLE = wordlists.words("clauses.txt", "idle")
_ABBREVIATIONS = wordlists.words("clauses.txt", "abbreviations")
_BREAKS = {word: int(rank) for word, rank in wordlists.pairs("clauses.txt", "breaks").items()}
_PLAIN_WORDS = deferred(r"(?:[A-Za-z][a-z]*+(?: |\Z))*+")  # each is one token


def read_contexts(reading: Reading, mentions: Sequence[Mention]) -> None:
    """Sets each mention's context. The words of its attribute are left out, since its label has those."""
    for start, stop, together in _sentences(reading, mentions):
        sentence = _Sentence(reading, start, stop, together)
        by_kind: dict[str, list[Mention]] = {}
        for mention in together:
            by_kind.setdefault("year" if mention.kind in DATE_KINDS else mention.kind, []).append(mention)
        for rivals in by_kind.values():
            sentence.share_among(rivals)
    for mention in mentions:
        if mention.headers or mention.heading:
            _add_layout(mention)
    if any(map(_ENTITY_OF, mentions)):
        _add_entities(mentions)
    for mention in mentions:
        context = mention.context
        for stem in _label_stems(mention.event or mention.attribute or ""):
            if stem in context and context[stem] != Place.ENTITY:
                del context[stem]
        if mention.entity:
            mention.context = {stem: place + OF_OWNED_FACT for stem, place in context.items()}


@word_cache(1 << 12)
def stems_of(phrase: str) -> tuple[str, ...]:
    """A phrase's words as contexts have them."""
    return tuple(map(stem_of, words_in(phrase)))


@word_cache(1 << 14)
def _label_stems(attribute: str) -> tuple[str, ...]:
    """Without words such as "current", which labels are not compared by."""
    words = lexicon()
    return tuple(
        stem_of(word)
        for word in words_in(attribute)
        if word.isalpha() and word not in words.empty and word not in words.periods and word not in words.grammatical
    )


def words_in(phrase: str) -> list[str]:
    """A phrase's telling words in lower case, each once."""
    if _PLAIN_WORDS.fullmatch(phrase):
        words = dict.fromkeys(phrase.lower().split())
        return [word for word in words if word not in _IDLE and len(word) <= _LONGEST_WORD]
    tokens = Tokens(phrase)
    return list(dict.fromkeys(_words(tokens, 0, tokens.count).values()))


@word_cache(1 << 16)
def stem_of(word: str) -> str:
    """What stands for a lower-case word in a context."""
    return lexicon().stem(word) if word.isalpha() else word


def _words(tokens: Tokens, start: int, stop: int) -> dict[int, str]:
    """The telling words by their positions. Letters and digits that touch, as in Q3 and HbA1c, are one word."""
    lower, gaps = tokens.lower, tokens.gaps
    words, free = {}, start
    for first, word in enumerate(lower[start:stop], start):
        if word.isalnum() and first >= free:
            at = first + 1
            while not gaps[at] and at < stop and lower[at].isalnum() and lower[at].isalpha() != word[-1].isalpha():
                word += lower[at]
                free = at = at + 1
            if word not in _IDLE and len(word) <= _LONGEST_WORD:
                words[first] = word
    return words


def _sentences(reading: Reading, mentions: Sequence[Mention]) -> list[tuple[int, int, list[Mention]]]:
    """The tokens and mentions of each sentence that has any outside a table's cells."""
    ends = [-1, *[at for at in reading.stops if _ends_sentence(reading, at)], reading.count]
    sentences: list[tuple[int, int, list[Mention]]] = []
    latest = None
    for mention in mentions:
        if not mention.headers:
            if (number := bisect_left(ends, mention.first)) != latest:
                latest = number
                sentences.append((ends[number - 1] + 1, ends[min(number, len(ends) - 1)], []))
            sentences[-1][2].append(mention)
    return sentences


def _ends_sentence(tokens: Tokens, at: int) -> bool:
    before = tokens.lower[at - 1]
    if tokens.raw[at] == "\n":
        return before != ":"
    if tokens.raw[at] != ".":
        return True
    is_short = before in _ABBREVIATIONS or (len(before) == 1 and before.isalpha() and not tokens.raw[at - 2].isdigit())
    return bool(tokens.gaps[at + 1]) and not is_short and (bool(tokens.gaps[at]) or not tokens.raw[at + 1].islower())


class _Sentence:
    """A sentence's words, without those inside its quantities. A date's words count, as they tell facts apart."""

    def __init__(self, tokens: Tokens, start: int, stop: int, mentions: list[Mention]) -> None:
        self._lower = tokens.lower
        self._dated: set[int] = set()
        words: dict[int, str] = {}
        for mention in mentions:
            if mention.kind in DATE_KINDS:
                self._dated.update(range(mention.first, mention.after))
            else:
                words |= _words(tokens, start, mention.first)
                start = mention.after
        words |= _words(tokens, start, stop)
        self._positions = list(words)
        self._stems = list(map(stem_of, words.values()))
        self._word_at = partial(bisect_left, self._positions)

    def share_among(self, rivals: list[Mention]) -> None:
        """Parts the sentence among numbers of one kind. Those with no word between them are a list, and share."""
        if len(rivals) == 1:
            rivals[0].context = self._whole_context(self._word_at(rivals[0].first), self._word_at(rivals[0].after))
            return
        lists = [[rivals[0]]]
        for left, right in pairwise(rivals):
            between = self._positions[self._word_at(left.after) : self._word_at(right.first)]
            if self._dated.issuperset(between):
                lists[-1].append(right)
            else:
                lists.append([right])
        borders = [self._border(left[-1].after, right[0].first) for left, right in pairwise(lists)]
        starts, stops = [0, *(start for _, start in borders)], [*(stop for stop, _ in borders), len(self._stems)]
        opening = self._word_at(rivals[0].first)
        for members, start, stop in zip(lists, starts, stops, strict=True):
            context = self._context(
                start, self._word_at(members[0].first), self._word_at(members[-1].after), stop, opening
            )
            if len(members) > 1 and len({member.attribute for member in members if member.attribute}) > 1:
                # In a list, "respectively" may have given each number a label of its own.
                labelling = [stem for member in members for stem in _label_stems(member.attribute or "")]
                context |= {stem: Place.NEARBY for stem in labelling if stem in context}
            for mention in members:
                mention.context = context.copy()

    def _border(self, after: int, first: int) -> tuple[int, int]:
        """The word at which the left number's stretch stops, and the one at which the right number's starts."""
        low, high = self._word_at(after), self._word_at(first)
        breaks = [
            (_BREAKS[word] + (self._lower[at - 1] == ",") + 2 * (self._word_at(at) in (low, high)), at)
            for at, word in enumerate(self._lower[after:first], after)
            if word in _BREAKS
        ]
        return (self._word_at(max(breaks)[1]),) * 2 if breaks else (high, low)

    def _whole_context(self, before: int, after: int) -> Context:
        """What `_context` gives a number whose stretch is the whole sentence, in fewer steps."""
        leading = self._stems[max(before - _MOST_BEFORE, 0) : before]
        trailing = self._stems[after : after + _MOST_AFTER]
        context: Context = dict.fromkeys(leading, Place.BEFORE)
        context |= dict.fromkeys(filterfalse(context.__contains__, trailing), Place.AFTER)
        for stem in trailing[:_JUST]:
            context[stem] = Place.JUST_AFTER
        for stem in leading[-_JUST:]:
            context[stem] = Place.JUST_BEFORE
        return context

    def _context(self, start: int, before: int, after: int, stop: int, opening: int) -> Context:
        """The places of the words around those from `before` to `after`. A word's closest place is written last."""
        stems = self._stems
        earliest, latest = max(before - _MOST_BEFORE, 0), after + _MOST_AFTER
        start, stop = max(start, earliest), min(stop, latest)
        stretches = (
            (earliest, before, Place.SENTENCE),
            (after, latest, Place.SENTENCE),
            (max(before - _NEAR, 0), before, Place.NEARBY),
            (after, after + _NEAR, Place.NEARBY),
            (max(opening - _NEAR - _JUST, 0), opening, Place.OPENING),
            (after, stop, Place.AFTER),
            (start, before, Place.BEFORE),
            (after, min(after + _JUST, stop), Place.JUST_AFTER),
            (max(before - _JUST, start), before, Place.JUST_BEFORE),
        )
        return {stem: place for low, high, place in stretches for stem in stems[low:high]}


def _add_layout(mention: Mention) -> None:
    headers = mention.headers
    around = [headers.section, headers.caption] if headers else []
    stems = [stem for phrase in (*around, *mention.heading[-1:]) for stem in stems_of(phrase)[-_MOST_IN_CAPTION:]]
    if stems:
        mention.context = dict.fromkeys(stems[: _MOST_IN_CAPTION + _NEAR], Place.CAPTION) | mention.context
    if headers:
        for phrase in headers.column, headers.row:
            mention.context |= dict.fromkeys(stems_of(phrase)[:_MOST_BEFORE], Place.HEADER)


def _add_entities(mentions: Sequence[Mention]) -> None:
    owned = [(entity, list(own)) for entity, own in groupby(mentions, _ENTITY_OF) if entity]
    for at, (entity, own) in enumerate(owned):
        others = [stem for other, _ in owned[max(at - _JUST, 0) : at + _JUST + 1] for stem in stems_of(other)]
        names = dict.fromkeys(others, Place.OTHER_ENTITY) | dict.fromkeys(stems_of(entity), Place.ENTITY)
        for mention in own:
            # The reader may mistake an owner, while a name right beside the number is plain evidence.
            for stem, place in names.items():
                if mention.context.get(stem) not in _BESIDE:
                    mention.context[stem] = place

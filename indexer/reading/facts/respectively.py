"""Finds the list of labels that "respectively" pairs with a list of numbers."""

from numseek.indexer.reading.facts.labels import chain_before, label_from
from numseek.indexer.reading.facts.phrase import MOST_WORDS, names_measure
from numseek.indexer.reading.facts.slot import Slot
from numseek.indexer.reading.facts.tokens import CONTENT, EMPTY, FILLER, LINK, STOP, WHEN, Token, classified
from numseek.indexer.reading.lexicon import word_class
from numseek.indexer.reading.quantities.reading import Reading

Names = list[list[Token]]

_REACH = 48


def respective_names(reading: Reading, group: list[Slot], earlier: Names) -> Names:
    """The labels for a group of numbers, in turn, or none if the group is not paired with labels.

    Reads "sales and profit were $5m and $1m, respectively" and "$5m and $1m in sales and profit respectively". A group
    with no labels of its own, as after "compared with", takes the `earlier` group's.
    """
    first, after, size = group[0].mention.first, group[-1].mention.after, len(group)
    ahead = reading.lower[after : after + _REACH]
    is_continued = len(earlier) == size and not any(token.part == STOP for token in group[0].gap)
    if "respectively" not in ahead and "respectively" not in reading.lower[first - 2 : first] and not is_continued:
        return []
    closing = after + ahead.index("respectively") if "respectively" in ahead else after
    following = classified(reading, after, closing)
    if any(token.part == STOP for token in following):
        following, closing = [], after
        if not is_continued:
            return []
    start = _sentence_start(reading, first)
    # In "research and development was $5m and $4m in 2020 and 2019, respectively", the years are what is paired.
    if (
        sum(
            token.isdecimal() and len(token) == 4 for token in reading.lower[start:first] + reading.lower[after:closing]
        )
        == size
    ):
        return []
    kind = group[0].mention.kind
    leading = _clause(classified(reading, start, first))
    for count in (count for count in range(size, 1, -1) if size % count == 0):
        if names := _items(_object(following), count) or _items(leading, count):
            # "Acme and Bolt earned $5m and $1m" lists owners, not measures.
            are_owners = all(words[0].capital and kind not in words[0].hinted for words in names[1:])
            return [] if are_owners else _completed(names, kind)
    return earlier if is_continued else []


def _sentence_start(reading: Reading, first: int) -> int:
    floor, raw = max(first - _REACH, 0), reading.raw
    ends = (
        at for at in range(first - 1, floor, -1) if raw[at] in (";", "\n") or (raw[at] == "." and len(raw[at - 1]) > 3)
    )
    return next(ends, floor - 1) + 1


def _clause(tokens: list[Token]) -> list[Token]:
    """The words before a group's verb, from the last number or end of a clause on."""
    end = len(tokens)
    while end and (tokens[end - 1].part in (LINK, FILLER, EMPTY) or tokens[end - 1].text in (":", "by", ",")):
        end -= 1
    start = end
    while start and not _ends_clause(tokens[start - 1]):
        start -= 1
    return tokens[start:end]


def _ends_clause(token: Token) -> bool:
    return token.part == STOP or token.text == "respectively" or (token.text[0].isdecimal() and token.part != WHEN)


def _object(tokens: list[Token]) -> list[Token]:
    """The words that a preposition ties to the numbers before it."""
    is_tied = bool(tokens) and tokens[0].text in word_class("locating") | {"of"}
    return tokens[1 : len(tokens) - (tokens[-1].text == ",")] if is_tied and _clause(tokens)[:1] == tokens[:1] else []


def _items(tokens: list[Token], count: int) -> Names:
    """The last `count` items of "a, b and c"."""
    pieces: Names = [[]]
    for token in tokens:
        if token.text == ",":
            pieces.append([])
        else:
            pieces[-1].append(token)
    last = pieces.pop()
    ands = [at for at, token in enumerate(last) if token.text == "and"]
    if not ands:
        return []
    is_serial = ands[0] == 0 and (count > 2 or len(ands) == 1)  # "a, b, and c and d"
    split = ands[0] if is_serial else ands[-1]
    pieces = [piece for piece in (*pieces, last[:split], last[split + 1 :]) if piece][-count:]
    if len(pieces) < count:
        return []
    chain = chain_before(pieces[0], len(pieces[0]), coordinated=False)
    # In "the rise in sales and profit", what stands before "in" is said of every item, and names none.
    opening = max(
        (at for at, phrase in enumerate(chain) if at and pieces[0][chain[at - 1].stop].text == "in"), default=0
    )
    pieces[0] = pieces[0][chain[opening].start :] if chain else []
    names = [label_from(piece, _first_word(piece), coordinated=True)[0] for piece in pieces]
    return names if all(names) else []


def _first_word(tokens: list[Token]) -> int:
    return next((at for at, token in enumerate(tokens) if token.part == CONTENT), len(tokens))


def _completed(names: Names, kind: str) -> Names:
    """Gives each item the measure that only one states: "gross and net margins", "sales of cars and vans"."""
    first, last = names[0], names[-1]
    links = [at for at, word in enumerate(first) if word.part > EMPTY]
    if links and not any(names_measure(words, kind) for words in names[1:]):
        return [first, *([*first[: links[0] + 1], *words][:MOST_WORDS] for words in names[1:])]
    if len(last) > 1 and kind in last[-1].kinds and not any(names_measure(words, kind) for words in names[:-1]):
        return [*([*words, last[-1]] for words in names[:-1]), last]
    return names

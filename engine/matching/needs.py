"""What a document must be or have for one of a query's words, and how words that are alternatives share that."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from numseek.engine.backends.filters import Filter, all_of, any_of
from numseek.engine.matching.words import Word

JOINING = ("or", "and", ",", "&")


class Need(NamedTuple):
    """A word as the query has it, and the documents that account for it.

    One that fails a need that `is_firm` is surely off the topic. A need that `is_dear` takes vectors to try.
    """

    word: str
    filter: Filter
    is_firm: bool = True
    is_name: bool = False
    is_dear: bool = False


def merged(
    words: Sequence[Word],
    needs: Mapping[Word, Need],
    synonyms: Sequence[tuple[int, int]],
    count: Callable[[Filter], int],
) -> list[Need]:
    """Words joined by "or" are alternatives, and so are two things or two names joined by "and", or a list of them.

    `synonyms` has the spans in which the user's synonyms stand, whose alternatives may be phrases.
    """
    asking = [word for word in words if word in needs]
    groups: list[list[list[Need]]] = []
    for at, word in enumerate(asking):
        previous, need = asking[at - 1] if at else None, needs[word]
        if previous and any(start <= previous.start and word.end <= end for start, end in synonyms):
            groups[-1] += [[]] * (word.link == "or")
            groups[-1][-1].append(need)
        elif previous and needs[previous] is need:
            continue
        elif previous and _is_alternative(previous, asking[at:], needs):
            groups[-1].append([need])
        elif previous and len(groups[-1]) > 1 and _goes_on(word, asking[:at], needs, groups[-1], count):
            groups[-1][-1].append(need)
        else:
            groups.append([[need]])
    for at in reversed(range(1, len(groups))):
        before, choices = groups[at - 1][0], groups[at]
        if len(choices) > 1 and len(groups[at - 1]) == 1 and _is_its_own(before[0], choices, count):
            groups[at - 1 : at + 1] = [[before + choices[0], *choices[1:]]]
    return [group[0][0] if len(group) == len(group[0]) == 1 else _either(group) for group in groups]


def _is_alternative(left: Word, rest: Sequence[Word], needs: Mapping[Word, Need]) -> bool:
    right = rest[0]
    are_things = left.forms.is_thing and right.forms.is_thing and not right.is_aside
    are_alike = are_things or (needs[left].is_name and needs[right].is_name)
    link = next((word.link for word in rest if word.link not in ("", ",")), "") if right.link == "," else right.link
    return right.link == "or" or (link in ("or", "and") and are_alike)


def _goes_on(
    word: Word,
    before: Sequence[Word],
    needs: Mapping[Word, Need],
    choices: list[list[Need]],
    count: Callable[[Filter], int],
) -> bool:
    """Whether a word is part of the last alternative ("Miami or San Jose"), and not of all ("HP or LG laptop")."""
    need = needs[word]
    first = next(each for each in before if needs[each] is choices[0][-1])
    is_alike = choices[-1][-1].is_name if need.is_name else word.forms.is_thing and first.forms.is_thing
    return not word.link and is_alike and not count(all_of(choices[0][-1].filter, need.filter))


def _is_its_own(need: Need, choices: list[list[Need]], count: Callable[[Filter], int]) -> bool:
    """Whether the word before some alternatives is part of the first alone, as in "Los Angeles or Miami"."""
    is_alike = choices[0][0].is_name if need.is_name else len(choices[-1]) > 1 and not choices[0][0].is_name
    return is_alike and not count(all_of(need.filter, *(each.filter for each in choices[-1])))


def _either(phrases: list[list[Need]]) -> Need:
    needs = [need for phrase in phrases for need in phrase]
    return Need(
        " or ".join(" ".join(need.word for need in phrase) for phrase in phrases),
        any_of(*(all_of(*(need.filter for need in phrase)) for phrase in phrases)),
        is_firm=all(need.is_firm for need in needs),
        is_name=all(need.is_name for need in needs),
        is_dear=any(need.is_dear for need in needs),
    )

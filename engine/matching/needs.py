"""What a document must be or have for one of a query's words, and how words that are alternatives share that."""

from collections.abc import Mapping, Sequence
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


def merged(words: Sequence[Word], needs: Mapping[Word, Need], synonyms: Sequence[tuple[int, int]]) -> list[Need]:
    """Words joined by "or" are alternatives, and so are two things or two names joined by "and".

    `synonyms` has the spans in which the user's synonyms stand, whose alternatives may be phrases.
    """
    groups: list[list[list[Need]]] = []
    previous = None
    for word in filter(needs.__contains__, words):
        if previous and any(start <= previous.start and word.end <= end for start, end in synonyms):
            groups[-1] += [[]] * (word.link == "or")
            groups[-1][-1].append(needs[word])
        elif previous and _is_alternative(previous, word, needs):
            groups[-1].append([needs[word]])
        elif not previous or needs[previous] is not needs[word]:
            groups.append([[needs[word]]])
        previous = word
    return [group[0][0] if len(group) == len(group[0]) == 1 else _either(group) for group in groups]


def _is_alternative(left: Word, right: Word, needs: Mapping[Word, Need]) -> bool:
    are_things = left.forms.is_thing and right.forms.is_thing and not right.is_aside
    are_alike = are_things or (needs[left].is_name and needs[right].is_name)
    return needs[left] is not needs[right] and (right.link == "or" or (right.link == "and" and are_alike))


def _either(phrases: list[list[Need]]) -> Need:
    needs = [need for phrase in phrases for need in phrase]
    return Need(
        " or ".join(" ".join(need.word for need in phrase) for phrase in phrases),
        any_of(*(all_of(*(need.filter for need in phrase)) for phrase in phrases)),
        is_firm=all(need.is_firm for need in needs),
        is_name=all(need.is_name for need in needs),
        is_dear=any(need.is_dear for need in needs),
    )

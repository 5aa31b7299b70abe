"""Finds the names that may own a statement's values: subjects and possessors, but no places, sources or objects."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Literal

from numseek.indexer.reading.caches import word_cache
from numseek.indexer.reading.dates.phrases import find_phrases
from numseek.indexer.reading.dates.whens import REPORTED
from numseek.indexer.reading.facts.names import COMPANIES, VERBS, Name, is_common, is_measure, name_cues, names_in
from numseek.indexer.reading.facts.statements import Statement
from numseek.indexer.reading.quantities.reading import Reading
from numseek.indexer.settings import Settings

HOLDINGS, STAND_INS = map(name_cues, ("holdings", "stand ins"))
_OWNING, _NEUTRAL, _MOVING = map(name_cues, ("owning", "neutral verbs", "moving"))
_ADVERBS, _SAYING, _PREPOSITIONS = map(name_cues, ("adverbs", "saying", "prepositions"))
_PLACING = frozenset(("in", "near", "on", "to", "from"))
_SENTENCE_OPENERS = frozenset((":", '"', "-", ")", "*"))
_LAST_LINKS = (["and"], [",", "and"], ["and", "the"])
_LONGEST_ASIDE = 25  # tokens between a subject and its verb
_LONGEST_TITLE = 14  # tokens
_LONGEST_HEADER = 200  # characters

Role = Literal["subject", "possessor", "tag", "label"]


@dataclass(slots=True)
class Owner:
    """A name, or a list of names, that values may belong to.

    A tag and a label own one value only. A tag follows it, as in "$5m for Acme", and a label leads it: "Acme: $5m".
    """

    names: list[str]
    first: int
    after: int
    role: Role


def owners_among(reading: Reading, statement: Statement, names: list[Name], known: set[str]) -> list[Owner]:
    """A statement's owners, in order. `known` holds the keys of the earlier ones, and is added to."""
    owners = []
    for listed in _lists(reading.lower, names) if len(names) > 1 else [names]:
        # In "grew in Spain and Bolt earned", only the last is a subject.
        for group in (listed, listed[-1:]) if len(listed) > 1 else (listed,):
            role = _role(reading, statement, group[0].first, group[-1].after)
            if role and all(_is_name(reading, statement, name, group) or _key(name) in known for name in group):
                owners.append(Owner([name.text for name in group], group[0].first, group[-1].after, role))
                known.update(map(_key, group))
                break
    return owners


@word_cache(1 << 14)
def is_verb(word: str) -> bool:
    return word in VERBS or (word.endswith("ed") and len(word) > 4 and word != "speed")


def is_title(reading: Reading, statement: Statement, name: Name) -> bool:
    """Whether a short line starts with a name, as "Aero X200 review" does and "Spacious Garden Flat" does not."""
    if statement.after > _LONGEST_TITLE or name.first > 1 or reading.raw[statement.after] not in ("\n", ""):
        return False
    stands_out = name.after - name.first > 1 or name.after == statement.after or is_verb(reading.lower[name.after])
    return stands_out and not is_common(reading.lower[name.first])


@lru_cache(maxsize=1024)
def title_of(text: str, settings: Settings) -> str | None:
    """The name that a heading or a header starts with."""
    reading = Reading(text[:_LONGEST_HEADER], settings, query=False)
    periods = {at for phrase in find_phrases(reading) for at in range(phrase.first, phrase.after)}
    names = names_in(reading, 0, reading.count, periods)
    return names[0].text if names and is_title(reading, Statement(0, reading.count, True), names[0]) else None


def _key(name: Name) -> str:
    """What a name is known by later: "Acme" for "Acme Corp", but not "Salt" for "Salt Road"."""
    head = name.text.partition(" ")[0]
    return name.text if is_common(head.lower()) else head


def _lists(lower: list[str], names: list[Name]) -> list[list[Name]]:
    """The names, grouped where they are listed: "Acme, Bolt and Cask", but not "In Spain, Acme and Bolt"."""
    lists = [names[-1:]]
    for right, left in pairwise(reversed(names)):
        link = lower[left.after : right.first]
        goes_on = link == [","] and len(lists[-1]) > 1 and lower[left.first - 1] not in _PLACING
        if goes_on or link in _LAST_LINKS:
            lists[-1].insert(0, left)
        else:
            lists.append([left])
    return lists[::-1]


def _role(reading: Reading, statement: Statement, first: int, after: int) -> Role | None:
    lower = reading.lower
    before = first - 1 - (lower[first - 1] == "the")
    word = lower[before] if before >= statement.first else ""
    after += lower[after] == "." and after + 1 < statement.after
    if lower[after] == "'" and not reading.gaps[after] and "s" in (lower[after + 1], lower[after - 1][-1]):
        owned = reading.raw[after + 1 + (lower[after + 1] == "s")]
        is_place = word in ("in", "near") or (owned.istitle() and not is_common(owned.lower()))  # "Britain's Tesco"
        return None if is_place else "possessor"
    if word in ("of", "at", "for", "by"):
        return _role_after_preposition(lower, statement, before, after)
    if lower[after] == "," and lower[after + 1] in ("which", "whose", "who"):
        return "subject"
    if word in _PREPOSITIONS:
        return None
    if lower[after] in _SAYING or (is_verb(lower[after]) and lower[after + 1] == "that"):
        return "subject" if _speaks_of_itself(lower, first, after) else None
    if _has_verb(reading, statement, after):
        return "subject"
    for value in statement.values:
        is_labelled = lower[after] == ":" or (lower[after] == "(" and lower[value.after] == ")")
        if is_labelled and value.first == after + 1:
            return "label"
        if value.first == after and word in ("and", ",") and value is not statement.values[0]:
            return "label" if value.kind == statement.values[0].kind else None  # "Acme earned $9m and Bolt $4m"
    if word not in ("", ",", "while", "and", "but"):
        return None
    has_model = after - first > 2 and any(token[0].isdecimal() for token in lower[first:after])
    is_measured = lower[after] in REPORTED or lower[after] in HOLDINGS or (has_model and is_measure(lower[after]))
    is_dated = not word and any(phrase.first == after for phrase in statement.phrases)
    return "possessor" if is_measured or is_dated else None


def _role_after_preposition(lower: list[str], statement: Statement, at: int, after: int) -> Role | None:
    """As in "$5m for Acme", "revenue of Acme" and "At Acme, ..."."""
    word, governor = lower[at], lower[at - 1] if at > statement.first else ""
    if word != "of" and any(0 <= at - value.after < 3 for value in statement.values):
        return "tag"
    is_owned = word != "by" and (is_measure(governor) or governor in HOLDINGS)
    return "possessor" if is_owned or (word in ("at", "for") and not governor and lower[after] == ",") else None


def _speaks_of_itself(lower: list[str], first: int, after: int) -> bool:
    """Whether the name before "said" is more than a source: "Acme said its", "Acme said revenue"."""
    said = lower[after + 1 : after + 6]
    is_person = after - first == 2 and lower[after - 1] not in COMPANIES
    return (
        "it" in said or "its" in said or (not is_person and lower[first - 1] != "," and not REPORTED.isdisjoint(said))
    )


def _has_verb(reading: Reading, statement: Statement, at: int) -> bool:
    """Whether a verb follows a name, perhaps after brackets or an aside between commas."""
    lower = reading.lower
    for opener, closer in (("(", ")"), (",", ",")):
        if lower[at] == opener and closer in (aside := lower[at + 1 : min(at + _LONGEST_ASIDE, statement.after)]):
            at += aside.index(closer) + 2
    if lower[at] == "on" and lower[at + 1].endswith("day"):
        at += 2
    while lower[at] in _ADVERBS and lower[at] not in _OWNING:
        at += 1
    return at < statement.after and is_verb(lower[at]) and lower[at + 1] != ":"


def _is_name(reading: Reading, statement: Statement, name: Name, listed: list[Name]) -> bool:
    """Whether capitals mark a name, and not the start of a sentence, a measure's label or an acronym."""
    lower = reading.lower
    following, word = lower[name.after], lower[name.after - 1]
    acts = is_verb(following) and following not in _NEUTRAL and following not in _MOVING and following != "is"
    is_sure = acts or following == "'"
    if name.after - name.first > 1:
        is_label = is_measure(word) and word not in COMPANIES
        return is_sure or not (is_label or all(map(is_common, lower[name.first : name.after])))
    if word in STAND_INS or len(word) == 1:
        return False
    is_acronym = name.text.isupper()
    if name.first > statement.first and lower[name.first - 1] not in _SENTENCE_OPENERS and not is_acronym:
        return not is_measure(word) and (is_sure or not is_common(word))
    if is_common(word):
        return following == "said" and not word.endswith("s") and lower[name.after + 1] in ("it", "its")
    is_doubtful = (
        is_acronym or following in _NEUTRAL or following in (":", "-") or (following in _MOVING and word[-1] == "s")
    )
    return is_sure or len(listed) > 1 or not is_doubtful

"""Tells whether the words that the binder found for a value are its measure, or the thing sought.

In a document, "laptop" may well label $900. In "laptop under $900" it is the topic, and as an attribute it would hide
good documents. A missed attribute costs little, since its words stay in the topic. So a word that the lexicon doesn't
know as a measure is taken only where the wording leaves little doubt.
"""

from numseek.engine.query import vocabulary
from numseek.engine.query.measures import known_start, measures_for
from numseek.engine.query.vocabulary import (
    ANY_MEASURE,
    ARTICLES,
    AUXILIARIES,
    COMPOUNDS,
    INTRODUCERS,
    LIGHT_VERBS,
    MODIFIERS,
    NEGATORS,
    RELATIVES,
    TALLYING,
    query_class,
    singular,
)
from numseek.engine.query.words import VALUE, Clause, Words
from numseek.indexer.reading.facts.phrase import MOST_WORDS
from numseek.indexer.reading.lexicon import NAME, is_assay, lexicon, word_class

_ALSO_NOUNS = frozenset(
    form for form in vocabulary.conjugated("also_nouns") if not lexicon().is_verb(form) or form.endswith("ing")
)
_ABSTRACT_ENDINGS = tuple(query_class("abstract_endings"))
_BEFORE_A_VERB = RELATIVES | AUXILIARIES | NEGATORS | vocabulary.PRONOUNS | {"of"}


def is_introduced(words: Words, start: int) -> bool:
    """Whether the phrase at `start` describes something named earlier, as it does after "with"."""
    at = start - 1 - (words[start - 1] in ARTICLES)
    at -= words[at] == "/"
    if words[at] in ("and", ",", "but", "or", ";"):
        return any(word in INTRODUCERS or word == VALUE for word in words.lower[max(at - 12, 1) : at])
    return words[at] in INTRODUCERS and at > 0 and words[at - 1] not in ("i", "we", "you")


def measure_start(words: Words, clause: Clause, start: int, end: int, has_changed: bool) -> int | None:
    """Where the measure starts in the phrase before a value, or None if the phrase is all the thing sought."""
    # A percentage can be of anything: "EBITDA margin", "sales fell".
    measures = ANY_MEASURE if has_changed else measures_for(clause)
    head_end = _first_of(words, word_class("complements"), start, end)
    head_end -= head_end < end and words[head_end - 1].endswith("ed") and head_end - 1 > start  # "cash provided by"
    head, introduced = words.term(head_end - 1), is_introduced(words, start)
    first = past_verb(words, start, head_end)
    is_listed = (
        introduced
        or first > start
        or head_end < end
        or (start == clause.floor > 0 and clause.value.kind == "data size")
    )
    if (words[head_end - 2] in ("for", "to") and head in ("rent", "sale")) or COMPOUNDS.ending(words.lower, end):
        return None
    if head in query_class("symbols") and not is_assay(clause.value.kind):
        is_large = abs(clause.number) >= 1000 and clause.value.kind == "count"
        if is_large or words.phrase(start, end) != head:
            return None  # "MG under 20000"
    if words[start - 1] == "of" and words[start - 2] in query_class("amounts"):
        return start
    is_part = is_listed and measures.has_thing(head) and not clause.is_bare and not _is_extra(words, head, end)
    if measures.has_noun(head) or is_part or (ANY_MEASURE.has_noun(head) and not _is_of_whole_thing(clause)):
        has_article = words[start - 1] in ARTICLES or words[start - 1] == "whose"
        is_whole = (introduced or first > start) and (has_article or singular(head) not in query_class("standalone"))
        if is_whole and words.phrase(first, end).count(" ") < MOST_WORDS:
            return first
        known = known_start(words, ANY_MEASURE if clause.value.kind == "percent" else measures, start, head_end)
        if known == head_end - 1 > start and singular(head) in vocabulary.VAGUE:
            known = max(words.compound_start(known - 1), start)
            clause.kept += range(known, head_end - 1) if known == start else []
        return known
    if ends_in_verb(words, clause, start, end):
        return end - 1
    if words[end - 1] in LIGHT_VERBS or words[end - 1] in query_class("praise"):
        return None
    if introduced:
        is_short = words.phrase(first, end).count(" ") < MOST_WORDS
        return first if is_short and (has_changed or _labels_value(words, clause, start, end)) else None
    if not _is_labelled_alone(words, clause, end):
        return None
    known = (
        first
        if words[end] == "of" and clause.value.kind in ("money", "count")
        else known_start(words, ANY_MEASURE, start, end)
    )
    if known > start and is_assay(clause.value.kind) and singular(words[known]) in query_class("substances"):
        known = max(words.compound_start(known - 1), start)
    clause.kept += range(known, end) if known == start else []
    return known


def _is_extra(words: Words, head: str, end: int) -> bool:
    """In "flat with parking under $900", the price is the flat's."""
    return words[end] != "of" and lexicon().concepts["surcharge"] in lexicon().entry(head).senses


def ends_in_verb(words: Words, clause: Clause, start: int, end: int) -> bool:
    """Whether a phrase ends in a verb that states the value: "weighing", "that grossed", "that can displace"."""
    verb, subject = words[end - 1], words[end - 2]
    if subject in ARTICLES or subject in vocabulary.SORTING or (subject == "for" and verb.endswith("ing")):
        return False  # "shoes for running"
    has_subject = subject in _BEFORE_A_VERB or (singular(subject) != subject and verb[-1] != "s")
    if verb in measures_for(clause).verbs:
        is_verb = has_subject or verb not in _ALSO_NOUNS or (verb.endswith("ing") and end - start > 1)
        is_inflected = subject in RELATIVES or verb.endswith(("ed", "ing")) or verb in vocabulary.VALUED
        return is_verb and (is_inflected or not clause.is_bare)
    if clause.value.kind == "count" or (verb in LIGHT_VERBS and verb not in ANY_MEASURE.verbs):
        return False
    if has_subject and verb in ANY_MEASURE.verbs and clause.value.kind != "money":
        return True
    is_unknown_verb = subject in ("can", "could") or (subject in RELATIVES and verb.endswith("ed"))
    clause.kept += [end - 1] if is_unknown_verb else []
    return is_unknown_verb


def _labels_value(words: Words, clause: Clause, start: int, end: int) -> bool:
    """For an unknown noun after "with": "ferritin below 30 ng/mL" has a measure, and "touchscreen under 800" none."""
    if words[end] in ("of", ":") or (words[end] in AUXILIARIES and words[start - 1] in ("whose", "the")):
        return not (clause.is_bare and singular(words[end - 1]) in query_class("groupings"))
    if clause.is_bare:
        is_symbol = bool(clause.operator and not clause.operator.phrase[0].isalpha())
        is_likely = is_symbol or clause.sense in ("more", "at_least") or clause.number < 50
    else:
        is_likely = not _is_of_whole_thing(clause)
    return is_likely and bool(clause.sense or clause.is_range)


def _is_labelled_alone(words: Words, clause: Clause, end: int) -> bool:
    """For an unknown noun that nothing introduces: "beta of 0.5", "sepsis lactate over 4 mmol/L"."""
    kind, last = clause.value.kind, words[end - 1]
    is_equated = words[end] == "of" or (clause.sense == "equal" and clause.is_bare)
    if is_equated and (kind == "money" or clause.is_bare) and not words.is_content(clause.last):
        return singular(last) == last and last not in query_class("groupings")
    is_abstract = last.endswith(_ABSTRACT_ENDINGS) and not _is_of_whole_thing(clause)
    is_ratio = clause.is_bare and words[end - 2] == "/" and len(last) == len(words[end - 3]) == 1
    is_compared = bool(clause.sense) or clause.is_range or words[end] in ("of", ":", "=", "-")
    return (is_abstract or is_ratio or is_assay(kind)) and is_compared


def link_to_thing(words: Words, clause: Clause, start: int, end: int) -> int | None:
    """Where a long label goes on to the thing sought, as "price of gold" does and "cost of sales" doesn't."""
    link = _first_of(words, query_class("placing"), start, end)
    return None if link == end or measures_for(clause).has_noun(words.term(end - 1)) else link


def tells_change(words: Words, clause: Clause, at: int) -> bool:
    """Whether a word tells of a change here, as it doesn't in "hikes around 3 hours" or "hair cut for $20"."""
    if "change" not in clause.bound[0].later_rules or not is_change_word(words[at], clause.value.kind):
        return False
    if not clause.bound[0].change and clause.value.kind == "length":
        return False  # "coffee grown above 1,500 m"
    is_verb = lexicon().is_verb(words[at]) or words[at + 1] == "by"
    return is_verb or clause.value.kind == "percent" or measures_for(clause).has_noun(words.term(at - 1))


def is_change_word(word: str, kind: str) -> bool:
    """Whether the word can tell of an increase or a decrease."""
    senses = lexicon().entry(word).senses
    is_named = any(concept.name in ("increase", "decrease") and weight == NAME for concept, weight in senses.items())
    is_named = is_named or word in lexicon().changes.get(kind, ())
    return is_named or word in ("up", "down") or word in word_class("greater") | word_class("lesser")


def is_known(words: Words, clause: Clause, start: int, end: int) -> bool:
    """Whether all the words before a phrase's last are measures or their usual modifiers."""
    leading = words.lower[start : end - 1 - words.term(end - 1).count(" ")]
    return all(word in MODIFIERS or measures_for(clause).has(word) for word in leading)


def may_be_measure(words: Words, clause: Clause, link: str, start: int, end: int) -> bool:
    """For an unknown noun after the value: "with 30 g of inulin", "averaging 25+ ppg"."""
    if link == "in" or end - start >= MOST_WORDS - 2 or (end < len(words) and words[end] == VALUE and clause.is_bare):
        return False
    if clause.is_bare:
        is_led = words[clause.first] in TALLYING or words[clause.first - 1] == "with"
        return is_led and bool(clause.sense) and not (link or clause.attribute) and end == start + 1
    if link == "of":
        has_topic = clause.first > 0 and words[clause.first - 1] not in ARTICLES
        return has_topic and clause.value.kind not in ("length", "duration")
    is_listed = is_introduced(words, clause.first) and words[clause.first - 1] not in (",", "or", "but")
    return is_listed and clause.value.kind != "money" and not clause.attribute


def past_verb(words: Words, start: int, end: int) -> int:
    """The start of a phrase, past any verb or praise that leads it: "pays transfer fees", "good battery life"."""
    for at in range(end - 2, start - 1, -1):
        if words.is_joiner(at + 1) or words.is_joiner(at - 1):
            continue
        is_light = words[at] in LIGHT_VERBS and words[at] not in MODIFIERS and not ANY_MEASURE.has_noun(words[at])
        is_stated = words[at - 1] in RELATIVES and (words[at] in ANY_MEASURE.verbs or words[at] in LIGHT_VERBS)
        if is_light or is_stated or words[at] in query_class("praise"):
            return at + 1
    return start


def _first_of(words: Words, links: frozenset[str], start: int, end: int) -> int:
    """The position of the first of these links in a phrase, or its end. That of "sign-on bonus" is none."""
    for at in range(start + 1, end):
        if words[at] in links and not words.is_joiner(at - 1):
            return at
    return end


def _is_of_whole_thing(clause: Clause) -> bool:
    return clause.value.kind in query_class("whole_kinds") and clause.value.unit not in query_class("fine_units")

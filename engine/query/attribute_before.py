"""Rules for an attribute that comes before its value, and for telling it from the thing sought."""

from numseek.engine.query import vocabulary
from numseek.engine.query.attributes import (
    LONGEST,
    TALLYING,
    is_introduced,
    known_start,
    measures_for,
    names_measure,
)
from numseek.engine.query.vocabulary import (
    ANY_MEASURE,
    ARTICLES,
    AUXILIARIES,
    LIGHT_VERBS,
    MODIFIERS,
    NEGATORS,
    PRAISE,
    RELATIVES,
    measures_of,
    singular,
)
from numseek.engine.query.words import VALUE, Clause, Words

# Values of these kinds mostly describe the whole thing sought, whatever word comes before them.
_WHOLE_THING = ("money", "mass", "length", "area", "volume", "duration", "frequency", "power", "energy", "count")
_FINE_UNITS = ("gram", "milligram", "microgram", "nanometer", "micrometer", "millisecond", "electron_volt")
_ABSTRACT_ENDINGS = ("tion", "sion", "ity", "ness", "ance", "ence", "ancy", "ency")
_AMOUNTS = ("number", "amount", "level", "quantity", "count", "total", "percentage")
# "Highest rated under $20" sorts by rating, and caps the price.
_SORTING = ("highest", "lowest", "best", "top", "most")
_LINKS = ("of", ":", "=", "-")
_HOVERING = ("running", "standing", "sitting", "hovering", "staying")
_CHANGING = ("grew", "rose", "fell", "dropped", "increased", "decreased", "growing", "rising")
_BEFORE_A_VERB = RELATIVES | AUXILIARIES | NEGATORS | vocabulary.PRONOUNS | {"of"}


def read(words: Words, clause: Clause) -> None:
    """Take the attribute that comes before the operator: "with a weight of", "battery life", "that grossed"."""
    end = _skip_links(words, clause)
    start = _phrase_start(words, clause.floor, end)
    if start < end:
        for rule in (_known_noun, _known_verb, _noun_before_preposition, _unknown_noun, _unknown_verb):
            if rule(words, clause, start, end):
                return
    elif words[end - 1] == VALUE or words[end - 2] in vocabulary.PREPOSITIONS:
        _noun_before_preposition(words, clause, end - 1, end)


def _known_noun(words: Words, clause: Clause, start: int, end: int) -> bool:
    """As in "laptop battery life over", "with a front camera resolution of"."""
    if words[end - 2] == "per":
        head_end = end - 2
    else:
        head_end = end - (words[end - 1] == "range" and words[end - 2] in ("price", "salary", "pay", "age", "budget"))
    measures, head = measures_for(clause), words[head_end - 1]
    introduced = is_introduced(words, start)
    is_listed = (
        introduced
        or (end - start > 2 and words[end - 2] in LIGHT_VERBS)
        or (start == clause.floor > 0 and end - start == 1 and clause.value.kind == "data size")
    )
    if not (measures.has_noun(head) or (measures.has_thing(head) and is_listed and not clause.is_bare)):
        return False
    if words[head_end - 2] in ("for", "to") and head in ("rent", "sale"):
        return False
    if not names_measure(words, clause, start, head_end):
        return False
    # A percentage can be of anything: "revenue growth", "EBITDA margin".
    first = known_start(words, ANY_MEASURE if clause.value.kind == "percent" else measures, start, head_end)
    if words[first - 1] == "to" and first - 1 > start:
        first -= 2
    phrase_start = _without_verb(words, start, head_end)
    has_article = words[start - 1] in ARTICLES or words[start - 1] == "whose"
    if (introduced or phrase_start > start) and (has_article or singular(head) not in vocabulary.STANDALONE):
        first = phrase_start if words.phrase(phrase_start, head_end).count(" ") < LONGEST - 1 else first
    elif first == head_end - 1 > start and singular(head) in vocabulary.VAGUE:
        first = max(words.compound_start(first - 1), start)
        clause.kept += range(first, head_end - 1) if first == start else []
    _take(words, clause, first, end if words[end - 2] == "per" else head_end)
    if words[first - 1] == "of" and words[first - 2] in _AMOUNTS and first - 2 >= clause.floor:
        clause.first = first - 2
    return True


def _known_verb(words: Words, clause: Clause, start: int, end: int) -> bool:
    """As in "weighing", "that grossed", "priced at"."""
    verb = words[end - 1]
    subject = words[end - 2]
    has_subject = subject in _BEFORE_A_VERB or (singular(subject) != subject and verb[-1] != "s")
    if verb in measures_for(clause).verbs:
        is_verb = has_subject or verb not in vocabulary.ALSO_NOUNS or (verb.endswith("ing") and end - start > 1)
    else:
        # "Shoes for running under $100" is not about running.
        is_verb = has_subject and verb in ANY_MEASURE.verbs and clause.value.kind not in ("money", "count")
    if not is_verb or subject in ARTICLES or subject in _SORTING:
        return False
    if clause.is_bare and not (
        words[end - 2] in RELATIVES or verb.endswith(("ed", "ing")) or verb in ("sleeps", "serves")
    ):
        return False
    if words[end - 2] == "for" and verb.endswith("ing"):
        return False
    # As in "whose sales grew".
    measures_subject = verb in _CHANGING and is_introduced(words, start) and ANY_MEASURE.has_noun(subject)
    _take(words, clause, known_start(words, ANY_MEASURE, start, end - 1) if measures_subject else end - 1, end)
    if words[end] == "of" and verb.endswith("s") and not has_subject:
        clause.kept.append(end - 1)  # a noun after all: "oil spills of"
    elif subject == "to" and words[end - 3] == "able" and end - 3 >= clause.floor:
        clause.first = end - 3
    counted = clause.is_count_noun and clause.value.unit not in ("person", "time")
    if counted or verb.startswith(TALLYING):
        clause.attribute = None
    return True


def _noun_before_preposition(words: Words, clause: Clause, start: int, end: int) -> bool:
    """As in "interest rates on savings accounts above", "the number of employees is"."""
    link = start - 1 - (words[start - 1] in ARTICLES)
    if link <= clause.floor or words[link] not in ("of", "in", "on", "for", "within", "at", "during"):
        return False
    head, measures = words[link - 1], measures_for(clause)
    if not measures.has_noun(head) or not (clause.sense or clause.is_range or end < clause.first):
        return False
    if words[link - 2] in ("for", "to") or not names_measure(words, clause, clause.floor, link):
        return False
    outer = _phrase_start(words, clause.floor, link)
    if words[link] == "of" and head in _AMOUNTS:
        _take(words, clause, start, end)
        clause.first = known_start(words, measures, outer, link)
        return True
    introduced = is_introduced(words, outer)
    first = _without_verb(words, outer, link) if introduced else known_start(words, measures, outer, link)
    clause.attribute = words.phrase(first, link)
    clause.apart += range(first, link + (words[link] == "of"))
    return True


def _unknown_noun(words: Words, clause: Clause, start: int, end: int) -> bool:
    """As in "with a bounce of", "with ferritin below 30 ng/mL"."""
    first = _without_verb(words, start, end)
    if words[end - 1] in LIGHT_VERBS or words[end - 1] in PRAISE or words.phrase(first, end).count(" ") >= LONGEST - 1:
        return False
    kind, link = clause.value.kind, words[end]
    if not is_introduced(words, start):
        # What a concentration measures is named last: "sepsis lactate over 4 mmol/L".
        is_abstract = words[end - 1].endswith(_ABSTRACT_ENDINGS) and not _is_of_whole_thing(clause)
        is_ratio = clause.is_bare and words[end - 2] == "/" and len(words[end - 1]) == len(words[end - 3]) == 1
        if is_abstract or is_ratio or "concentration" in kind or kind.endswith(" per volume") or kind == "trace share":
            first = known_start(words, ANY_MEASURE, start, end)
            clause.kept += range(first, end) if first == start else []
            return bool(clause.sense or clause.is_range or link in _LINKS) and _take(words, clause, first, end)
        return False
    is_symbol = bool(clause.operator and not clause.operator.phrase[0].isalpha())
    linked = link in ("of", ":") or (link in AUXILIARIES and words[start - 1] in ("whose", "the"))
    if linked and not (clause.is_bare and clause.sense is None and words[start - 1] not in ARTICLES):
        return _take(words, clause, first, end)
    if clause.is_bare:
        # "Laptop with touchscreen under 800" is a price.
        likely = is_symbol or clause.sense in ("more", "at_least") or clause.number < 50
    else:
        likely = not _is_of_whole_thing(clause)
    return likely and bool(clause.sense or clause.is_range) and _take(words, clause, first, end)


def _unknown_verb(words: Words, clause: Clause, start: int, end: int) -> bool:
    """As in "companies that repaid", "pumps that can displace"."""
    verb, before = words[end - 1], words[end - 2]
    is_verb = before in ("can", "could") or (before in ("that", "who", "which") and verb.endswith("ed"))
    if not is_verb or verb in LIGHT_VERBS or clause.value.kind == "count":
        return False
    clause.kept.append(end - 1)
    return _take(words, clause, end - 1, end)


def _skip_links(words: Words, clause: Clause) -> int:
    """The end of the words before "of", "is", "that should not be" and the like."""
    end = clause.first
    while end > max(clause.floor, clause.first - 6):
        word = words[end - 1]
        is_link = (
            word in _LINKS or word in AUXILIARIES or word in NEGATORS or word in ("at", "to", "(", "that", "which")
        )
        follows_verb = word in ("for", "in", "by") and words[end - 2] in measures_for(clause).verbs
        is_link = is_link or (word in _HOVERING and words[end - 2] in AUXILIARIES and end - 2 > clause.floor)
        if not (is_link or follows_verb or word in ("ranging", "reaching", "totaling", "totalling", "amounting")):
            break
        end -= 1
    return end


def _phrase_start(words: Words, floor: int, end: int) -> int:
    start = end
    while start > max(floor, end - 2 * LONGEST) and (words.is_content(start - 1) or _is_ratio(words, start - 1, end)):
        start -= 1
    return start


def _is_ratio(words: Words, at: int, end: int) -> bool:
    """Whether a small word here is part of an attribute: "GDP per capita", "debt to equity"."""
    if words[at] == "per":
        return at == end - 2 and ANY_MEASURE.has_noun(words[at - 1])
    return (
        words[at] == "to" and at < end - 1 and all(map(measures_of("money").has_noun, (words[at - 1], words[at + 1])))
    )


def _without_verb(words: Words, start: int, end: int) -> int:
    """The start of a phrase, past any verb or praise that leads it: "pays transfer fees", "good battery life"."""
    for at in range(end - 2, start - 1, -1):
        if words.is_joiner(at + 1) or words.is_joiner(at - 1):
            continue
        is_verb = words[at] in LIGHT_VERBS or (words[at] in ANY_MEASURE.verbs and words[at - 1] in RELATIVES)
        if (is_verb and words[at] not in MODIFIERS and not ANY_MEASURE.has_noun(words[at])) or words[at] in PRAISE:
            return at + 1
        if is_verb and words[at - 1] in RELATIVES:
            return at + 1
    return start


def _is_of_whole_thing(clause: Clause) -> bool:
    return clause.value.kind in _WHOLE_THING and clause.value.unit not in _FINE_UNITS


def _take(words: Words, clause: Clause, start: int, end: int) -> bool:
    clause.attribute, clause.first = words.phrase(start, end), min(start, clause.first)
    return True

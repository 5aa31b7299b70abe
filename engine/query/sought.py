"""Tells whether the words that the binder found for a value are its measure, or the thing sought.

In a document, "laptop" may well label $900. In "laptop under $900" it is the topic, and as an attribute it would hide
good documents. A missed attribute costs little, since its words stay in the topic. So a word that the lexicon doesn't
know as a measure is taken only where the wording leaves little doubt.
"""

from numseek.engine.query import vocabulary
from numseek.engine.query.implied import implied_by
from numseek.engine.query.measures import known_start, measures_for, measures_of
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
from numseek.engine.query.worded import DIGIT_COUNT, SIGN
from numseek.engine.query.words import VALUE, Clause, Words
from numseek.indexer.reading.facts.phrase import MOST_WORDS
from numseek.indexer.reading.lexicon import NAME, lexicon, word_class
from numseek.indexer.reading.quantities.operators import adjectives, operators

# Values of these kinds mostly describe the whole thing sought, whatever word comes before them.
_WHOLE_THING = ("money", "mass", "length", "area", "volume", "duration", "frequency", "power", "energy", "count")
_FINE_UNITS = ("gram", "milligram", "microgram", "nanometer", "micrometer", "millisecond", "electron_volt")
_ADJECTIVES = {adjective.word: adjective for adjective in adjectives()}
_LINKS = query_class("links") | AUXILIARIES | NEGATORS | LIGHT_VERBS | TALLYING | {"range"}
_ALSO_NOUNS = frozenset(
    form for form in vocabulary.conjugated("also_nouns") if not lexicon().is_verb(form) or form.endswith("ing")
)
_BEFORE_A_VERB = RELATIVES | AUXILIARIES | NEGATORS | vocabulary.PRONOUNS | {"of"}


def take_before(words: Words, clause: Clause) -> None:
    """Takes what the binder found before the value, as far as it is a measure."""
    named = _named(words, clause, clause.floor, clause.first)
    operator, change = clause.first, ""
    if named and _tells_change(words, clause, named[-1]):
        clause.first, change = named.pop(), clause.bound[0].change
    if len(named) > 1 and words[named[0]] in query_class("amounts") and words[named[0] + 1] == "of":
        named = [at for at in named if at > named[0] + 1] or named
    if named:
        start, end = _phrase_around(words, named, clause.floor, clause.first)
        link = _link_to_thing(words, clause, start, end)
        if link or not all(word in _LINKS or word in ARTICLES for word in words.lower[end : clause.first]):
            _take_apart(words, clause, start, link or end)
        elif (first := _measure_start(words, clause, start, end, bool(change))) is not None:
            _take(words, clause, first, end)
    if change in ("increase", "decrease"):
        clause.attribute = f"{clause.attribute or ''} {change}".strip()
    elif clause.first == operator and operator > clause.floor and words.is_content(operator - 1):
        # The binder may have preferred the words after the value, as in "earned over $5M in revenue".
        is_known = words[operator - 1] in ANY_MEASURE.verbs and not clause.attribute
        if is_known and _is_verb(words, clause, clause.floor, operator):
            _take(words, clause, operator - 1, operator)


def take_after(words: Words, clause: Clause) -> None:
    """Takes what the binder found inside or after the value, as far as it is a measure."""
    bound = clause.bound[-1]
    inside = [at for at in bound.named_at if bound.first <= at < bound.after]
    clause.modifiers = (
        words.text[words.reading.start(inside[0]) : words.reading.end(inside[-1])].lower() if inside else ""
    )
    if clause.value.unit == "star" and singular(words[clause.last]) in ("rating", "rated"):
        clause.last += 1
    ceiling = next((at for at in words.values if at > clause.at), len(words))
    if not (named := _named(words, clause, clause.last, ceiling)):
        return
    if adjective := next((at for at in named if at <= clause.last + 1 and words[at] in word_class("adjectives")), None):
        _take_adjective(words, clause, adjective)
    elif bound.change in ("increase", "decrease") and not clause.attribute:
        if clause.value.kind != "percent" and singular(words[named[-1]]) in word_class("things"):
            return  # "a 2 hour hike"
        subject = [words[at] for at in named if not _is_change_word(words[at])]
        clause.attribute, clause.last = " ".join([*subject, bound.change]), named[-1] + 1
    elif not clause.is_count_noun and (not clause.attribute or clause.attribute in measures_for(clause).verbs):
        start, end = _phrase_around(words, named, clause.last, _next_operator(words, clause.last, ceiling))
        link = " ".join(words.lower[clause.last : start])
        if link in ("", "of", "in", "to", "'", "-") and start < end:
            _take_noun_after(words, clause, link, start, end, named)


def is_introduced(words: Words, start: int) -> bool:
    """Whether the phrase at `start` describes something named earlier, as it does after "with"."""
    at = start - 1 - (words[start - 1] in ARTICLES)
    at -= words[at] == "/"
    if words[at] in ("and", ",", "but", "or", ";"):
        return any(word in INTRODUCERS or word == VALUE for word in words.lower[max(at - 12, 1) : at])
    return words[at] in INTRODUCERS and at > 0 and words[at - 1] not in ("i", "we", "you")


def _named(words: Words, clause: Clause, first: int, last: int) -> list[int]:
    tokens = (token for mention in clause.bound for token in mention.named_at)
    return [at for at in words.holding(tokens) if first <= at < last]


def _phrase_around(words: Words, named: list[int], floor: int, ceiling: int) -> tuple[int, int]:
    """The noun phrase that holds the first of the binder's words, and as many more of them as follow unbroken."""
    start = end = named[0]
    while start > max(floor, named[0] - 2 * MOST_WORDS) and words.is_content(start - 1):
        start -= 1
    if start - 2 >= floor and words[start - 1] == "to" and _are_amounts(words[start - 2], words[start]):
        start -= 2  # "debt to equity"
    while end < min(ceiling, named[0] + 2 * MOST_WORDS) and (end in named or words.is_content(end)):
        end += 1
    while end - 1 > named[0] and end - 1 not in named and _is_link_verb(words[end - 1]):
        end -= 1
    return start, end - (words[end - 1] == "range" and end - 1 not in named)


def _link_to_thing(words: Words, clause: Clause, start: int, end: int) -> int | None:
    """Where a long label goes on to the thing sought, as "price of gold" does and "cost of sales" doesn't."""
    link = _first_of(words, query_class("placing"), start, end)
    return None if link == end or measures_for(clause).has_noun(words.term(end - 1)) else link


def _first_of(words: Words, links: frozenset[str], start: int, end: int) -> int:
    """The position of the first of these links in a phrase, or its end. That of "sign-on bonus" is none."""
    return next((at for at in range(start + 1, end) if words[at] in links and not words.is_joiner(at - 1)), end)


def _are_amounts(*nouns: str) -> bool:
    return all(map(measures_of("money").has_noun, nouns))


def _is_link_verb(word: str) -> bool:
    return word in _LINKS and word.endswith(("s", "ed", "ing")) and not ANY_MEASURE.has_noun(word)


def _is_change_word(word: str) -> bool:
    senses = lexicon().entry(word).senses
    is_named = any(concept.name in ("increase", "decrease") and weight == NAME for concept, weight in senses.items())
    return is_named or word in ("up", "down") or word in word_class("greater") | word_class("lesser")


def _tells_change(words: Words, clause: Clause, at: int) -> bool:
    """Whether a word tells of a change here, as it doesn't in "hikes around 3 hours" or "hair cut for $20"."""
    if not _is_change_word(words[at]) or "change" not in clause.bound[0].later_rules:
        return False
    if not clause.bound[0].change and clause.value.kind == "length":
        return False  # "coffee grown above 1,500 m"
    is_verb = lexicon().is_verb(words[at]) or words[at + 1] == "by"
    return is_verb or clause.value.kind == "percent" or measures_for(clause).has_noun(words.term(at - 1))


def _measure_start(words: Words, clause: Clause, start: int, end: int, has_changed: bool) -> int | None:
    """Where the measure starts in the phrase before a value, or None if the phrase is all the thing sought."""
    # A percentage can be of anything: "EBITDA margin", "sales fell".
    measures = ANY_MEASURE if has_changed else measures_for(clause)
    head_end = _first_of(words, word_class("complements") | {"per"}, start, end)
    head_end -= head_end < end and words[head_end - 1].endswith("ed") and head_end - 1 > start  # "cash provided by"
    head, introduced = words.term(head_end - 1), is_introduced(words, start)
    first = _past_verb(words, start, head_end)
    is_listed = (
        introduced
        or first > start
        or head_end < end
        or (start == clause.floor > 0 and clause.value.kind == "data size")
    )
    if (words[head_end - 2] in ("for", "to") and head in ("rent", "sale")) or COMPOUNDS.ending(words.lower, end):
        return None
    if words[start - 1] == "of" and words[start - 2] in query_class("amounts"):
        return start
    # In "flat with parking under $900", the price is the flat's.
    is_extra = words[end] != "of" and lexicon().concepts["surcharge"] in lexicon().entry(head).senses
    is_part = measures.has_thing(head) and is_listed and not clause.is_bare and not is_extra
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
    if _is_verb(words, clause, start, end):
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
    clause.kept += range(known, end) if known == start else []
    return known


def _is_verb(words: Words, clause: Clause, start: int, end: int) -> bool:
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
    is_abstract = last.endswith(tuple(query_class("abstract_endings"))) and not _is_of_whole_thing(clause)
    is_ratio = clause.is_bare and words[end - 2] == "/" and len(last) == len(words[end - 3]) == 1
    is_substance = "concentration" in kind or kind.endswith(" per volume") or kind == "trace share"
    is_compared = bool(clause.sense) or clause.is_range or words[end] in ("of", ":", "=", "-")
    return (is_abstract or is_ratio or is_substance) and is_compared


def _take(words: Words, clause: Clause, first: int, end: int) -> None:
    """Makes a phrase the attribute, unless it is a verb that adds nothing to the value's noun."""
    is_verb = first == end - 1 and words[first] in ANY_MEASURE.verbs and not measures_for(clause).has_noun(words[first])
    counted = clause.is_count_noun and clause.value.unit not in ("person", "time")
    clause.attribute = None if is_verb and (counted or words[first] in TALLYING) else words.phrase(first, end)
    if is_verb and words[end] == "of" and words[first].endswith("s"):
        clause.kept.append(first)  # a noun after all: "oil spills of"
    has_lead = (words[first - 1] == "of" and words[first - 2] in query_class("amounts")) or words.lower[
        first - 2 : first
    ] == ["able", "to"]
    clause.first = first - 2 if has_lead and first - 2 >= clause.floor else first
    clause.rules += clause.bound[0].later_rules


def _take_apart(words: Words, clause: Clause, start: int, end: int) -> None:
    """Takes a measure that the thing sought parts from its value: "interest rates on savings accounts above"."""
    measures = measures_for(clause)
    is_compared = clause.sense or clause.is_range or words[clause.first - 1] in _LINKS
    if not (is_compared and words[end] in query_class("placing") and measures.has_noun(words.term(end - 1))):
        return
    if words[end - 2] not in ("for", "to"):
        first = (
            _past_verb(words, start, end) if is_introduced(words, start) else known_start(words, measures, start, end)
        )
        clause.attribute = words.phrase(first, end)
        clause.apart += range(first, end + (words[end] == "of"))
        clause.rules += clause.bound[0].later_rules


def _take_adjective(words: Words, clause: Clause, at: int) -> None:
    """As in "30 inches deep" and "5 km away". The attribute is the noun for it."""
    adjective, word = _ADJECTIVES.get(words[at]), words[at]
    if words.is_joiner(at + 1) or (word == "high" and ANY_MEASURE.has(words[at + 1])) or word == "ago":
        return
    senses = [concept for concept in lexicon().entry(word).senses if clause.value.kind in concept.kinds]
    noun = implied_by(adjective, clause) if adjective else senses[-1].name if senses else None
    if noun:
        clause.last = at + 1
        if not clause.attribute or clause.attribute in measures_for(clause).verbs or noun != "duration":
            clause.attribute = noun
        clause.rules += clause.bound[-1].later_rules


def _take_noun_after(words: Words, clause: Clause, link: str, start: int, end: int, named: list[int]) -> None:
    """As in "16GB RAM", "in annual revenue", "to charge". In "2TB SSD" and "100W power adapter", it is the thing."""
    measures = measures_for(clause)
    introduced = (
        is_introduced(words, clause.first) or bool(clause.attribute) or clause.value.rule in (SIGN, DIGIT_COUNT)
    )
    follows_topic = any(map(words.is_content, range(max(clause.first - 8, 0), clause.first)))
    heads = (last for last in range(end, start, -1) if measures.has(words.term(last - 1)) and not words.is_joiner(last))
    last = next((last for last in heads if introduced or _is_known(words, clause, start, last)), 0)
    if link == "to":
        is_timed = words[named[0]] in measures.verbs or words[clause.first - 1] in LIGHT_VERBS
        start = named[0]
        last = start + 1 if is_timed and clause.value.kind == "duration" and not clause.attribute else 0
    elif last and not introduced and not link and words[last - 1] not in vocabulary.PARTS:
        is_thing = measures.has_thing(words.term(last - 1))
        if is_thing and not (follows_topic and clause.value.kind == "data size"):
            return
        if (is_thing and not clause.floor) or (not follows_topic and words.is_content(last)):
            clause.kept += range(start, last)
    elif not last and _may_be_measure(words, clause, link, start, end):
        last = end
        clause.kept += [] if clause.is_bare else range(start, end)
    if last and not (words[last] in ("of", ":", "is") and last - 1 not in named):
        clause.attribute, clause.last = words.phrase(start, last), last
        clause.rules += clause.bound[-1].later_rules


def _is_known(words: Words, clause: Clause, start: int, end: int) -> bool:
    leading = words.lower[start : end - 1 - words.term(end - 1).count(" ")]
    return all(word in MODIFIERS or measures_for(clause).has(word) for word in leading)


def _may_be_measure(words: Words, clause: Clause, link: str, start: int, end: int) -> bool:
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


def _next_operator(words: Words, first: int, ceiling: int) -> int:
    """Where the first operator or sort command from `first` on starts."""
    known = operators("queries")
    for at in range(first, min(ceiling, first + 2 * MOST_WORDS)):
        names_extreme = words[at] in ("max", "maximum") and singular(words[at + 1]) in vocabulary.EXTREMES
        phrases = (known.before, known.after, vocabulary.SORT_COMMANDS)
        if any(found.starting(words.lower, at) for found in phrases) and not names_extreme:
            return at
    return ceiling


def _past_verb(words: Words, start: int, end: int) -> int:
    """The start of a phrase, past any verb or praise that leads it: "pays transfer fees", "good battery life"."""
    for at in range(end - 2, start - 1, -1):
        if words.is_joiner(at + 1) or words.is_joiner(at - 1):
            continue
        is_light = words[at] in LIGHT_VERBS and words[at] not in MODIFIERS and not ANY_MEASURE.has_noun(words[at])
        is_stated = words[at - 1] in RELATIVES and (words[at] in ANY_MEASURE.verbs or words[at] in LIGHT_VERBS)
        if is_light or is_stated or words[at] in query_class("praise"):
            return at + 1
    return start


def _is_of_whole_thing(clause: Clause) -> bool:
    return clause.value.kind in _WHOLE_THING and clause.value.unit not in _FINE_UNITS

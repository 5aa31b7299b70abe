"""Finds the words that say what a clause's value measures, and tells them from the thing sought.

A wrong attribute hides good documents, while a missing one only lets more quantities decide. So an unknown word is
taken only where the wording leaves little doubt.
"""

from numseek.engine.query import vocabulary
from numseek.engine.query.vocabulary import (
    ANY_MEASURE,
    ARTICLES,
    AUXILIARIES,
    INTRODUCERS,
    LIGHT_VERBS,
    MODIFIERS,
    NEGATORS,
    PRAISE,
    RELATIVES,
    Measures,
    measures_of,
    singular,
)
from numseek.engine.query.words import VALUE, Clause, Words
from numseek.indexer.quantities.operators import Adjective, adjectives, operators

_LONGEST = 4
_DIMENSIONS = {adjective.word: adjective for adjective in adjectives() if adjective.rises and adjective.noun}
_OTHER_DIMENSIONS = {"away": "distance", "across": "diameter", "diagonally": "diagonal"}
# Values of these kinds mostly describe the whole thing sought, whatever word comes before them.
_WHOLE_THING = ("money", "mass", "length", "area", "volume", "duration", "frequency", "power", "energy", "count")
_SMALL_MASSES = ("gram", "milligram", "microgram")
_LINKS = ("of", ":", "=", "-")


def read_before(words: Words, clause: Clause) -> None:
    """Take the attribute that comes before the operator: "with a weight of", "battery life", "that grossed"."""
    end = _skip_links(words, clause)
    start = _phrase_start(words, clause.floor, end)
    if start < end:
        for rule in (_known_noun, _known_verb, _noun_before_preposition, _unknown_noun, _unknown_verb):
            if rule(words, clause, start, end):
                return
    elif words[end - 1] == VALUE or words[end - 2] in vocabulary.PREPOSITIONS:
        _noun_before_preposition(words, clause, end - 1, end)


def read_after(words: Words, clause: Clause) -> None:
    """Take the attribute that follows the value: "30 inches deep", "16GB of RAM", "in revenue", "to charge"."""
    if _dimension(words, clause) or (clause.value.kind == "count" and clause.value.unit):
        return
    link = words[clause.last] if words[clause.last] in ("of", "in", "to", "'") else ""
    start = clause.last + bool(link)
    end = start
    while end < start + _LONGEST and words.is_content(end) and not _starts_operator(words, end):
        end += 1
    if link == "to":
        _purpose(words, clause, start, end)
    elif start < end and not _known_noun_after(words, clause, start, end):
        _unknown_noun_after(words, clause, link, start, end)


def implied_by(adjective: Adjective, clause: Clause) -> str | None:
    """The attribute that an adjective names beside this value. "Higher than 5%" names none."""
    kind = clause.value.kind
    if kind == "duration" and adjective.noun in ("length", "speed"):
        return "duration" if adjective.noun == "length" else "time"
    if adjective.word in ("high", "low"):
        return adjective.noun if kind == "length" else None
    return adjective.noun or None if adjective.kind in (kind, "") or kind == "count" else None


def known_start(words: Words, measures: Measures, start: int, end: int) -> int:
    """Where the attribute that ends at `end` starts, going back over known words only."""
    first = end - 1
    while first > start and end - first < _LONGEST:
        if words.is_joiner(first - 1) and first - 2 >= start:
            first -= 2
        elif words[first - 1] in MODIFIERS or measures.has_noun(words[first - 1]):
            first -= 1
        elif first - 1 > start and measures.has_thing(words[first - 1]):
            first -= 1
        else:
            break
    return first


def _measures(clause: Clause) -> Measures:
    return ANY_MEASURE if clause.is_bare else measures_of(clause.value.kind)


def _starts_operator(words: Words, at: int) -> bool:
    known = operators("queries")
    found = known.before.starting(words.lower, at) or known.after.starting(words.lower, at)
    names_extreme = words[at] in ("max", "maximum") and singular(words[at + 1]) in vocabulary.EXTREMES
    return bool(found or vocabulary.SORT_COMMANDS.starting(words.lower, at)) and not names_extreme


def _skip_links(words: Words, clause: Clause) -> int:
    """The end of the words before "of", "is", "that should not be" and the like."""
    end = clause.first
    while end > max(clause.floor, clause.first - 6):
        word = words[end - 1]
        is_link = (
            word in _LINKS or word in AUXILIARIES or word in NEGATORS or word in ("at", "to", "(", "that", "which")
        )
        follows_verb = word in ("for", "in", "by") and words[end - 2] in _measures(clause).verbs
        if not (is_link or follows_verb or word in ("ranging", "reaching", "totaling", "totalling", "amounting")):
            break
        end -= 1
    return end


def _phrase_start(words: Words, floor: int, end: int) -> int:
    start = end
    while start > max(floor, end - 2 * _LONGEST) and (words.is_content(start - 1) or _is_per(words, start - 1, end)):
        start -= 1
    return start


def _is_per(words: Words, at: int, end: int) -> bool:
    return words[at] == "per" and at == end - 2 and ANY_MEASURE.has_noun(words[at - 1])


def _is_introduced(words: Words, start: int) -> bool:
    """Whether the phrase at `start` describes something named earlier, as it does after "with"."""
    at = start - 1 - (words[start - 1] in ARTICLES)
    at -= words[at] == "/"
    if words[at] in ("and", ",", "but", "or", ";"):
        return any(word in INTRODUCERS or word == VALUE for word in words.lower[max(at - 12, 1) : at])
    return words[at] in INTRODUCERS and at > 0 and words[at - 1] not in ("i", "we", "you")


def _without_verb(words: Words, start: int, end: int) -> int:
    """The start of a phrase, past any verb or praise that leads it: "pays transfer fees", "good battery life"."""
    for at in range(end - 2, start - 1, -1):
        is_verb = words[at] in LIGHT_VERBS or (words[at] in ANY_MEASURE.verbs and words[at - 1] in RELATIVES)
        if (is_verb and words[at] not in MODIFIERS and not ANY_MEASURE.has_noun(words[at])) or words[at] in PRAISE:
            return at + 1
        if is_verb and words[at - 1] in RELATIVES:
            return at + 1
    return start


def _take(words: Words, clause: Clause, start: int, end: int) -> bool:
    clause.attribute, clause.first = words.phrase(start, end), min(start, clause.first)
    return True


def _known_noun(words: Words, clause: Clause, start: int, end: int) -> bool:
    """ "laptop battery life over", "with a front camera resolution of"."""
    if words[end - 2] == "per":
        head_end = end - 2
    else:
        head_end = end - (words[end - 1] == "range" and words[end - 2] in ("price", "salary", "pay", "age", "budget"))
    measures, head = _measures(clause), words[head_end - 1]
    introduced = _is_introduced(words, start)
    if not (measures.has_noun(head) or (measures.has_thing(head) and introduced and not clause.is_bare)):
        return False
    if words[head_end - 2] in ("for", "to") and head in ("rent", "sale"):
        return False
    if not _names_measure(words, clause, start, head_end):
        return False
    first = known_start(words, measures, start, head_end)
    phrase_start = _without_verb(words, start, head_end)
    has_article = words[start - 1] in ARTICLES or words[start - 1] == "whose"
    if (introduced or phrase_start > start) and (has_article or singular(head) not in vocabulary.STANDALONE):
        first = phrase_start if head_end - phrase_start < _LONGEST else first
    elif first == head_end - 1 > start and singular(head) in vocabulary.VAGUE:
        first -= 1
        clause.kept += [first] if first == start else []
    _take(words, clause, first, end if words[end - 2] == "per" else head_end)
    return True


def _names_measure(words: Words, clause: Clause, start: int, end: int) -> bool:
    """For a head with several meanings: a "market cap" is an amount of money, and a "baseball cap" is not."""
    if singular(words[end - 1]) not in ("range", "cap", "office", "point", "flow", "tag"):
        return True
    if clause.value.kind != "money" and not (clause.is_bare and words[end - 1] in ("cap", "office", "tag")):
        return True
    return end - start > 1 and words[end - 2] in ("market", "mkt", "box", "price", "cash", "salary")


def _known_verb(words: Words, clause: Clause, start: int, end: int) -> bool:
    """ "weighing", "that grossed", "priced at"."""
    verb = words[end - 1]
    if verb not in _measures(clause).verbs or (words[end - 2] in ("for", "to") and verb == "rent"):
        return False
    if clause.is_bare and not (
        words[end - 2] in RELATIVES or verb.endswith(("ed", "ing")) or verb in ("sleeps", "serves")
    ):
        return False
    if words[end - 2] == "for" and verb.endswith("ing"):
        return False
    _take(words, clause, end - 1, end)
    counted = clause.value.kind == "count" and clause.value.unit not in (None, "person", "time")
    if counted or verb.startswith(("measur", "total", "averag")):
        clause.attribute = None
    return True


def _noun_before_preposition(words: Words, clause: Clause, start: int, end: int) -> bool:
    """ "interest rates on savings accounts above", "the number of employees is"."""
    link = start - 1 - (words[start - 1] in ARTICLES)
    if link <= clause.floor or words[link] not in ("of", "in", "on", "for", "within", "at", "during"):
        return False
    head, measures = words[link - 1], _measures(clause)
    if not measures.has_noun(head) or not (clause.sense or clause.is_range or end < clause.first):
        return False
    if words[link - 2] in ("for", "to") or not _names_measure(words, clause, clause.floor, link):
        return False
    outer = _phrase_start(words, clause.floor, link)
    if words[link] == "of" and head in ("number", "amount", "level", "quantity", "count", "total", "percentage"):
        _take(words, clause, start, end)
        clause.first = known_start(words, measures, outer, link)
        return True
    introduced = _is_introduced(words, outer)
    first = _without_verb(words, outer, link) if introduced else known_start(words, measures, outer, link)
    clause.attribute = words.phrase(first, link)
    clause.apart += range(first, link + (words[link] == "of"))
    return True


def _unknown_noun(words: Words, clause: Clause, start: int, end: int) -> bool:
    """ "with a bounce of", "with ferritin below 30 ng/mL"."""
    first = max(_without_verb(words, start, end), end - _LONGEST + 1)
    if words[end - 1] in LIGHT_VERBS or words.is_joiner(first) or words[end - 1] in PRAISE:
        return False
    kind, link = clause.value.kind, words[end]
    if not _is_introduced(words, start):
        # What a concentration measures is named last: "sepsis lactate over 4 mmol/L".
        if "concentration" in kind or kind.endswith(" per volume") or kind == "trace share":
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
        likely = kind not in _WHOLE_THING or clause.value.unit in _SMALL_MASSES
    return likely and bool(clause.sense or clause.is_range) and _take(words, clause, first, end)


def _unknown_verb(words: Words, clause: Clause, start: int, end: int) -> bool:
    """ "companies that repaid", "pumps that can displace"."""
    verb, before = words[end - 1], words[end - 2]
    is_verb = before in ("can", "could") or (before in ("that", "who", "which") and verb.endswith("ed"))
    if not is_verb or verb in LIGHT_VERBS or clause.value.kind == "count":
        return False
    clause.kept.append(end - 1)
    return _take(words, clause, end - 1, end)


def _dimension(words: Words, clause: Clause) -> bool:
    """ "30 inches deep", "18-year-old", "5 km away"."""
    at = clause.last + (words[clause.last] == "-")
    word, kind = words[at], clause.value.kind
    if words.is_joiner(at + 1):
        return False
    if word in _OTHER_DIMENSIONS and kind == "length":
        noun: str | None = _OTHER_DIMENSIONS[word]
    elif adjective := _DIMENSIONS.get("old" if word == "olds" else word):
        is_idiom = word in ("high", "fast", "heavy", "hot", "warm") and ANY_MEASURE.has(words[at + 1])
        noun = None if is_idiom or kind not in ("length", "duration") else implied_by(adjective, clause)
    else:
        return False
    if noun:
        clause.last = at + 1
        if not clause.attribute or clause.attribute in _measures(clause).verbs or noun != "duration":
            clause.attribute = noun
    return bool(noun)


def _known_noun_after(words: Words, clause: Clause, start: int, end: int) -> bool:
    """ "16GB RAM", "in annual revenue", "6-inch screen"."""
    measures = _measures(clause)
    if clause.attribute and clause.attribute not in measures.verbs:
        return False
    introduced = _is_introduced(words, clause.first) or bool(clause.attribute)
    for last in range(end, start, -1):
        head = words[last - 1]
        if not measures.has(head) or not _names_measure(words, clause, start, last) or words.is_joiner(last):
            continue
        if not introduced and not all(
            word in MODIFIERS or measures.has(word) for word in words.lower[start : last - 1]
        ):
            continue
        if _leads_next_value(words, clause, last):
            continue
        if measures.has_thing(head) and not introduced and start == clause.last:
            # "Laptop 512GB SSD" has one, while "2TB SSD" is one.
            if clause.value.kind != "data size" or not any(
                map(words.is_content, range(max(clause.first - 8, 0), clause.first))
            ):
                return False
            clause.kept += range(start, last)
        clause.attribute, clause.last = words.phrase(start, last), last
        return True
    return False


def _leads_next_value(words: Words, clause: Clause, last: int) -> bool:
    """Whether the noun that ends at `last` has a better claim on the next value: "$500 size 15 inch"."""
    following = last + (words[last] in ("of", ":", "is"))
    if found := operators("queries").before.starting(words.lower, following):
        following = found[1]
    if following not in words.values:
        return False
    if words[last] in ("of", ":", "is"):
        return True
    head = words[last - 1]
    is_general = measures_of("other").has_noun(head) and measures_of("money").has_noun(head)
    return clause.is_bare or (is_general and clause.value.kind == "money")


def _unknown_noun_after(words: Words, clause: Clause, link: str, start: int, end: int) -> None:
    """ "with 30 g of inulin", "with 20% more"."""
    if clause.is_bare or link == "in" or (clause.attribute and clause.attribute not in _measures(clause).verbs):
        return
    has_topic = clause.first > 0 and words[clause.first - 1] not in ARTICLES
    if link == "of":
        likely = has_topic and clause.value.kind not in ("length", "duration")
    else:
        likely = _is_introduced(words, clause.first) and words[clause.first - 1] not in (",", "or", "but")
        likely = likely and clause.value.kind != "money" and not clause.attribute
    if likely and end - start < _LONGEST and not _leads_next_value(words, clause, end):
        if not (_starts_operator(words, end) and ANY_MEASURE.has_noun(words[end - 1])):
            clause.attribute, clause.last = words.phrase(start, end), end
            clause.kept += range(start, end)


def _purpose(words: Words, clause: Clause, start: int, end: int) -> None:
    """ "2 hours to fully charge", "$5M to build"."""
    at = start + words[start].endswith("ly")
    takes = any(
        word.startswith(("take", "taking", "took", "need", "requir"))
        for word in words.lower[max(clause.first - 2, 0) : clause.first]
    )
    if at < end and clause.value.kind == "duration" and not clause.attribute:
        if takes or words[at] in _measures(clause).verbs:
            clause.attribute, clause.last = words[at], at + 1

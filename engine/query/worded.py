"""Values that a query gives in words: "negative EPS", "double-digit growth"."""

from numseek.engine.query.vocabulary import DIGITS, FUNCTION_WORDS, query_class
from numseek.engine.query.words import Clause, Words
from numseek.indexer.reading.facts.phrase import LONGEST_RUN
from numseek.indexer.reading.lexicon import ANY_KIND, NAME, Concept, lexicon, word_class
from numseek.indexer.reading.quantities.reading import Reading
from numseek.indexer.reading.quantity import Mention

SIGN, DIGIT_COUNT = "sign", "digit count"
_SIGNS = frozenset(("negative", "positive"))
_FIRST_WORDS = _SIGNS.union(DIGITS)


def values(reading: Reading) -> list[Mention]:
    """A mention for each such value that stands beside a measure which can have it."""
    found, lower = [], reading.lower
    for at in reading.positions(_FIRST_WORDS):
        word = lower[at]
        if word in _SIGNS and lower[at - 1] not in query_class("before_result"):
            is_predicate = lower[at - 1] in word_class("being") and not _phrase(reading, at + 1)
            phrase = lower[max(at - 3, 0) : at - 1] if is_predicate else _phrase(reading, at + 1)
            if any(concept.name in query_class("signed") for concept in _concepts(phrase)):
                found.append(_mention(reading, at, at + 1, [0], None, SIGN))
        elif word in DIGITS and lower[end := at + 1 + (lower[at + 1] == "-")] in ("digit", "digits"):
            phrase = _phrase(reading, end + 1) or [w for w in lower[max(at - 3, 0) : at] if w not in FUNCTION_WORDS]
            if any(concept.kinds & {"percent", ANY_KIND} for concept in _concepts(phrase)):
                found.append(_mention(reading, at, end + 1, DIGITS[word], "percent", DIGIT_COUNT))
    return found


def _phrase(reading: Reading, first: int) -> list[str]:
    """The words from `first` up to a small word, an operator or a mark."""
    phrase = []
    for word in reading.lower[first : first + LONGEST_RUN + 2]:
        if word != "-" and (not word.isalpha() or word in FUNCTION_WORDS):
            break
        phrase.append(word)
    return phrase


def _concepts(phrase: list[str]) -> list[Concept]:
    """What a phrase's last telling word names: "interest" in "interest rates"."""
    words = lexicon()
    for word in reversed(words.paired(phrase)):
        if word.removesuffix("s") != "rate":
            least = 0 if word in word_class("hinting_nouns") else NAME
            return [concept for concept, weight in words.entry(word).senses.items() if weight >= least]
    return []


def _mention(reading: Reading, first: int, after: int, ends: list[float], unit: str | None, rule: str) -> Mention:
    span = reading.start(first), reading.end(after - 1)
    return Mention(float(ends[0]), float(ends[-1]), unit, unit or "count", *span, rule, None, first, after)


def read_sense(words: Words, clause: Clause) -> None:
    """Such a value has its operator in it."""
    if clause.value.rule == SIGN:
        clause.sense = "less" if words.phrase(clause.at, clause.at + 1) == "negative" else "more"
    elif clause.value.rule == DIGIT_COUNT and not clause.is_range:
        clause.sense = "at_least"


def settle(_: Words, clause: Clause) -> None:
    """Growth is a percentage, and documents state a negative one as a decrease."""
    if clause.value.rule == SIGN and clause.attribute and clause.head == "increase":
        clause.value.unit = clause.value.kind = "percent"
        if clause.sense == "less":
            clause.attribute, clause.sense = clause.attribute.removesuffix("increase") + "decrease", "more"

"""What the scanner's rules share: the text being read, and the amounts found in it so far."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache, partial
from typing import NamedTuple

from numseek.indexer.reading import wordlists
from numseek.indexer.reading.caches import word_cache
from numseek.indexer.reading.conventions import decimal_mark
from numseek.indexer.reading.dates.calendar import Calendar
from numseek.indexer.reading.quantities.spellings import Lexicon, lexicon_for
from numseek.indexer.reading.quantities.units import Unit, resolve
from numseek.indexer.reading.quantity import Mention
from numseek.indexer.reading.text.markup import Plain
from numseek.indexer.reading.text.tokens import Tokens
from numseek.indexer.settings import Settings

_SENTENCE_ENDS = frozenset(("", "\n", ";", "!", "?"))
_STOPS = frozenset(".!?\n•")


def cues(section: str) -> frozenset[str]:
    """A list of words from context.txt."""
    return wordlists.words("context.txt", section)


class Doubt(IntEnum):
    """How much a number looks like part of a name."""

    NONE = 0
    SOME = 1  # "Boeing 747": dropped, unless a range, a list or a size gives it a unit
    LABEL = 2  # "chapter 7": dropped


@dataclass(slots=True)
class Amount:
    """A number with what has been read around it. `first` and `after` are token positions.

    Attributes:
        digits: The number without its magnitude.
        form: "integer" (plain digits), "decimal", "grouped", "fraction", "words", or "odd" for those that need a unit
            to be believed ("007", "1,5").
        at: The position of the number itself.
        power: The power of ten of its magnitude.
        high: The upper end, once it has become a range.
    """

    digits: float
    form: str
    at: int
    first: int
    after: int
    power: int = 0
    unit: str | None = None
    kind: str = "count"
    rule: str = "number"
    high: float | None = None
    attribute: str | None = None
    doubt: Doubt = Doubt.NONE

    @property
    def value(self) -> float:
        """The number with its magnitude multiplied out."""
        return scaled(self.digits, self.power) if self.power else self.digits

    def forget_year(self) -> None:
        """Takes back the reading as a year, once a neighbour shows it to be a plain number."""
        if self.kind == "year":
            self.kind, self.attribute = "count", None

    @property
    def is_plain_integer(self) -> bool:
        """Whether it is digits alone, as labels and years are."""
        return self.form == "integer" and not self.power


class About(NamedTuple):
    """Where a text is a field's value: the field's name, and its record's text. Or a document's calendar."""

    field: str = ""
    title: str = ""
    calendar: Calendar | None = None


NOWHERE = About()


class Reading(Tokens):
    """One text, without its markup, under one choice of settings. Every stage of the reader works on these tokens.

    Attributes:
        numerals: The positions of the tokens that are in digits.
        stops: The positions of the marks that may end a sentence.
    """

    __slots__ = (
        "about",
        "calendar",
        "decimal_comma",
        "lexicon",
        "numerals",
        "plain",
        "query",
        "resolve",
        "settings",
        "stops",
    )

    def __init__(self, source: str, settings: Settings, query: bool, about: About = NOWHERE) -> None:
        self.about = about
        self.plain = Plain(source, query)
        super().__init__(self.plain.text)
        # Only numerals and "/" sort between "." and ":", and comparing is the quickest test.
        self.numerals = [at for at, token in enumerate(self.raw) if token < ":" and token > "." and token != "/"]
        self.stops = self.positions(_STOPS)
        self.settings = settings
        self.query, self.calendar = query, about.calendar
        self.lexicon, self.resolve, self.decimal_comma = _prepared(settings)

    def set_unit(self, amount: Amount, unit: str | None, after: int | None = None, rule: str | None = None) -> None:
        """Gives an amount its unit and kind, and extends it."""
        amount.unit, amount.kind = unit, self.resolve(unit).kind
        amount.after = after or amount.after
        amount.rule = rule or amount.rule

    def touches(self, at: int) -> bool:
        """Whether a token is a word or numeral with no space before it."""
        return not self.gaps[at] and self.raw[at][:1].isalnum()

    def link(self, left: Amount, right: Amount) -> str:
        """The words between two amounts, without the full stop of an abbreviation."""
        words = self.lower[left.after : right.first]
        if words and words[0] == "." and left.unit and (len(self.raw[left.after - 1]) <= 3 or words[1:] == ["plus"]):
            del words[0]
        return " ".join(words)

    def distance(self, amount: Amount | Mention, words: frozenset[str], before: int = 8, after: int = 0) -> int:
        """How many tokens away the nearest of these words is, within the sentence. 0 if there is none in reach."""
        lower, found = self.lower, 0
        for step in range(1, before + 1):
            at = amount.first - step
            if lower[at] in words:
                found = step
                break
            if lower[at] in _SENTENCE_ENDS or (lower[at] == "." and len(lower[at - 1]) > 4):
                break
        for step, word in enumerate(lower[amount.after : amount.after + min(after, found or after)], 1):
            if word in words:
                return step
            if word in _SENTENCE_ENDS:
                break
        return found


@lru_cache(maxsize=32)
def _prepared(settings: Settings) -> tuple[Lexicon, Callable[[str | None], Unit], bool]:
    """What follows from the settings. Units have a cache here too, since hashing the settings for each is slow."""
    resolved = word_cache(4096)(partial(resolve, settings=settings))
    return lexicon_for(settings), resolved, decimal_mark(settings.locale) == ","


def scaled(digits: float, power: int) -> float:
    """A number times a power of ten, worked in decimal so that 0.000123M is exactly 123."""
    mantissa, _, exponent = repr(digits).partition("e")
    return float(f"{mantissa}e{power + int(exponent or 0)}")


def tidy(value: float) -> float:
    """A computed value without the noise in its last binary digits."""
    return float(f"{value:.14g}")

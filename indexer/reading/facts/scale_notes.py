"""Reads what a caption or header says of a table's scale and currency: "(in millions, except per share)", "€m"."""

import re
from typing import NamedTuple

from numseek.indexer.reading import wordlists
from numseek.indexer.reading.caches import text_cache, word_cache
from numseek.indexer.reading.patterns import deferred
from numseek.indexer.reading.quantities.units import read_unit, resolve
from numseek.indexer.reading.text.layout import table_words
from numseek.indexer.reading.text.shapes import SIGN
from numseek.indexer.settings import Settings

_POWERS = {word: int(power) for word, power in wordlists.pairs("tables.txt", "scales").items()}
_WORD = r"(?i:thousand|million|billion|trillion|lakh|crore)"
_NAME = rf"(?:(?:U\.S\.|[A-Z][A-Za-z]{{1,11}})\ ){{0,2}}(?i:{'|'.join(sorted(table_words('currency names')))})"
_CURRENCY = rf"(?:{SIGN}|\b{_NAME}\b|\b[A-Z]{{3}}(?![A-Z]))"
_NOTE = deferred(
    rf"""(?P<before>{_CURRENCY})(?:\ amounts)?,?\ ?(?:(?i:in)\ )?\(?['’‘]?
        (?P<short>{_WORD}|000|(?i:m[mn]?|mln|mio|mil|bn?|k|cr))['’]?[sS]?(?![\w²³/]|[.,]\d|\.\w)
    | \b(?P<prefix>[kKmMT])(?P<code>{SIGN})(?![\w])
    | (?P<opening>\b(?i:in)\ |[(\[]|^|,\ )['’‘]?(?P<word>{_WORD}|(?<![\d,.])000|(?i:mn|bn|mio\.?))['’]?[sS]?(?!\w)
        (?:,?\ (?:(?i:of)\ )?(?P<after>{_CURRENCY})|(?P<counted>\ (?i:of)\ \w+))?""",
    re.VERBOSE | re.MULTILINE,
)
_MAY_NOTE = deferred(rf"illion|ILLION|(?i:thousand|lakh|crore|\b(?:[mb]n|mio)\b)|000|{SIGN}|[A-Z]{{3}}")
_ONLY_CURRENCY = deferred(rf"(?:\b(?i:in)\ |\()({_CURRENCY})(?![\w ]?\d)")
_SHARES = deferred(r"(?<!per )(?<!per-)(?<!per common )\bshares?\b", re.IGNORECASE)
_ONLY_SHARES = deferred(r"(?i)^\W*(?:number of )?shares?(?: amounts| data)?,? ?\(?in\b")
_MONEY = deferred(rf"{SIGN}|dollars|amounts", re.IGNORECASE)
_EXCEPTION = deferred(r"[^()\n]{0,40}?\b(?:except|excluding|other than)\b([^()\n]{0,160})", re.IGNORECASE)
_AMOUNT = deferred(r"\d(?<!\b(?:19|20)\d\d)\s{0,2}\Z")
_RUNS_ON = deferred(r" (?!except|unless|and|for|with)[a-z]")
_NOTE_ENDS = deferred(r"[.\n](?!\s*\()|[^\n]{120}")
_CLAUSE = deferred(r"[^();.\n]{0,60}\Z")


class Scale(NamedTuple):
    """What a note says. A power is None where the note gives none.

    Attributes:
        shares: The power of ten of numbers of shares.
        excepted: The words after "except", in lower case.
    """

    power: int | None = None
    currency: str | None = None
    shares: int = 0
    excepted: str = ""


@text_cache(1024)
def read_scale(text: str, settings: Settings) -> Scale:
    """The last note in a text, with those in the same brackets."""
    scale, previous_end = Scale(), 0
    for found in _NOTE.finditer(text) if _MAY_NOTE.search(text) else ():
        currency = currency_named(found["before"] or found["code"] or found["after"] or "", settings)
        if not (currency or found["word"]) or _is_prose(found):
            continue
        power = _POWERS[(found["short"] or found["prefix"] or found["word"]).lower().rstrip(".")]
        clause = _CLAUSE.search(text, max(previous_end, found.start() - 60), found.start())
        subject = (clause[0] if clause else "") + found[0]
        goes_on = scale.power is not None and not _NOTE_ENDS.search(text, previous_end, found.start())
        of_shares = bool(_SHARES.search(subject))
        previous_end = found.end()
        if goes_on and of_shares:
            scale = scale._replace(shares=power)
        elif goes_on and _MONEY.search(subject):
            scale = scale._replace(power=power, currency=currency)
        elif of_shares and not currency and _ONLY_SHARES.search(subject):
            scale = Scale(shares=power)
        elif not goes_on or ")" in text[: found.start()][-3:]:
            exception = _EXCEPTION.match(text, found.end())
            excepted = exception[1].lower() if exception else ""
            covers_shares = of_shares or not (currency or _SHARES.search(excepted))
            scale = Scale(power, currency, power if covers_shares else 0, excepted)
    if not scale.currency:
        named = (currency_named(name, settings) for name in _ONLY_CURRENCY.findall(text[-200:]))
        scale = scale._replace(currency=next(filter(None, named), None))
    return scale


def _is_prose(found: re.Match[str]) -> bool:
    """Whether the words belong to an amount or a sentence: "5 EUR million", "sold in thousands of shops"."""
    text, start = found.string, found.start()
    if found["opening"] in ("(", "[") or not start or text[start - 1] == "(":
        return False
    if not found["opening"] and _AMOUNT.search(text, max(start - 8, 0), start):
        return True
    runs_on = found[0].endswith("s") and not found["after"] and _RUNS_ON.match(text, found.end())
    return bool(found["word"] and (found["counted"] or runs_on))


@word_cache(4096)
def without_scale(text: str) -> str:
    """A label without its note of scale."""
    return _NOTE.sub(lambda found: "(" if found["opening"] == "(" else " ", text)


@text_cache(256)
def currency_named(text: str, settings: Settings) -> str | None:
    """The code of the currency that a sign or a name stands for. Words before the name are passed over."""
    words = text.replace("U.S.", "US").split()
    for first in range(len(words)):
        unit = read_unit(" ".join(words[first:]), settings)
        if unit == "pound":
            return "GBP"
        if unit and resolve(unit, settings).currency == unit:
            return unit
    return None

"""Finds the name on a document's cover, and the other ways to call what bears it."""

import math
import re
from collections import Counter
from collections.abc import Iterator

from numseek.indexer.reading import wordlists
from numseek.indexer.reading.dates.period import MONTHS
from numseek.indexer.reading.facts.names import is_common
from numseek.indexer.reading.patterns import deferred


def cover_words(section: str) -> frozenset[str]:
    """A list of words from covers.txt."""
    return wordlists.words("covers.txt", section)


def _any_of(section: str) -> str:
    phrases = sorted(cover_words(section), key=len, reverse=True)
    return "|".join(re.escape(phrase).replace("_", r"\s+").replace("'", "['’]") for phrase in phrases)


_FORMS, _GROUPS, _GENERIC = map(cover_words, ("legal forms", "groups", "generic"))
_GENRE = deferred(
    rf"(?i)\b(?:(?P<manual>{_any_of('manuals')})|{_any_of('reports')}|(?:{_any_of('announcing')})\b[^\n.|]{{0,60}}\b(?:results|earnings)"
    r"|(?:[QH][1-4]|FY\s?\d+|20\d\d)\s(?:results|earnings)|results for the (?:[\w-]+ ){1,3}(?:ended|to(?= \d)))\b"
)
_WORD = r"(?:[A-Z\d][\w'’+&-]*+(?:\.[\w-]++)*+|[a-z]{1,2}[A-Z][\w-]*+)\.?"
_NAME = deferred(rf"{_WORD}(?:,? (?:(?:&|and|of|de|AND) )?(?:{_WORD}|plc\b)){{0,6}}")
_PIECE = deferred(r"[^\n\f|#*_()®™]+")
_AROUND_GENRE = deferred(
    r"(?i)\b(?:(?:FY|fiscal|Q[1-4]|H[12]|first|second|third|fourth|full|half|form)\b|(?:FY ?)?20\d\d\b|FY\d\d).*"
    r"|\s[-–—:]\s.*|:.*"
)
# "Installation and" belongs to the "Operating Instructions" that follow.
_ALSO_GENRE = deferred(r"(?i)(?:\b[a-z]+, )*\b[a-z]+,? (?:and|&) $")
_OF_GENRE = deferred(r"(?:\s+20\d\d)?\s*(?:[-–—:,]|(?i:for|of)(?: the)?)\s+")
_SELF = deferred(
    r"(?:,? (?:and|together with) (?:all )?(?:its )?(?:\w+ )?subsidiaries|,? \((?:the )?[“\"]?(?:company|we|group)\b)"
)
_FIRM = deferred(
    r"\b(?:[A-Z][\w&’'.-]*+(?<![a-z]{4}\.) (?:& )?){1,4}?"
    r"(?:(?<= )|(?<=, ))(?:Inc|Corporation|Corp|Ltd|Limited|plc|PLC|AG|SE)\b"
)
_QUOTED = deferred(r"[“\"]([A-Z][^“”\"]{1,30}?)[,.]?[”\"]")
_TICKER = deferred(
    rf"\b(?i:{_any_of('symbols')})\b(?::\s*|\s+[“\"]|(?s:.){{0,300}}?\|\s(?=[A-Z]{{1,5}}\s\|))([A-Z]{{1,5}})\b"
)
CODE = deferred(r"(?=[\w-]*\d)(?=[\w-]*[A-Za-z])[A-Za-z\d][\w-]{2,}")
_OFTEN = 20
_MOST_CANDIDATES, _LONGEST_TITLE, _LONG = 40, 160, 1500


def name_on(cover: str, text: str) -> tuple[str, bool] | None:
    """The name of a document's subject, and whether that is a product. Only a report or a manual has one."""
    is_long = len(text) >= _LONG
    genre = _GENRE.search(cover if is_long else cover[:_LONGEST_TITLE].partition(". ")[0].partition("\n")[0])
    if not genre and cover.startswith("#"):
        genre = _GENRE.search(cover, 0, _LONGEST_TITLE)
    if not genre:
        return _part_in_title(cover, text) if is_long else None
    scores: dict[str, float] = {}
    lower = text.lower()
    for name, merit in _candidates(cover, text, genre):
        if _core(name) and len(scores) < _MOST_CANDIDATES and (merit or not _is_generic(_core(name), text)):
            uses = max(lower.count(short.lower()) for short in _shortened(name, text) or [" ".join(_core(name))])
            is_self = any(_SELF.match(lower, found.end()) for found in re.finditer(re.escape(name.lower()), lower))
            merit += math.log(max(uses, 1)) / 2 + 2 * is_self + 2 * (_core(name) != name.split()) - len(scores) / 4
            scores.setdefault(name, merit)
    best = max(scores, key=scores.__getitem__, default=None)
    if not best or scores[best] < 1:
        return None
    name = _as_usually_written(best, text)
    return (name.removeprefix("The "), True) if genre["manual"] else (name, False)


def names_of(subject: str, text: str, *, is_product: bool = False) -> tuple[str, ...]:
    """The full name, its short forms, the text's own names for it, its initials and its ticker."""
    core = _core(subject) or subject.split()
    names = [subject, " ".join(core), " ".join(core).replace(" & ", " and ")]
    if is_product:
        starts = [start for start in _shortened(subject, text) if not _is_kin(start, core, text)]
        return tuple(dict.fromkeys([*names, *filter(CODE.fullmatch, core), *starts, *_tails(core, text)]))
    names += _shortened(subject, text)
    if len(subject.split()) > len(core):
        names += [f"{' '.join(core)} {form}" for form in ("Inc", "Corp", "Corporation", "Company", "Co")]
    for found in list(re.finditer(rf"(?i){re.escape(subject)}[^()\n.]{{0,60}}\(([^()]{{0,160}})", text))[:3]:
        names += [
            name
            for name in _QUOTED.findall(found[1])
            if name[0] == core[0][0] and _core(name) and not _is_generic(name.split(), text)
        ]
    initials = "".join(word[0] for word in re.split("[ -]", " ".join(core)) if word[0].isupper() or word == "&")
    if len(initials) > 1 and ("&" in initials or len(re.findall(rf"\b{re.escape(initials)}\b", text)) > 2):
        names.append(initials)
    names += [name[:-2] for name in names if name[-2:].lower() in ("'s", "’s")]
    tickers = _TICKER.findall(text, 0, 10_000)[:1]
    # A ticker may be cut from a better-known name, as GOOGL is.
    brands = Counter(word for one in tickers if len(one) > 3 for word in re.findall(rf"\b{one.title()}[a-z]+", text))
    names += [word for word, count in brands.most_common(1) if count > _OFTEN and not _is_generic([word], text)]
    return tuple(dict.fromkeys(names + tickers))


def _candidates(cover: str, text: str, genre: re.Match[str]) -> Iterator[tuple[str, float]]:
    """Names, with what their places are worth: beside the word for the document, alone in a line, or a firm's."""
    start = max(cover.rfind(mark, 0, genre.start()) for mark in "\n|#\f") + 1
    before = _AROUND_GENRE.sub("", _ALSO_GENRE.sub("", cover[start : genre.start()]))
    before = before.strip(" *_-–—:,").removesuffix("’s").removesuffix("'s")
    link = _OF_GENRE.match(cover, genre.end())
    after = _NAME.match(cover, link.end()) if link else None
    if (titled := _NAME.match(before)) and (titled.end() == len(before) or genre["manual"]):
        yield _trimmed(titled[0], text, genre), 0 if _is_generic(_core(titled[0]), "") and " " not in before else 2
    elif after and not _is_generic(after[0].split(), text):
        yield _trimmed(after[0], text, genre), 2
    pieces = list(filter(None, map(str.strip, _PIECE.findall(cover))))
    is_subtitle = genre["manual"] and "".join(pieces[1:2]).endswith(genre[0]) and not CODE.search(" ".join(pieces[:3]))
    for at, piece in enumerate(pieces):
        found = _NAME.match(piece)
        if found and not _GENRE.search(piece) and len(piece) < _LONGEST_TITLE:
            name = _trimmed(found[0], text, genre)
            is_code = genre["manual"] and CODE.fullmatch(name.split()[-1])
            if is_subtitle and not at and found.end() == len(piece) and not _is_generic(_core(name), text):
                yield name, 1.0  # with no model number, the title over "User manual" is all there is
            elif is_code or (found.end() == len(piece) and not piece.split()[0].isdecimal()):
                yield name, float(bool(is_code)) or 2.0 * (_bare(name.split()[-1]) in _FORMS and not genre["manual"])
    if not genre["manual"]:
        yield from ((name, 0) for name in dict.fromkeys(_FIRM.findall(text, 0, 100_000)))


def _trimmed(name: str, text: str, genre: re.Match[str]) -> str:
    """A product's name ends with its model: "LM317" in "LM317 Adjustable Regulator"."""
    words = name.split()
    code = next((at for at, word in enumerate(words) if CODE.fullmatch(word.rstrip(",."))), None)
    if genre["manual"] and code is not None:
        return " ".join(words[: code + 1]).rstrip(",.")
    return name if _bare(words[-1]) in _FORMS else name.rstrip(".")


def _part_in_title(cover: str, text: str) -> tuple[str, bool] | None:
    """The part number that opens a text with tables or pages, which goes on to speak of it."""
    first = next(iter(cover.lstrip("# \n").split(maxsplit=1)), "").rstrip(",:")
    is_laid_out = "\f" in text or "|---" in text
    return (
        (first, True)
        if is_laid_out and CODE.fullmatch(first) and first[0].isupper() and text.count(first) > 2
        else None
    )


def _bare(word: str) -> str:
    return word.lower().replace(".", "").rstrip(",")


def _core(name: str) -> list[str]:
    """A name's words without its article and legal form."""
    words = re.sub(r"(?i)\.com\b", "", name).replace(",", " ").split()
    while words and (_bare(words[-1]) in _FORMS | _GROUPS or words[-1] == "&"):
        words.pop()
    return words[1:] if words and words[0].lower() == "the" else words


def _is_generic(words: list[str], text: str) -> bool:
    """Whether none of some words is a name by itself. The text tells, by writing one in lower case."""
    return all(
        (len(word) < 3 and not CODE.fullmatch(word) and not (word[0].isdecimal() and word[-1].isalpha()))
        or word in _GENERIC
        or word in MONTHS
        or not any(map(str.isalpha, word))
        or (is_common(word) and not _is_capitalised(word, text))
        or (text.count(f" {word} ") > 1 and not _is_capitalised(word, text))
        for word in map(_bare, words)
    )


def _is_capitalised(word: str, text: str) -> bool:
    return len(re.findall(rf"[a-z,] {re.escape(word.title())}\b", text)) > 2 * text.count(f" {word} ")


def _shortened(name: str, text: str) -> list[str]:
    """How a name starts, as "Thermo Fisher" and "Colgate" do, and its last word if the text uses that alone."""
    core = " ".join(_core(name))
    starts = [core[: found.start()] for found in re.finditer(r"(?<=\w)(?: |-(?=[A-Z][A-Za-z]{4}))|$", core)]
    shortened = [
        start for start in starts if not _is_generic(start.split(), text) and not start.endswith((" and", " of"))
    ]
    *rest, last = core.split() or [""]
    alone = text.count(last.title()) - text.count(f"{rest[-1].title()} {last.title()}") if rest else 0
    is_after_initials = rest and _is_generic(rest, text) and rest[0].endswith(".")
    return shortened + [last] * bool((alone > 2 or is_after_initials) and not _is_generic([last], text))


def _is_kin(start: str, core: list[str], text: str) -> bool:
    """Whether the text always goes on after the start of a product's name, which may then be another model's."""
    length = len(start.split())
    return 1 < length < len(core) and 1 < text.count(" ".join(core[: length + 1])) == text.count(start)


def _tails(core: list[str], text: str) -> list[str]:
    """A product's name without its maker's."""
    return [" ".join(core[at:]) for at in range(1, len(core)) if not _is_generic(core[at:], text)]


def _as_usually_written(name: str, text: str) -> str:
    """A cover may set a name in capitals that the text doesn't."""
    written = re.findall(f"(?i){re.escape(name)}", text) if name.isupper() else ()
    return next((one for one in written if not one.isupper() and not one.islower()), name)

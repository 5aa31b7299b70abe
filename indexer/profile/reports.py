"""What a report's facts keep beyond those of other texts: their whole names, their fiscal periods and their standing.

Among thousands of numbers, one that is merely the best is no evidence. So a report's fact decides only if the query and
its whole name account for each other, and these are what the engine tells that by.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterator, Sequence
from functools import cache, lru_cache, partial
from itertools import dropwhile, islice, takewhile

from numseek.indexer.document import Document
from numseek.indexer.profile.names import CODE
from numseek.indexer.profile.subject import Profile
from numseek.indexer.reading.dates.calendar import Calendar, closing_of
from numseek.indexer.reading.dates.keys import names_of
from numseek.indexer.reading.dates.period import Period
from numseek.indexer.reading.facts.context import OF_OWNED_FACT, OF_REPORT, Place, stems_of
from numseek.indexer.reading.facts.lines import tidy
from numseek.indexer.reading.lexicon import lexicon
from numseek.indexer.reading.line_items import Item, listed, measures_in, spelled, split_asides, stems_for, terms_in
from numseek.indexer.reading.patterns import deferred
from numseek.indexer.reading.quantity import DATE_KINDS, Line, Mention
from numseek.indexer.reading.text.shapes import is_value

UNDATED, DATED_BY_TEXT, FLOW, INSTANT, LATEST = "undated:", "dated by text:", "flow:", "instant:", "latest:"
REPEATED, MUCH_REPEATED, LARGEST, LESSER, IN_STATEMENT = "repeated:", "repeated:3", "largest:", "lesser:", "statement:"
ROUGH, GROSS, ANOTHERS = "rough:", "gross:", "another's:"

OF_ANOTHER = deferred(rf"(?i)\b(?:{'|'.join(spelled('another')).replace('_', '[ -]')})s?\b")

_MOST_TITLES = 6
_FEWEST_FACTS, _ACCOUNTS_SHARE = 8, 0.3
_STATEMENT_ITEMS = 6  # a table with so many lines of the accounts is a main one
_DEFINITION = deferred(r"\((?:the |or )?[“\"]?([A-Z][A-Za-z&]{0,5}[A-Z](?:[a-rt-z]|[a-z]{2})?)s?[”\"]?\)")
_CLOSING = deferred(r"\b(?:end|ending|closing)\b")
_SENTENCE_END = deferred(r"(?<=[a-z\d)%]{2})\.\s|[\n;|]")
_SENTENCE = deferred(rf"(?s).*(?:{_SENTENCE_END.pattern})")
_TWICE = deferred(r"\b(\w+) \1\b")
_LETTERS = deferred(r"[^\W\d_]{2,}")
_LONGEST_SENTENCE, _LONGEST_TITLE, _FARTHEST_TITLE = 400, 120, 2500  # characters


def when_tag(key: str) -> str:
    """The mark of being of a period, or of standing at its end."""
    return f"when:{key}"


def within_tag(key: str) -> str:
    """The mark of a day or a month inside a period."""
    return f"within:{key}"


def name_of_line(written: str) -> str:
    """A stored line in words. The measure over a row is left out if the row names its own."""
    line = Line.parse(written)
    is_named = line.row and (not line.is_cell or measures_in(f"{line.row} | {line.column}"))
    phrases = line.section, "" if is_named else line.group, line.row, line.column
    telling = [one for one in phrases if not all(term.is_light for term in terms_in(one))] or [line.row]
    return ", ".join(dict.fromkeys(_TWICE.sub(r"\1", one) for one in telling))


def is_report(mentions: Sequence[Mention], profile: Profile) -> bool:
    """Whether a text is somebody's, and more than a few sentences, or else is mostly accounts."""
    if profile.subject:
        return len(mentions) >= _FEWEST_FACTS or any(one.line for one in mentions) or profile.calendar != Calendar()
    accounts = sum(
        bool(one.line and one.time and one.kind == "money" and measures_in(" ".join(one.line[:4]))) for one in mentions
    )
    return accounts > 1 and accounts >= _ACCOUNTS_SHARE * sum(one.kind not in DATE_KINDS for one in mentions)


def read_report(document: Document, mentions: Sequence[Mention], profile: Profile) -> list[str]:
    """The line of each mention. Their contexts lose the words of those, and gain their marks."""
    text = document.text
    respelt = cache(partial(_respelt, _abbreviations(text), _any_name(profile.names)))
    lines = [mention.line or _of_prose(text, mention, profile) for mention in mentions]
    lines = [Line._make([*map(respelt, line[:4]), line.is_cell]) for line in lines]
    lines = [line._replace(column="") if _is_untelling(line.column) else line for line in lines]
    parts = _parts(lines)
    lines = list(_under_titles(text, mentions, lines, parts, respelt))
    of_parts = {stem for phrase in parts.values() for stem in stems_of(phrase)}
    about = dict.fromkeys(_about(document, mentions, profile), Place.TITLE)
    models = _models(mentions)
    marks = zip(_periods(mentions, profile), _standings(text, mentions, lines), strict=True)
    for mention, line, (when, standing) in zip(mentions, lines, marks, strict=True):
        said, reworded = _said_by(line)
        around, where = (_row_of, Place.HEADER) if line.is_cell else (_sentence_of, Place.SENTENCE)
        placed = about | dict.fromkeys(stems_of(around(text, mention)), where) | mention.context
        if line.is_cell:  # a cell is a part's or a model's only if its own headers say so
            placed = {
                word: at
                for word, at in placed.items()
                if at % OF_OWNED_FACT == Place.HEADER or not (word in of_parts or word in models[mention.table])
            }
        words = {
            word: (Place.REWORDING if word in reworded else place % OF_OWNED_FACT) + OF_REPORT
            for word, place in placed.items()
            if word not in said
        }
        mention.context = words | dict.fromkeys((*when, *standing), Place.TAG + OF_REPORT)
    return list(map(str, lines))


def _is_untelling(column: str) -> bool:
    return bool(column) and spelled("untelling").issuperset(column.split())


def _models(mentions: Sequence[Mention]) -> dict[int, set[str]]:
    """By table, the words of the models that its rows or columns set side by side."""
    headers = {(one.table, header) for one in mentions if one.headers for header in one.headers[:2]}
    names: dict[int, set[str]] = defaultdict(set)
    for table, header in headers:
        names[table].update(CODE.findall(header))
    return defaultdict(set, {table: set(stems_of(" ".join(own))) for table, own in names.items() if len(own) > 1})


def _parts(lines: Sequence[Line]) -> dict[frozenset[object], str]:
    """What tables call the parts of some income, by their terms."""
    return {
        _name_of(str(name)): str(name)
        for line in set(lines)
        if any(term.item and term.item.sort == "earned" for term in measures_in(" | ".join(map(str, line[:4]))))
        for name in line[:3]
        if line.is_cell and _name_of(str(name)) and not measures_in(str(name))
    }


def _under_titles(
    text: str,
    mentions: Sequence[Mention],
    lines: Sequence[Line],
    parts: Container[object],
    respelt: Callable[[str], str],
) -> Iterator[Line]:
    """A table is of one part if a title just above it names one, and none of its sections or columns does."""
    titles = {0: ""} | {
        mention.table: ""
        for mention, line in zip(mentions, lines, strict=True)
        if _name_of(line.section) in parts or _name_of(line.column) in parts
    }
    for mention, line in zip(mentions, lines, strict=True):
        if mention.table not in titles:
            lead = _lines_above(text, mention.start)
            short = [respelt(tidy(one.lstrip("# "))) for one in lead if 1 < len(one) < _LONGEST_TITLE // 2]
            titles[mention.table] = next((one for one in short[:3] if _name_of(one) in parts), "")
        is_named = line.section or _name_of(line.row) in parts
        yield line if is_named else line._replace(section=titles[mention.table])


def _lines_above(text: str, cell: int) -> Iterator[str]:
    """The lines between a cell's table and the one before it, nearest first."""
    above = text[max(cell - _FARTHEST_TITLE, 0) : cell].splitlines()[::-1]
    return takewhile(lambda one: "|" not in one, dropwhile(lambda one: "|" in one, above))


def _introduction(text: str, cell: int) -> str:
    """The titles above a cell's table, back to the sentence that leads to it, if one does."""
    titles: list[str] = []
    for line in islice(filter(str.strip, _lines_above(text, cell)), _MOST_TITLES):
        if len(line) > _LONGEST_TITLE or line.endswith((":", ".")):
            return " ".join([*titles, _SENTENCE.sub("", line) * (not titles or line.endswith(":"))])
        titles.append(line)
    return " ".join(titles)


@lru_cache(maxsize=4096)
def _name_of(phrase: str) -> frozenset[object]:
    terms = terms_in(split_asides(phrase)[0])
    names = frozenset(term.item or term.stems for term in terms if not term.is_light)
    return frozenset() if any(term.stems[0] in listed("altering") for term in terms[-1:]) else names


@lru_cache(maxsize=4096)
def _said_by(line: Line) -> tuple[frozenset[str], frozenset[str]]:
    """The words that a line accounts for, and those of its items' other wordings. No context may do so again."""
    phrases = [part for phrase in line[:4] for part in split_asides(str(phrase))]
    items = {term.item for phrase in phrases for term in terms_in(phrase) if term.item}
    return frozenset(stems_of(" ".join(phrases))), frozenset().union(*map(stems_for, items))


def _sentence_of(text: str, mention: Mention) -> str:
    before = _SENTENCE.sub("", text[max(mention.start - _LONGEST_SENTENCE, 0) : mention.start], 1)
    after = _SENTENCE_END.split(text[mention.end : mention.end + _LONGEST_SENTENCE], 1)[0]
    return " ".join(_LETTERS.findall(f"{before} {after}".lower()))


def _row_of(text: str, mention: Mention) -> str:
    """The words between a row's label and its cell, such as the conditions of a test."""
    before = text[max(mention.start - _LONGEST_SENTENCE, 0) : mention.start].rpartition("\n")[2]
    cells = (cell.strip() for cell in before.split("|")[2:-1])
    return " ".join(word for cell in cells if cell and not is_value(cell) for word in _LETTERS.findall(cell.lower()))


def _of_prose(text: str, mention: Mention, profile: Profile) -> Line:
    """A count's noun belongs to its name, and so does an owner that is not the subject."""
    noun = (mention.unit or "").partition(" / ")[0].replace("_", " ") if mention.kind == "count" else ""
    per_share = "per share" if (mention.unit or "").endswith("/ share") else ""
    label = mention.event or mention.attribute or ""
    own = " ".join([label, *(word for word in (noun, per_share) if word not in label)]).strip()
    sentence = _SENTENCE.sub("", text[max(mention.start - _LONGEST_SENTENCE, 0) : mention.start], 1).lower()
    first = next(iter(measures_in(re.sub(r"[$€£;]", " ", sentence))), None)
    group = split_asides(re.sub(r"[$€£;]", " ", sentence))[0][first.start : first.end] if first else ""
    return Line(own, "", "", " ".join(group.split()))


def _abbreviations(text: str) -> dict[str, str]:
    """What each stands for, where the text says so: "Latin America (LATAM)". Its letters are those words', in order."""
    defined: dict[str, str] = {}
    for found in _DEFINITION.finditer(text):
        letters = found[1].lower().replace("&", "")
        words = (
            text[max(found.start() - 120, 0) : found.start()].rpartition("\n")[2].lower().split()[-len(letters) - 3 :]
        )
        spelling = re.compile(".*?".join(letters))
        tails = [" ".join(words[at:]).lstrip('0123456789)(“"') for at in reversed(range(len(words)))]
        by_initials = re.compile(r".*?\b".join(letters))
        long = next((tail for pattern in (by_initials, spelling) for tail in tails if pattern.match(tail)), "")
        if " " in long and "|" not in long and not measures_in(found[1].lower()):
            defined.setdefault(found[1].lower(), long)
    return defined


def _any_name(names: Sequence[str]) -> re.Pattern[str]:
    written = sorted(
        {
            name.lower().rstrip(".")
            for name in names
            if len(name) > 4 or " " in name or not name.isupper() or name in names[:2]
        },
        key=len,
        reverse=True,
    )
    either = "|".join("[ -]".join(map(re.escape, re.split("[ -]", name))) for name in written)
    return re.compile(rf"\b(?:{either or '(?!)'})\b(?:['’]s)?")


def _respelt(abbreviations: dict[str, str], any_name: re.Pattern[str], phrase: str) -> str:
    """A phrase with both forms of an abbreviation, and without the subject's name, which every fact has."""
    for short in {*re.findall(r"[\w&]+", phrase)} & abbreviations.keys():
        if abbreviations[short] not in phrase:
            phrase = re.sub(rf"\b{re.escape(short)}\b", lambda _: f"{abbreviations[short]} ({short})", phrase, count=1)  # noqa: B023
    short = next((short for short, long in abbreviations.items() if long == phrase), "")
    return " ".join(any_name.sub(" ", f"{phrase} ({short})" if short else phrase).split())


def _about(document: Document, mentions: Sequence[Mention], profile: Profile) -> tuple[str, ...]:
    """The words that are true of every fact: a manual's title, and with no subject the first owner too."""
    if profile.subject and profile.period:
        return ()
    title, opening = document.fields.get("title"), document.text.lstrip()[:_LONGEST_TITLE].partition("\n")[0]
    owner = "" if profile.subject else next((one.entity for one in mentions if one.entity and not one.line), "")
    is_title = "|" not in opening and not any(one.start < len(opening) and one.kind == "money" for one in mentions)
    titles = f"{title if isinstance(title, str) else ''} {opening * is_title} {owner}"[: 2 * _LONGEST_TITLE]
    return stems_of(" ".join([titles, *_descriptions(document.text, profile)]))


def _descriptions(text: str, profile: Profile) -> Iterator[str]:
    """What the opening says the subject is: "The LX42 is a cordless mower", "the WM80 washing machine."."""
    names = "|".join(map(re.escape, profile.names)) or "(?!)"
    for found in re.finditer(rf"\b(?:{names}) (?:is an? ([\w -]+)|([a-z-]+(?: [a-z-]+)?)[.,])", text[:_FARTHEST_TITLE]):
        yield from takewhile(lambda word: word not in lexicon().grammatical, (found[1] or found[2]).split())


def _periods(mentions: Sequence[Mention], profile: Profile) -> Iterator[list[str]]:
    """A fact with no time takes the report's. The report's own periods answer to "Q2", "FY" and "Q" alone too."""
    stated = Counter(one.time for one in mentions if one.time and one.kind not in DATE_KINDS and one.line)
    own = profile.period or max((time for time in stated if 4 * stated[time] >= max(stated.values())), default="")
    last = Period.parse(own)
    # An excerpt's columns of balances are taken to close its years.
    calendar = profile.calendar or Calendar(closing_of(last).month if last and last.day else 12)
    closings = {key for key in names_of(own, calendar)[0] if key[5:].isdecimal()}

    @cache
    def marks(time: str) -> list[str]:
        (keys, around), period = names_of(time, calendar), Period.parse(time) or Period()
        found = [*map(when_tag, keys), *map(within_tag, around)]
        if keys & closings or time == own:
            parts = {key[5:] for key in keys if key[5:6].isalpha() or key[5:] == "9M"}
            found += [LATEST, *map(when_tag, parts | {part[0] for part in parts})]
        # An annual report may head a year's column with its last day alone.
        is_instant = period.day and not (own.endswith("FY") and any(key.endswith("FY") for key in keys))
        return found + [INSTANT] * bool(is_instant) + [FLOW] * bool(period.part)

    for mention in mentions:
        if mention.time and mention.kind not in DATE_KINDS:
            is_closing = mention.line and _CLOSING.search(mention.line.row)
            own_marks = [INSTANT if is_closing and mark == FLOW else mark for mark in marks(mention.time)]
            yield own_marks + [DATED_BY_TEXT] * ("time of text" in mention.later_rules)
        else:
            yield [UNDATED, *(mark for mark in marks(own) if mark != FLOW)]


def _standings(text: str, mentions: Sequence[Mention], lines: Sequence[Line]) -> Iterator[list[str]]:
    """A figure that other places repeat is surer than a stray one, and a whole is larger than its parts."""
    sizes = [abs(one.low or one.high or 0.0) for one in mentions]
    figures = [(one.kind, size, (one.time or "")[:4]) for one, size in zip(mentions, sizes, strict=True)]
    places: dict[tuple[str, float, str], set[int]] = defaultdict(set)
    items: dict[int, set[Item | None]] = defaultdict(set)
    for mention, line, figure in zip(mentions, lines, figures, strict=True):
        places[figure].add(mention.table or -mention.start)
        items[mention.table].update(term.item for term in measures_in(line.row) if line.is_cell)
    firsts = {one.table: one.start for one in reversed(mentions) if one.table}
    foreign = {table for table, start in firsts.items() if OF_ANOTHER.search(_introduction(text, start))}
    in_statement = [len(items[one.table]) >= _STATEMENT_ITEMS and one.table not in foreign for one in mentions]
    # Prose counts the same thing at whatever time it last spoke of.
    series = [
        (_measure_of(line), one.kind, line.is_cell and one.time) for one, line in zip(mentions, lines, strict=True)
    ]
    rivals: dict[tuple[object, bool], set[float]] = defaultdict(set)
    for mention, key, size, is_main in zip(mentions, series, sizes, in_statement, strict=True):
        if mention.table not in foreign and key[0] and (key[2] or key[1] == "count"):
            rivals[key, is_main].add(size)
    nets: dict[object, set[float]] = defaultdict(set)
    for mention, line, size in zip(mentions, lines, sizes, strict=True):
        if (netted := _netted(line)) and netted[1]:
            nets[netted[0], mention.time].add(size)
    for mention, line, key, size, figure, is_main in zip(
        mentions, lines, series, sizes, figures, in_statement, strict=True
    ):
        netted = _netted(line)
        others = rivals[key, True] | (set() if is_main else rivals[key, False])
        is_rough = len(f"{size:.12g}".partition("e")[0].replace(".", "").strip("0")) < 3
        count = 0 if is_rough and size > 10 else len(places[figure])
        is_rounded = is_rough and any(0 < abs(other - size) < 0.03 * size for other in others | rivals[key, False])
        earned = {
            ROUGH: is_rough,
            REPEATED: count > 1,
            MUCH_REPEATED: count > 2,
            LARGEST: len(others) > 1 and size >= 0.98 * max(others) and not is_rounded,
            LESSER: size < 0.9 * max(others, default=0) or is_rounded,
            IN_STATEMENT: is_main,
            ANOTHERS: mention.table in foreign,
            GROSS: netted and not netted[1] and size not in (nets[netted[0], mention.time] or {size}),
        }
        yield [mark for mark, is_earned in earned.items() if is_earned]


@lru_cache(maxsize=4096)
def _netted(line: Line) -> tuple[Item, bool] | None:
    """The balance that a cell is, if it is one that is meant net, and whether the cell says "net"."""
    words = f"{line.row} | {line.column}"
    terms = [term for term in terms_in(split_asides(words)[0]) if not term.is_light]
    item = terms[0].item if line.is_cell and len(terms) == 1 else None
    return (item, "net" in _LETTERS.findall(words)) if item and item.name in spelled("netted") else None


@lru_cache(maxsize=4096)
def _measure_of(line: Line) -> frozenset[object]:
    """What a line measures, of whichever section. Net plant is no lesser part of gross."""
    terms = terms_in(split_asides(f"{line.row} | {line.column}")[0])
    is_held = any(term.item and term.item.sort == "held" for term in terms)
    telling = [
        term
        for term in terms
        if not term.is_light or term.stems[0] == "segment" or (is_held and term.stems[0] == "net")
    ]
    over = () if any(term.is_measure for term in telling) else measures_in(line.group)
    return frozenset((term.item, term.is_loose) if term.item else term.stems for term in (*telling, *over))

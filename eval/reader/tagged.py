"""Examples from the prose of filings whose numbers carry inline XBRL tags: a concept, a period and a segment."""

import gzip
import html
import re
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from random import Random
from typing import NamedTuple

from numseek.engine.conditions.reader.window import Span
from numseek.eval.reader.lessons import Example, numbers_of, overlaps
from numseek.eval.reader.wording import worded

_TABLE = re.compile(r"<table.*?</table>|<ix:header>.*?</ix:header>", re.DOTALL)
_CONTEXT = re.compile(r'<xbrli:context id="([^"]+)">(.*?)</xbrli:context>', re.DOTALL)
_PIECE = re.compile(r"<ix:nonFraction([^>]*)>([^<]*)|<[^>]*>|([^<]+)")
_SENTENCE = re.compile(r".+?(?:(?<![A-Z])(?<!Inc)\.(?= [A-Z])|$)")
_CAMEL = re.compile(r"[A-Z]+(?![a-z])|[A-Z][a-z]+|\d+")
_MONTHS = {3: "three months", 6: "six months", 9: "nine months"}
_LONGEST_SENTENCE, _LONGEST_NAME = 420, 7


class _Tag(NamedTuple):
    span: Span
    concept: str
    segment: str
    year: str
    months: str


def filings_in(folder: Path) -> Iterator[list[tuple[str, list[_Tag]]]]:
    """For each filing, its sentences that have digits, each with its tagged numbers."""
    for path in sorted(folder.glob("*.html.gz")):
        page = gzip.decompress(path.read_bytes()).decode("utf-8", "replace")
        contexts = {name: _context(body) for name, body in _CONTEXT.findall(page)}
        blocks = re.split(r"</(?:div|p)>", _TABLE.sub("", page))
        yield [sentence for block in blocks for sentence in _sentences(block, contexts)]


def tagged_examples(filing: list[tuple[str, list[_Tag]]], random: Random) -> Iterator[Example]:
    """A query for each number that has a rival, and now and then one for a concept that its sentence lacks."""
    concepts = sorted({tag.concept for _, tags in filing for tag in tags if _is_short(tag.concept)})
    for text, tags in filing:
        numbers = numbers_of(text) if len(tags) > 1 else []
        for tag in tags:
            own = next((one for one in numbers if overlaps(one.start, one.end, [tag.span])), None)
            if own is None:
                continue
            same = [other for other in tags if other.concept == tag.concept]
            # The rules' words for the measure are the text's own, and the concept's name is a paraphrase.
            told = own.attribute if len(same) == len(tags) and random.random() < 0.5 else None
            measure = told or tag.concept
            segment = tag.segment if any(other.segment != tag.segment for other in same) else ""
            months = tag.months if any(other.months != tag.months for other in same) else ""
            dated = any(other.year != tag.year for other in same)
            year = tag.year if tag.year in text and (dated or random.random() < 0.3) else ""
            if not _is_short(f"{segment} {measure}") or (dated and not year):
                continue
            answers = tuple(other.span for other in same if other[2:] == tag[2:])
            if random.random() < 0.15:
                absent = random.choice(concepts)
                if year and random.random() < 0.6 and (other_year := str(int(year) - random.randint(3, 5))) not in text:
                    year, answers = other_year, ()
                elif sum(word in text.lower() for word in absent.split()) <= len(absent.split()) / 3:
                    measure, answers = absent, ()
            time = f"for the {months} of {year}" if months and year else f"in {year}" if year else ""
            time = time or (f"for the {months}" if months else "")
            if random.random() < 0.25:
                query = f"{random.choice(('What was', 'How much was'))} the {segment} {measure} {time}"
                yield Example("filings, tagged", text, " ".join(query.split()) + "?", answers)
            else:
                query = worded(f"{segment} {measure}", text[own.start : own.end], random)
                yield Example("filings, tagged", text, f"{query} {time}".strip(), answers)


def _is_short(name: str) -> bool:
    return len(name.split()) <= _LONGEST_NAME


def _spelled(name: str) -> str:
    return " ".join(_CAMEL.findall(name.rpartition(":")[2].removesuffix("Member"))).lower().removesuffix(" 1")


def _context(body: str) -> tuple[str, str, str]:
    segment = " ".join(map(_spelled, re.findall(r">([^<>]+)</xbrldi:explicitMember>", body)))
    days = [date.fromisoformat(day) for day in re.findall(r">(\d{4}-\d\d-\d\d)</xbrli:", body)] or [date.min]
    return segment, str(days[-1].year), _MONTHS.get(round((days[-1] - days[0]).days / 30.4), "")


def _sentences(block: str, contexts: dict[str, tuple[str, str, str]]) -> Iterator[tuple[str, list[_Tag]]]:
    text, tags = "", []
    for attributes, value, plain in _PIECE.findall(block):
        piece = re.sub(r"\s+", " ", html.unescape(value or plain))
        named = dict(re.findall(r'(\w+)="([^"]*)"', attributes))
        if named.get("contextRef") in contexts:
            span = len(text), len(text) + len(piece)
            tags.append(_Tag(span, _spelled(named["name"]), *contexts[named["contextRef"]]))
        text += piece
    for sentence in _SENTENCE.finditer(text):
        start, end = sentence.end() - len(sentence[0].lstrip()), sentence.end()
        if end - start <= _LONGEST_SENTENCE and re.search(r"\d", sentence[0]):
            own = [tag for tag in tags if start <= tag.span[0] < end]
            yield text[start:end], [tag._replace(span=(tag.span[0] - start, tag.span[1] - start)) for tag in own]

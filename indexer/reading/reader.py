"""The one path from a text to its facts."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import cache

from numseek.indexer.reading.patterns import deferred
from numseek.indexer.reading.quantities.reading import NOWHERE, About, Reading
from numseek.indexer.reading.quantity import Mention
from numseek.indexer.reading.text.rewrite import Rewrite
from numseek.indexer.reading.text.struck import as_amended, as_it_was, struck_spans
from numseek.indexer.settings import Settings

# A longer text is read in pieces, so that its tokens take bounded memory. No table or heading reaches across two.
_BLOCK = 1_000_000
_BREAKS = tuple(deferred(f"(?s).*{end}") for end in (r"\n\n", r"\n", r"[a-z]{2}\. (?=[A-Z][a-z])", " "))


def read(text: str, settings: Settings, *, contexts: bool = True, about: About = NOWHERE) -> list[Mention]:
    """A document's facts, in order, with their spans in `text`. Only a search needs their `contexts`."""
    if not (struck := struck_spans(text)):
        return _read(text, settings, contexts, about)
    now, before = (
        _read_rewritten(version(text, struck), settings, contexts, about) for version in (as_amended, as_it_was)
    )
    for mention in before:
        start, end = struck[bisect_left(struck, (mention.end, 0)) - 1]
        if start < mention.end and mention.start < end:
            mention.start, mention.end, mention.status = max(start, mention.start), min(end, mention.end), "former"
            mention.later_rules += ("struck out",)
            now.append(mention)
    return sorted(now, key=lambda mention: mention.start)


def _read_rewritten(rewrite: Rewrite, settings: Settings, contexts: bool, about: About) -> list[Mention]:
    mentions = _read(rewrite.text(), settings, contexts, about)
    for mention in mentions:
        mention.start, mention.end = rewrite.span(mention.start, mention.end)
    return mentions


def _read(text: str, settings: Settings, contexts: bool, about: About) -> list[Mention]:
    found = []
    for offset, block in _blocks(text):
        reading = Reading(block, settings, False, about)
        for mention in _stages()(reading, contexts):
            start, end = reading.plain.span(mention.start, mention.end)
            mention.start, mention.end = offset + start, offset + end
            found.append(mention)
    return found


@cache
def _stages() -> Callable[[Reading, bool], list[Mention]]:
    from numseek.indexer.reading.stages import facts  # a search reads no document, and starts sooner without it

    return facts


def _blocks(text: str) -> Iterator[tuple[int, str]]:
    start = 0
    while len(text) - start > _BLOCK:
        matches = (pattern.match(text, start + _BLOCK // 2, start + _BLOCK) for pattern in _BREAKS)
        end = next((match.end() for match in matches if match), start + _BLOCK)
        yield start, text[start:end]
        start = end
    yield start, text[start:]

"""Text to quantities: finds the numbers, opens their bounds and binds their attributes."""

from numseek.indexer.attributes.binding import bind
from numseek.indexer.errors import NumseekError
from numseek.indexer.quantities.bounds import apply_bounds
from numseek.indexer.quantities.quantity import Mention, Quantity
from numseek.indexer.quantities.quantulum import scan_with_quantulum
from numseek.indexer.quantities.scanner import scan
from numseek.indexer.settings import DEFAULT_SETTINGS, Settings

# An index records this. Raise it whenever the same text would give other quantities.
EXTRACTOR_VERSION = 1


def extract(text: str, settings: Settings = DEFAULT_SETTINGS) -> list[Quantity]:
    """The quantities that a text states, in order. Needs no model and no index.

    >>> [(q.low, q.high, q.unit) for q in extract("pays £55-70k")]
    [(55000.0, 70000.0, 'GBP')]

    Args:
        text: Plain text. HTML tags and entities in it are read past; spans refer to the text as given.
        settings: The locale, what "$" and "ton" mean, your own units, and which extractor reads.

    Raises:
        NumseekError: If `text` is no string, or the chosen extractor is not installed.
    """
    if not isinstance(text, str):
        raise NumseekError(f"extract takes a string, not {type(text).__name__}")
    if not isinstance(settings, Settings):
        raise NumseekError(f"settings must be a numseek.Settings, not {type(settings).__name__}")
    return [_quantity(text, mention) for mention in _with_changes_whole(_mentions(text, settings))]


def stated_values(text: str, settings: Settings) -> list[Quantity]:
    """What an index stores. Unlike `extract`, it gives "rose from 5% to 7%" as two values, since 6% is not stated."""
    return [_quantity(text, mention) for mention in _mentions(text, settings)]


def _mentions(text: str, settings: Settings) -> list[Mention]:
    mentions = scan_with_quantulum(text, settings) if settings.extractor == "quantulum3" else scan(text, settings)
    if mentions:
        apply_bounds(text, mentions)
        bind(text, mentions)
    return mentions


def _with_changes_whole(mentions: list[Mention]) -> list[Mention]:
    """Joins the two values of each change into the span between them, as labelled sets of quantities have it."""
    joined: list[Mention] = []
    for mention in mentions:
        if mention.rule == "change" and joined and joined[-1].unit == mention.unit:
            old = joined.pop()
            ends = [end for end in (old.low, old.high, mention.low, mention.high) if end is not None]
            mention.low, mention.high, mention.start = min(ends), max(ends), old.start
        joined.append(mention)
    return joined


def _quantity(text: str, mention: Mention) -> Quantity:
    return Quantity(
        low=mention.low,
        high=mention.high,
        unit=mention.unit,
        kind=mention.kind,
        attribute=mention.attribute,
        text=text[mention.start : mention.end],
        start=mention.start,
        end=mention.end,
    )

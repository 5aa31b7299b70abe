"""Text to quantities: finds the numbers, opens their bounds and binds their attributes."""

from numseek.indexer.attributes.binding import bind
from numseek.indexer.errors import NumseekError
from numseek.indexer.quantities.bounds import apply_bounds
from numseek.indexer.quantities.quantity import Quantity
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
    mentions = scan_with_quantulum(text, settings) if settings.extractor == "quantulum3" else scan(text, settings)
    if not mentions:
        return []
    apply_bounds(text, mentions)
    bind(text, mentions)
    return [
        Quantity(
            low=mention.low,
            high=mention.high,
            unit=mention.unit,
            kind=mention.kind,
            attribute=mention.attribute,
            text=text[mention.start : mention.end],
            start=mention.start,
            end=mention.end,
        )
        for mention in mentions
    ]

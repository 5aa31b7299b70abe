"""The reader's facts as public quantities."""

from numseek.indexer.errors import NumseekError
from numseek.indexer.reading.quantity import Mention, Quantity
from numseek.indexer.reading.reader import read
from numseek.indexer.settings import DEFAULT_SETTINGS, Settings

# An index records this. Raise it whenever the same text would give other quantities.
EXTRACTOR_VERSION = 3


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
    return [quantity_of(text, mention) for mention in read(text, settings, contexts=False)]


def quantity_of(text: str, mention: Mention) -> Quantity:
    """A mention in the text that it was read from."""
    return Quantity(
        low=mention.low,
        high=mention.high,
        unit=mention.unit,
        kind=mention.kind,
        attribute=mention.attribute,
        text=text[mention.start : mention.end],
        start=mention.start,
        end=mention.end,
        entity=mention.entity,
        time=mention.time,
        status=mention.status,
        event=mention.event,
        item=mention.item,
    )

"""Whose document it is, and which period it covers."""

from typing import NamedTuple

from numseek.indexer.document import Document
from numseek.indexer.records.hidden import without_hidden
from numseek.indexer.settings import Settings


class Profile(NamedTuple):
    """`names` has every way to call the subject."""

    subject: str | None = None
    names: tuple[str, ...] = ()
    period: str | None = None


def profile_of(document: Document, settings: Settings) -> Profile:
    """The profile that a document's fields give."""
    subject, period = map(without_hidden(document.fields).get, ("subject", "period"))
    if not isinstance(subject, str):
        return Profile()
    return Profile(subject, (subject,), period if isinstance(period, str) else None)

"""Lays a caller's encoder and settings over what an index has recorded."""

from dataclasses import replace

from numseek.indexer.errors import NumseekError
from numseek.indexer.extraction import EXTRACTOR_VERSION
from numseek.indexer.header import Header
from numseek.indexer.identity import IndexEncoder
from numseek.indexer.settings import DEFAULT_SETTINGS, Settings
from numseek.indexer.terms import stemmer_name

# These change how documents are read. The other settings act only on queries.
_READING_SETTINGS = ("locale", "dollar", "ton", "units", "extractor", "fields")


def working_header(stored: Header | None, settings: Settings | None, encoders: IndexEncoder, location: str) -> Header:
    """The header to work with, given the stored one. Raises if the caller's encoder or settings don't fit it."""
    if stored is None:
        encoder = encoders.for_new_index()
        return Header(
            settings=settings or DEFAULT_SETTINGS,
            encoder=encoder.name,
            loadable=encoder.loadable,
            dimensions=0,
            extractor_version=EXTRACTOR_VERSION,
            stemmers=stemmer_name(),
        )
    stored = encoders.matched(stored)
    if settings is None or settings == stored.settings:
        return stored
    for name in _READING_SETTINGS:
        if getattr(settings, name) != getattr(stored.settings, name):
            raise NumseekError(
                f"the index {location} was read with {name}={stored.settings.to_dict()[name]!r}. "
                "To change that, use Index.reread(settings) or `numseek reread`."
            )
    return replace(stored, settings=settings)

"""Tells a feed of a few columns from whole records, so that it does not take their place."""

from collections.abc import Sequence

from numseek.indexer.document import Document
from numseek.indexer.errors import NumseekError
from numseek.indexer.records.text_fields import Part, as_text, part_of
from numseek.indexer.records.values import name_key
from numseek.indexer.settings import Settings

Replacements = Sequence[tuple[Document, Document]]  # each new document, and the stored one with its id


def refuse_feed(pairs: Replacements, settings: Settings) -> None:
    """Raise if every record has lost its title and its prose, and has only other columns in their place."""
    if (
        pairs
        and all(new.fields and not _has_words(new, settings) for new, _ in pairs)
        and (old := next((old for new, old in pairs if _has_words(old, settings)), None))
    ):
        raise _refusal(old, "title and text")


def refuse_few_columns(pairs: Replacements, settings: Settings) -> None:
    """The same, and also if a file's records lack half of a stored record's columns between them."""
    refuse_feed(pairs, settings)
    given = {name_key(name) for new, _ in pairs for name in new.fields}
    for _, old in pairs:
        held = [name for name, value in old.fields.items() if value not in (None, "")]
        lost = [name for name in held if name_key(name) not in given]
        renamed = len(given.difference(map(name_key, old.fields)))
        if len(lost) - renamed >= max(len(held) / 2, 2):
            raise _refusal(old, ", ".join(repr(name[:40]) for name in lost[:5]) + ", ..." * (len(lost) > 5))


def _has_words(document: Document, settings: Settings) -> bool:
    """Whether its text is more than the values of fields such as the stock or a category."""
    lesser = {as_text(value) for name, value in document.fields.items() if part_of(name, settings) > Part.PROSE}
    return not lesser.issuperset(filter(None, document.text.split("\n")))


def _refusal(old: Document, lost: str) -> NumseekError:
    return NumseekError(
        f"these records have only a few columns, and would replace whole ones: {old.id[:100]!r} would lose its {lost}. "
        "To change those columns and keep the rest, use `numseek index --update`, Index.update or PATCH. "
        "To replace the records, pass --replace, or delete them first."
    )

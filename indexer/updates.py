"""Changes some fields of stored documents."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from numseek.indexer.analysis import Embedded
from numseek.indexer.document import Document
from numseek.indexer.errors import NumseekError
from numseek.indexer.ingestion import BATCH_DOCUMENTS, Sifted, Writer
from numseek.indexer.origins import same_content
from numseek.indexer.records.patches import merged, patched
from numseek.indexer.sources.records import Patch, checked_document


@dataclass(frozen=True)
class UpdateReport:
    """What one `update` did.

    Attributes:
        updated: Documents that changed.
        unchanged: Documents that already had the given values.
        unknown: The ids that no document has. Nothing was added for them.
    """

    updated: int = 0
    unchanged: int = 0
    unknown: tuple[str, ...] = ()


def gathered(patches: Iterable[Patch]) -> dict[str, dict[str, Any]]:
    """Each id's fields, the later over the earlier. All are read first, so that a bad one changes nothing."""
    by_id: dict[str, dict[str, Any]] = {}
    for id_, fields in patches:
        by_id[id_] = merged(by_id[id_], fields) if id_ in by_id else fields
    return by_id


class Updates:
    """One run's account."""

    def __init__(self, patches: dict[str, dict[str, Any]], writer: Writer) -> None:
        self._patches, self._writer = patches, writer
        self._updated: set[str] = set()
        self._unknown: dict[str, None] = {}

    def batches(self, ids: Sequence[str]) -> Iterator[Sifted]:
        """The documents to write for some of the ids."""
        for start in range(0, len(ids), BATCH_DOCUMENTS):
            batch = ids[start : start + BATCH_DOCUMENTS]
            stored = self._writer.claim(batch)
            self._unknown.update(dict.fromkeys(id_ for id_ in batch if id_ not in stored))
            pairs = [(self._patched(old.document), old) for id_ in batch if (old := stored.get(id_))]
            changed: list[tuple[Document, Embedded | None]]
            changed = [(new, old) for new, old in pairs if not same_content(old.document, new)]
            self._updated.update(new.id for new, _ in changed)
            yield changed, len(self._patches) - len(ids) + start + len(batch)

    def report(self) -> UpdateReport:
        """What was done."""
        updated = len(self._updated.difference(self._unknown))
        return UpdateReport(updated, len(self._patches) - updated - len(self._unknown), tuple(self._unknown))

    def _patched(self, old: Document) -> Document:
        try:
            new = patched(old, self._patches[old.id], self._writer.header.settings)
            checked_document(new)  # the two together may pass a limit
        except NumseekError as error:
            raise NumseekError(f"the record with the id {old.id[:100]!r}: {error}") from None
        return new

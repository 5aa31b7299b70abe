"""Files of ids and a few columns, as `numseek index --update` reads them."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

from numseek.indexer.changes import Lookup
from numseek.indexer.errors import NumseekError
from numseek.indexer.records.names import ID_NAMES, field_key
from numseek.indexer.sources.formats import read_rows
from numseek.indexer.sources.reader import FileReport, Reader, take_records
from numseek.indexer.sources.records import Patch, find_field, list_names, patch_of
from numseek.indexer.sources.source import Bad, Source


class FeedReader(Reader):
    """Records are taken as they are: none needs a text, and none continues the one above it."""

    def patches(self, lookup: Lookup) -> Iterator[Patch]:
        """Each record's id and fields."""
        for name in self._files:
            with self._source(name) as source:
                rows = read_rows(source)
                sample = take_records(rows)
                if sample and not sample[0].number:
                    raise NumseekError(f"{source.name} is one document, and --update takes records with ids")
                records = [row.value for row in sample if isinstance(row.value, dict)]
                self._check_chosen_fields(source, records)
                id_field = self.options.id_field or _id_field(source, records, lookup)
                self.reports.append(report := FileReport(source.name, id_fields=[id_field or "id"]))
                for row in chain(sample, rows):
                    try:
                        if isinstance(row.value, Bad):
                            raise NumseekError(row.value.cause)
                        yield patch_of(row.value, id_field)
                        report.documents += 1
                    except NumseekError as error:
                        message = f"{row.place(source.name)}: {error}"
                        if not self.options.skip_bad:
                            raise NumseekError(f"{message}. Nothing was changed; --skip-bad leaves it out") from None
                        self._skip(message)


def _id_field(source: Source, records: Sequence[dict[str, Any]], lookup: Lookup) -> str | None:
    """None for a field called "id". Otherwise the one whose values the index has both as ids and in that field."""
    names = list(dict.fromkeys(name for record in records for name in record))
    if not names or any(field_key(name) in ID_NAMES for name in names):
        return None
    for name in names:
        ids = [str(record[name]) for record in records if isinstance(record.get(name), str | int)]
        stored = [item.document for item in lookup(ids).values()]
        if any(str(each.fields.get(find_field(each.fields, name) or "")) == each.id for each in stored):
            return name
    raise NumseekError(
        f"{source.name}: none of its fields has the index's ids. Name the id's field with --id; "
        f"the fields are {list_names(names)}"
    )

"""A file's sheets or lists: which of them a run read, and which gave the records that an index holds."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import combinations

from numseek.indexer.records.names import ID_NAMES, TEXT_NAMES, field_key


@dataclass
class Parts:
    """A format's reader fills this in. An origin names a part only if the user did, so columns have to tell the rest.

    Attributes:
        held: Gives the field names of a record that the index has from a run that named no part.
        columns: The column names of each part.
        are_all_known: Whether a part that `columns` lacks is not in the file.
    """

    held: Callable[[], Iterable[str] | None] = lambda: None
    columns: Mapping[str, Iterable[str]] = field(default_factory=dict)
    read: list[str] = field(default_factory=list)
    are_all_known: bool = True

    def indexed(self) -> list[str]:
        """The parts whose columns are most like those of the held record, if any are."""
        if not self.columns or (held := self.held()) is None:
            return []
        likeness = {name: _likeness(held, columns) for name, columns in self.columns.items()}
        least = max(*likeness.values(), 0.3)
        return [name for name, each in likeness.items() if each >= least]

    def covers(self, part: str) -> bool:
        """Whether the run read all that an earlier one did, whose origins have this `part`."""
        left_out = {field_key(name) for name in self.columns if name not in self.read}
        if not part:
            indexed = self.indexed()
            return set(indexed) <= set(self.read) if indexed else self.are_all_known and not left_out
        if not self.are_all_known:
            return part in self.read
        names = part.split(", ")  # which a sheet's own name may have, too
        spans = combinations(range(len(names) + 1), 2)
        return left_out.isdisjoint(field_key(", ".join(names[start:end])) for start, end in spans)


def _likeness(*records: Iterable[str]) -> float:
    """A stored record has lost the fields that were only its id or its text."""
    first, second = (set(map(field_key, names)).difference(ID_NAMES, TEXT_NAMES) for names in records)
    return len(first & second) / len(first | second) if first or second else 1.0

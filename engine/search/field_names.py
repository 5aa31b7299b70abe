"""Finds the field that a caller's name stands for."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

from numseek.engine.backends.filters import EVERYTHING, Filter, HasField, HasValue, all_of, none_of
from numseek.engine.backends.protocol import Snapshot
from numseek.indexer.dictionary import hidden_key
from numseek.indexer.records.names import field_key
from numseek.indexer.records.values import name_key

_BRACKETED = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_LONGEST_SHOWN, _MOST_COMPARED = 100, 500


class FieldNames:
    """`notes` gets a sentence on each name that stands for no field. It names only fields that `within` shows."""

    def __init__(self, snapshot: Snapshot | None) -> None:
        self.notes: list[str] = []
        self.within: Filter = EVERYTHING
        self._snapshot = snapshot if snapshot and snapshot.size else None

    def find(self, name: str) -> str | None:
        """The name itself if a document has it, or else the one field that differs only by a unit or by punctuation."""
        if name_key(name) == name_key("id") or name_key(name) in map(name_key, self._stored()):
            return name
        alike = self._alike(name)
        return alike[0] if len(alike) == 1 else None

    def resolve(self, name: str) -> str:
        """As `find`, but an unknown name is noted and kept, and so matches nothing."""
        if (found := self.find(name)) is None:
            nearest = " or ".join(f'"{each[:_LONGEST_SHOWN]}"' for each in self._nearest(name))
            hint = f" Did you mean {nearest}?" if nearest else ""
            self.notes.append(f'No document has a field "{name[:_LONGEST_SHOWN]}".{hint}')
        return name if found is None else found

    def _alike(self, name: str) -> list[str]:
        alike = sorted(each for each in self._stored() if field_key(name) in (field_key(each), _bare(each)))
        return list({name_key(each): each for each in alike}.values())

    def _stored(self) -> Iterable[str]:
        return self._snapshot.field_names() if self._snapshot else ()

    def _shown(self) -> list[str]:
        names = sorted(set(self._stored()))[:_MOST_COMPARED]
        filters = [all_of(self.within, HasField(name_key(name)), showing(name)) for name in names]
        counts = self._snapshot.searcher().counts(filters) if self._snapshot else []
        return [name for name, count in zip(names, counts, strict=True) if count]

    def _nearest(self, name: str) -> list[str]:
        shown = self._shown()
        if alike := [each for each in self._alike(name) if each in shown]:
            return alike[:3]
        wanted, names = _bare(name)[:_LONGEST_SHOWN], {_bare(each): each for each in shown}
        holding = sorted((key for key in names if wanted and wanted in key), key=len)
        close = get_close_matches(wanted, names, 1, 0.75) or holding or get_close_matches(wanted, names, 1, 0.4)
        return [names[key] for key in close[:1]]


def showing(field: str) -> Filter:
    """The documents that do not hide a field."""
    return none_of(HasValue((hidden_key(field),)))


def _bare(name: str) -> str:
    return field_key(_BRACKETED.sub("", name))

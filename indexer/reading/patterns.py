"""Regular expressions that are compiled when first used, since a search needs few of the reader's."""

import re
from collections.abc import Iterable
from typing import Any, cast

_TURKISH = str.maketrans("İı", "ii")  # to a pattern that ignores case, these are the same


class _Deferred:
    def __init__(self, source: str, flags: int) -> None:
        self._source, self._flags = source, flags

    def __getattr__(self, name: str) -> Any:
        value = getattr(re.compile(self._source, self._flags), name)
        setattr(self, name, value)  # later calls go straight to the pattern
        return value


def deferred(source: str, flags: int = 0) -> re.Pattern[str]:
    """As `re.compile`, for use through its methods."""
    return cast("re.Pattern[str]", _Deferred(source, flags))


class Cued:
    """A pattern that needs one of a few words. It is neither compiled nor tried for a text that has none of them."""

    def __init__(self, source: str, cues: Iterable[str], flags: int = 0) -> None:
        """`source` has CUE where one of the lower-case `cues` must stand. The longest is tried first."""
        self._cues = sorted(cues, key=lambda cue: (-len(cue), cue))
        self._pattern = deferred(source.replace("CUE", f"(?:{'|'.join(map(re.escape, self._cues))})"), flags)

    def all_in(self, text: str) -> list[re.Match[str]]:
        """Its matches."""
        lower = text.lower() if text.isascii() else text.translate(_TURKISH).casefold()
        for cue in self._cues:
            if cue in lower:
                return list(self._pattern.finditer(text))
        return []

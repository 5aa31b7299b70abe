"""Regular expressions that are compiled when first used, since a search needs few of the reader's."""

import re
from typing import Any, cast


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

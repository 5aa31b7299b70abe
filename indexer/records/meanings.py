"""What the user says that fields mean, in `Settings.fields`."""

from functools import lru_cache

from numseek.indexer.records.names import REMEMBERED_NAMES, field_key
from numseek.indexer.settings import Settings

IGNORE = "ignore"
TEXT_MEANINGS = ("title", "text", "category")


def meaning_of(field: str, settings: Settings) -> str | None:
    """The meaning given to a field's dotted name, however either is spelled."""
    if not settings.fields:
        return None
    return settings.fields.get(field) or _by_key(settings).get(field_key(field))


@lru_cache(maxsize=REMEMBERED_NAMES)
def is_ignored(field: str, settings: Settings) -> bool:
    """Whether a field, or an object around it, is to be ignored."""
    steps = field.split(".")
    return any(meaning_of(".".join(steps[:end]), settings) == IGNORE for end in range(1, len(steps) + 1))


@lru_cache(maxsize=16)
def _by_key(settings: Settings) -> dict[str, str]:
    return {field_key(name): meaning for name, meaning in settings.fields.items()}

"""What the user says that fields mean, in `Settings.fields`."""

from collections.abc import Iterable
from difflib import get_close_matches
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


def unknown_fields(wanted: Iterable[str], names: Iterable[str]) -> list[str]:
    """A warning for each of the wanted fields that is not among these dotted names."""
    steps = [name.split(".") for name in sorted(names)]
    known = {field_key(name): name for own in steps for end in range(len(own)) if (name := ".".join(own[: end + 1]))}
    warnings = []
    for name in wanted:
        if field_key(name) not in known:
            nearest = get_close_matches(field_key(name), known, 1, cutoff=0)
            hint = f"; the nearest is {known[nearest[0]]!r}" if nearest else ""
            warnings.append(f"warning: a meaning is given to {name!r}, but no field has that name{hint}")
    return warnings


@lru_cache(maxsize=16)
def _by_key(settings: Settings) -> dict[str, str]:
    return {field_key(name): meaning for name, meaning in settings.fields.items()}

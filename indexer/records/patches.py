"""Lays some fields over a stored record, and makes its text again from the fields that it was made of."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from numseek.indexer.document import Document
from numseek.indexer.errors import NumseekError
from numseek.indexer.records.hidden import without_hidden
from numseek.indexer.records.names import TEXT_NAMES, field_key
from numseek.indexer.records.text_fields import LONGEST_SEARCHED_FIELD, Part, as_text, part_of, text_of
from numseek.indexer.records.values import name_key
from numseek.indexer.settings import Settings

Fields = Mapping[str, Any]


def merged(fields: Fields, patch: Fields) -> dict[str, Any]:
    """Objects are merged, and lists are replaced. A name keeps its stored spelling, so "price" sets "Price".

    A dotted name, as a table has it, sets a field within a stored object.
    """
    result, spelled = dict(fields), {name_key(name): name for name in fields}
    for given, value in patch.items():
        name = given if given in fields else spelled.get(name_key(given), given)
        head, _, rest = name.partition(".")
        outer = head if head in fields else spelled.get(name_key(head), head)
        if name not in fields and rest and isinstance(result.get(outer), dict):
            name, value = outer, {rest: value}
        elif name not in fields and rest and value is not None and isinstance(result.get(outer), list):
            raise NumseekError(
                f"{name[:80]!r} does not say which item of {outer[:80]!r} to change. Give the whole list"
            )
        old = result.get(name)
        result[name] = merged(old, value) if isinstance(old, dict) and isinstance(value, dict) else value
    return result


def patched(old: Document, patch: Fields, settings: Settings) -> Document:
    """The document with a patch's fields. A text that no fields made stays, unless the patch has one of its own."""
    fields = merged(old.fields, patch)
    added = [name for name in fields if name not in old.fields]
    own = [name for name in added if field_key(name) in TEXT_NAMES]
    if own and (text := text_of(without_hidden(fields), settings)).fields in [(name,) for name in own]:
        del fields[text.fields[0]]
        return replace(old, text=text.text, fields=fields)
    fields = {name: value for name, value in fields.items() if name not in added or value is not None}
    return replace(old, text=_remade(old, without_hidden(fields), settings), fields=fields)


def _remade(old: Document, new: Fields, settings: Settings) -> str:
    before, lines = without_hidden(old.fields), f"\n{old.text}\n"
    texts = {name: as_text(value) for name, value in before.items()}
    # A short field is searched where it is, so one that the text lacks need not cost an embedding.
    outside = {
        name for name in {*before, *new} if name not in texts or (texts[name] and f"\n{texts[name]}\n" not in lines)
    }
    if _text_without(before, outside, settings) == old.text:
        return _text_without(new, outside, settings)
    # The user chose the text's fields, or wrote it. A line that was a field's value follows that field.
    kept = {text for name, text in texts.items() if as_text(new.get(name)) == text}
    changes = {text: as_text(new.get(name)) for name, text in texts.items() if text.strip() and text not in kept}
    if not (stale := [text for text in changes if f"\n{text}\n" in lines]):
        return old.text
    pattern = "|".join(map(re.escape, sorted(stale, key=len, reverse=True)))
    return re.sub(f"\n({pattern})(?=\n)", lambda line: changes[line[1]] and f"\n{changes[line[1]]}", lines)[1:-1]


def _text_without(fields: Fields, names: set[str], settings: Settings) -> str:
    """Leaves out those of some fields that are short, and are no title, prose or category."""
    short = {name for name in names if len(as_text(fields.get(name))) <= LONGEST_SEARCHED_FIELD}
    lesser = {name for name in short if part_of(name, settings) >= Part.OTHER}
    # The names stay, since they tell what the fields beside them are.
    return text_of({name: None if name in lesser else value for name, value in fields.items()}, settings).text

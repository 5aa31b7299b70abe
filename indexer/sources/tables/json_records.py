"""JSON and JSON Lines, a record at a time."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import IO, Any

from numseek.indexer.errors import NumseekError
from numseek.indexer.limits import MAX_NESTING, MAX_RECORD_CHARACTERS
from numseek.indexer.records.names import ID_NAMES, TEXT_NAMES, field_key
from numseek.indexer.sources.records import list_names
from numseek.indexer.sources.source import Bad, Row, Source
from numseek.indexer.sources.streams import CHUNK, has_undecoded, open_text, read_head, read_lines, undecoded_cause

_DECODER = json.JSONDecoder(strict=False)  # A raw tab inside a string has only one meaning.
_SPACE = re.compile(r"[\s\ufeff]*")
_NOT_DATA = re.compile(r"\s*(?://.*|```\w*)?\s*")
_OPENS_DOCUMENT = re.compile(r'\[\s*[{"\]]|\{ *\n\s*"')
_USUAL_LISTS = frozenset({"data", "items", "results", "records", "documents", "docs", "rows", "hits", "value"})
_TOO_DEEP = f"it is nested deeper than the limit of {MAX_NESTING} levels"
_DEEPEST_LIST = 3
_MOST_KEYS = 100


def read_json(source: Source, encoding: str, *, lines: bool) -> Iterator[Row]:
    """The records of a file of either kind: its content decides, and `lines` says what its name suggests."""
    head = read_head(source, encoding).lstrip()
    first = [line for _, line in islice(_data_lines(source, encoding), 2)] if "\n" in head.rstrip() else []
    is_whole = len(first) > 1 and not isinstance(_parse_line(first[0], encoding), Bad)
    if is_whole or (lines and not _OPENS_DOCUMENT.match(head) and source.options.records is None):
        return (Row("line", number, _parse_line(line, encoding)) for number, line in _data_lines(source, encoding))
    return _read_document(source, encoding)


def _data_lines(source: Source, encoding: str) -> Iterator[tuple[int, str]]:
    return ((number, line) for number, line in read_lines(source, encoding) if not _NOT_DATA.fullmatch(line))


def _parse_line(line: str, encoding: str) -> Any:
    if has_undecoded(line):
        return Bad(undecoded_cause(encoding))
    try:
        return _DECODER.decode(line.rstrip().removesuffix(","))
    except json.JSONDecodeError as error:
        return Bad(_invalid(error.msg, error.colno))
    except RecursionError:
        return Bad(_TOO_DEEP)
    except ValueError:
        return Bad("it has a number with thousands of digits")


def _invalid(message: str, column: int | None = None) -> str:
    message = message[0].lower() + message[1:].removesuffix(" at")
    return f"it is not valid JSON ({message}{f' at column {column}' if column else ''})"


class _Scanner:
    """Steps through the outer brackets of a large JSON text, and leaves each record to the `json` module.

    Unlike a streaming parser this gives line numbers, and reads the NaN that Python programs write.
    """

    def __init__(self, name: str, stream: IO[str], encoding: str) -> None:
        self._name, self._stream, self._encoding = name, stream, encoding
        self._buffer = ""
        self._position = 0
        self.line = 1

    def peek(self) -> str:
        """The next character that isn't white space, or nothing at the end."""
        while True:
            space = _SPACE.match(self._buffer, self._position)
            self._advance(space.end() if space else self._position)
            if self._position < len(self._buffer) or not self._fill():
                return self._buffer[self._position : self._position + 1]

    def value(self) -> Any:
        """The next value, whole."""
        self.peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._buffer, self._position)
            except json.JSONDecodeError as error:
                cut_short = error.msg.startswith("Unterminated") or error.pos > len(self._buffer) - 20
                if cut_short and self._fill():
                    continue
                self._advance(error.pos)
                raise self._error(_invalid(error.msg)) from None
            except RecursionError:
                raise self._error(_TOO_DEEP) from None
            except ValueError:
                raise self._error("it has a number with thousands of digits") from None
            if end > len(self._buffer) - 20 and self._fill():  # A number may go on in the next chunk.
                continue
            undecoded = has_undecoded(self._buffer[self._position : end])
            self._advance(end)
            return Bad(undecoded_cause(self._encoding)) if undecoded else value

    def members(self) -> Iterator[str]:
        """Stop before each value of the array or object that comes next, giving its key. The caller reads it."""
        closing = "]" if self.peek() == "[" else "}"
        self._position += 1
        while self.peek() != closing:
            key = ""
            if closing == "}":
                if self.peek() != '"':
                    raise self._error(_invalid("Expecting a name in double quotes"))
                key = str(self.value())
                self._expect(":")
            self.peek()
            yield key
            if self.peek() != closing:
                self._expect(",")
        self._position += 1

    def _expect(self, character: str) -> None:
        if self.peek() != character:
            raise self._error(_invalid(f"Expecting {character!r}" if self.peek() else "The file ends too soon"))
        self._position += 1

    def _advance(self, position: int) -> None:
        self.line += self._buffer.count("\n", self._position, position)
        self._position = position

    def _fill(self) -> bool:
        pending = len(self._buffer) - self._position
        if pending > MAX_RECORD_CHARACTERS:
            raise self._error(f"a record is over the limit of {MAX_RECORD_CHARACTERS:,} characters")
        if chunk := self._stream.read(max(CHUNK, pending)):
            self._buffer, self._position = self._buffer[self._position :] + chunk, 0
        return bool(chunk)

    def _error(self, cause: str) -> NumseekError:
        return NumseekError(f"{self._name}, line {self.line}: {cause}")


@dataclass
class _Outline:
    """What an object holds: its first keys, those of the objects in it, and its lists of records with some keys."""

    keys: list[str] = field(default_factory=list)
    inner_keys: list[list[str]] = field(default_factory=list)
    lists: dict[tuple[str, ...], list[str]] = field(default_factory=dict)


def _outline(scanner: _Scanner, path: tuple[str, ...] = ()) -> _Outline:
    outline = _Outline()
    for key in scanner.members():
        inner, names = None, None
        if scanner.peek() == "[":
            for _ in scanner.members():
                item = scanner.value()
                if names is None and (isinstance(item, dict) or (key in _USUAL_LISTS and isinstance(item, str))):
                    names = list(item) if isinstance(item, dict) else []
        elif scanner.peek() == "{" and len(path) < _DEEPEST_LIST - 1:
            inner = _outline(scanner, (*path, key))
        else:
            scanner.value()
        if len(outline.keys) < _MOST_KEYS:
            outline.keys.append(key)
            if names is not None:
                outline.lists[*path, key] = names
            if inner is not None:
                outline.inner_keys.append(inner.keys)
                outline.lists |= inner.lists
    return outline


def _read_document(source: Source, encoding: str) -> Iterator[Row]:
    path = None if source.options.records is None else tuple(source.options.records.split("."))
    keyed = False
    with open_text(source, encoding) as stream:
        scanner = _Scanner(source.name, stream, encoding)
        if scanner.peek() == "{":
            outline = _outline(scanner)
            source.parts.columns = {"": outline.keys} | {".".join(at): names for at, names in outline.lists.items()}
            if path is None and not scanner.peek():
                keyed = _is_keyed_by_id(source, outline)
                path = None if keyed else _choose_list(source, outline)
    source.parts.read, source.parts.are_all_known = [".".join(path or ())], False
    with open_text(source, encoding) as stream:
        scanner = _Scanner(source.name, stream, encoding)
        found = False
        while scanner.peek():
            for key in _stops(scanner, path or (), keyed):
                found, line, record = True, scanner.line, scanner.value()
                if keyed and isinstance(record, dict) and not any(field_key(name) in ID_NAMES for name in record):
                    record = {"id": key, **record}
                yield Row("line", line, record)
        if path and not found:
            raise NumseekError(f"{source.name}: it has no records under {'.'.join(path)!r}")


def _stops(scanner: _Scanner, path: tuple[str, ...], keyed: bool) -> Iterator[str]:
    """Stop before each record in the next value."""
    if path and scanner.peek() == "{":
        for key in scanner.members():
            if key == path[0]:
                yield from _stops(scanner, path[1:], keyed)
            else:
                scanner.value()
    elif path:
        scanner.value()
    elif keyed or scanner.peek() == "[":
        yield from scanner.members()
    else:
        yield ""


def _is_keyed_by_id(source: Source, outline: _Outline) -> bool:
    """Whether an object is like {"a1": {...}, "a2": {...}}."""
    inner = outline.inner_keys
    if not inner or len(inner) < len(outline.keys):
        return False
    by_column = any(field_key(key) in (*ID_NAMES, *TEXT_NAMES) for key in outline.keys)
    if by_column or all(keys and all(key.isdigit() for key in keys) for keys in inner):
        raise NumseekError(f"{source.name}: it holds columns, not records. In pandas, save it with orient='records'")
    return not set(inner[0]).isdisjoint(inner[1]) if len(inner) > 1 else not outline.lists


def _choose_list(source: Source, outline: _Outline) -> tuple[str, ...] | None:
    """The list that an object wraps, or None if the object is itself the one record."""
    if not outline.lists:
        return None
    names = [".".join(path) for path in outline.lists]
    indexed = [] if "" in (alike := source.parts.indexed()) else alike
    if not indexed and any(field_key(key) in (*ID_NAMES, *TEXT_NAMES) for key in outline.keys):
        source.note(f"read as one record (--records {names[0]} would read the list in it)")
        return None
    paths = [path for path in outline.lists if ".".join(path) in (indexed or names)]
    paths = [path for path in paths if path[-1] in _USUAL_LISTS] or paths
    if len(paths) > 1:
        raise NumseekError(f"{source.name}: it has several lists, {list_names(names)}. Name one with --records")
    source.note(f"the records are under {'.'.join(paths[0])!r} (--records names another list)")
    return paths[0]

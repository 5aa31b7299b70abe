"""Finding the files that a list of files and folders stands for."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from numseek.indexer.errors import NumseekError
from numseek.indexer.sources.formats import format_by_name

_INDEX_MARKER = "numseek.json"
# Hidden files, Office's lock files, and what macOS adds to archives.
_IGNORED = (".", "~$", "__MACOSX")


def find_files(names: Sequence[str], index: Path | None, note: Callable[[str], None]) -> list[str]:
    """Each file once, in a fixed order. "-" stands for standard input, and is passed on."""
    if missing := [name for name in names if name != "-" and not os.path.exists(name)]:  # noqa: PTH110 (never raises)
        raise NumseekError(f"{', '.join(missing)}: no such file or folder")
    files: dict[Path | None, str] = {}
    for name in names:
        if name == "-":
            files[None] = name
        elif not Path(name).is_dir():
            files.setdefault(Path(name).resolve(), name)
        elif (Path(name) / _INDEX_MARKER).exists():
            raise NumseekError(f"{name}: it is a numseek index. Give the files to add, and the index after --index")
        else:
            for path in _walk(name, index, note):
                files.setdefault(path.resolve(), str(path))
    return list(files.values())


def _walk(top: str, index: Path | None, note: Callable[[str], None]) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise NumseekError(f"{error.filename}: it cannot be read ({error.strerror})")

    passed_over: Counter[str] = Counter()
    for folder, folders, files in os.walk(top, onerror=refuse):
        folders[:] = sorted(name for name in folders if not _is_excluded(Path(folder, name), index))
        for name in sorted(files):
            if name.startswith(_IGNORED):
                continue
            path = Path(folder, name)
            if format_by_name(name) and path.is_file():
                yield path
            else:
                passed_over[path.suffix.lower() or "no ending"] += 1
    if passed_over:
        kinds = ", ".join(f"{suffix}: {count}" for suffix, count in passed_over.most_common(8))
        note(f"{top}: passed over files in other formats ({kinds})")


def _is_excluded(folder: Path, index: Path | None) -> bool:
    return folder.name.startswith(_IGNORED) or (folder / _INDEX_MARKER).exists() or folder.resolve() == index

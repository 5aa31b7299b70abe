"""What a run's files and folders answer for, which is all that `--sync` may remove."""

import os
from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path

from numseek.indexer.errors import NumseekError
from numseek.indexer.origins import Home, Origin, route_to, storable
from numseek.indexer.sources.parts import Parts


class Scope:
    """`names` are as the user gave them, and `files` what they stand for. `part` is as in an `Origin`."""

    def __init__(self, names: Sequence[str], files: Sequence[str], part: str, home: Home, *, sync: bool) -> None:
        self.home, self.part, self.sync = home, part, sync
        self._files, self.has_several = files, len(files) > 1
        folders = [name for name in names if name != "-" and Path(name).is_dir()]
        self._folders = [Path(path) for name in folders for path in (_real(name), route_to(name))]
        self._parts: dict[str, Parts] = {}
        self._places, self._real_places = cache(self._find_places), cache(self._find_real_places)
        self.drops, self.is_lost = cache(self._drops), cache(self._is_lost)
        if sync and (pipe := next((name for name in files if name == "-" or not Path(name).is_file()), None)):
            raise NumseekError(f"--sync takes files and folders, and {pipe} is a pipe, whose records have no source")

    def opened(self, path: Path, parts: Parts) -> None:
        """Learn which parts of a file are read."""
        self._parts[_real(path)] = parts
        self.drops.cache_clear()

    def reads(self, origin: Origin, file: Path | None = None) -> bool:
        """Whether the run reads this source: at all, or as this file."""
        files = self._real_places(origin) & ({_real(file)} if file else self._real_files)
        if origin.part == self.part or origin.keying.manner == "whole file":
            return bool(files)
        return any(self._parts[each].covers(origin.part) for each in files if each in self._parts)

    def _drops(self, origin: Origin) -> bool:
        """Whether a sync takes a document from this source, unless the run finds the document again."""
        return self.sync and (self.reads(origin) or any(map(self._is_gone, self._places(origin))))

    def _is_lost(self, origin: Origin) -> bool:
        """Whether a source's file is nowhere to be seen."""
        return not any(map(_may_be_a_file, self._places(origin)))

    def _find_places(self, origin: Origin) -> list[Path]:
        """Where a source is by its name, and by its route, unless it has moved along with the index."""
        named = self.home.path_of(origin.file)
        has_moved = origin.route.endswith(f"/{origin.file}") and _may_be_a_file(named)
        return [named, Path(origin.route)] if origin.route and not has_moved else [named]

    def _find_real_places(self, origin: Origin) -> set[str]:
        return set(map(_real, self._places(origin)))

    @cached_property
    def _real_files(self) -> set[str]:
        return {_real(name) for name in self._files if name != "-"}

    def _is_gone(self, path: Path) -> bool:
        """A file that a walk passes over, such as a hidden one that was once named outright, is not gone."""
        return any(map(path.is_relative_to, self._folders)) and not _may_be_a_file(path)


def _real(path: str | Path) -> str:
    return storable(os.path.realpath(path))


def _may_be_a_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:  # such as a folder that may not be entered
        return True

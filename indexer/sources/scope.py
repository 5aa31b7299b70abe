"""What a run's files and folders answer for, which is all that `--sync` may remove."""

from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path

from numseek.indexer.errors import NumseekError
from numseek.indexer.origins import Home, Origin


class Scope:
    """`names` are as the user gave them, and `files` what they stand for. `part` is as in an `Origin`."""

    def __init__(self, names: Sequence[str], files: Sequence[str], part: str, home: Home, *, sync: bool) -> None:
        self.home, self.part, self.sync = home, part, sync
        self._files = files
        self._folders = [Path(name).resolve() for name in names if name != "-" and Path(name).is_dir()]
        self._is_gone = cache(self._gone_from_a_folder)
        if sync and (pipe := next((name for name in files if name == "-" or not Path(name).is_file()), None)):
            raise NumseekError(f"--sync takes files and folders, and {pipe} is a pipe, whose records have no source")

    def reads(self, origin: Origin) -> bool:
        """Whether the run reads this source."""
        same_part = origin.part == self.part or origin.keying.manner == "whole file"
        return same_part and self.home.path_of(origin.file) in self._paths

    def drops(self, origin: Origin) -> bool:
        """Whether a sync takes a document from this source, unless the run finds the document again."""
        return self.sync and (self.reads(origin) or self._is_gone(origin.file))

    @cached_property
    def _paths(self) -> set[Path]:
        return {self.home.path_of(self.home.name_of(Path(name))) for name in self._files if name != "-"}

    def _gone_from_a_folder(self, file: str) -> bool:
        """A file that a walk passes over, such as a hidden one that was once named outright, is not gone."""
        path = self.home.path_of(file)
        if not any(map(path.is_relative_to, self._folders)):
            return False
        try:
            path.lstat()
        except (FileNotFoundError, NotADirectoryError):
            return True
        return path.is_dir()

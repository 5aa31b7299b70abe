"""Every step that changes the disk fails in turn, and the power is cut at each."""

import errno
import os
import shutil
import stat
import threading
from contextlib import contextmanager

import pytest
from index_support import after, apply, contents, files_of, opened, record, records, shrink, strays

from numseek import NumseekError

START = [("add", records(range(10))), ("add", records([10, 11, 12])), ("delete", ["d0"])]
SCENARIOS = {
    "first add": ([], ("add", records(range(2)))),
    "add that spills, replaces and merges": (START, ("add", records([1, 11, 20, 21, 22, 23, 24], 1))),
    "delete": (START, ("delete", ["d1"])),
    "compact": (START, ("compact",)),
}
STEPS = "open", "write", "fsync", "replace", "unlink", "mkdir", "rmdir", "truncate"


@pytest.fixture(autouse=True)
def small_and_quick(monkeypatch):
    shrink(monkeypatch.setattr)
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)  # the power is only cut in a model


@contextmanager
def watching(hook):
    """Calls `hook(name, arguments)` before each step. It may raise, or give other arguments."""
    one_at_a_time = threading.RLock()  # the journal is written from the encoder's thread

    def watched(name, real):
        def step(*arguments, **options):
            with one_at_a_time:
                return real(*(hook(name, arguments) or arguments), **options)

        return step

    with pytest.MonkeyPatch.context() as patch:
        for name in STEPS:
            patch.setattr(os, name, watched(name, getattr(os, name)))
        yield


def prepared(path, changes):
    state = None
    for change in changes:
        apply(opened(path), change)
        state = after(state, change)
    return state


class Fault:
    """Fails one step. On a full disk, that step is a write that is cut short, and every later write fails too."""

    def __init__(self, position, full):
        self.left, self.full, self.failed = position, full, None

    def __call__(self, name, arguments):
        if self.full and name != "write":
            return None
        self.left -= 1
        if self.left == -1:
            self.failed = name
            if self.full and len(arguments[1]) > 1:
                return arguments[0], arguments[1][: len(arguments[1]) // 2]
        if self.left == -1 or (self.full and self.left < 0):
            code = errno.ENOSPC if self.full else errno.EIO
            raise OSError(code, os.strerror(code))
        return None


@pytest.mark.parametrize("full", [False, True], ids=["one error", "full disk"])
@pytest.mark.parametrize("scenario", SCENARIOS)
def test_each_step_fails_in_turn(tmp_path, scenario, full):
    start, change = SCENARIOS[scenario]
    old = prepared(tmp_path / "start", start)
    new, refused = after(old, change), set()
    for position in range(1000):
        path, fault, message = tmp_path / str(position), Fault(position, full), None
        if start:
            shutil.copytree(tmp_path / "start", path)
        index = opened(path)
        with watching(fault):
            try:
                apply(index, change)
            except NumseekError as error:
                message = str(error)
        if not fault.failed:
            break
        if message is None:
            assert not full
        else:
            refused.add(fault.failed)
            assert str(path) in message
            assert os.strerror(errno.ENOSPC if full else errno.EIO) in message
        assert contents(path) == (new if message is None or "is visible" in message else old), (position, message)
        if full and start:
            kept = {name: data for name, data in files_of(path).items() if not name.endswith(".resume")}
            assert kept == files_of(tmp_path / "start")
        apply(index, change)
        index.compact()
        assert contents(path) == new
        assert not strays(path)
    assert refused >= ({"write"} if full else {"open", "write", "fsync", "replace"})


def test_short_writes_are_completed(tmp_path):
    start, change = SCENARIOS["add that spills, replaces and merges"]
    with watching(lambda name, arguments: (arguments[0], arguments[1][:97]) if name == "write" else None):
        state = prepared(tmp_path, [*start, change])
    assert contents(tmp_path) == state


def test_a_file_system_that_cannot_sync_folders_is_usable(tmp_path):
    def refuse(name, arguments):
        if name == "fsync" and stat.S_ISDIR(os.fstat(arguments[0]).st_mode):
            raise OSError(errno.EINVAL, "Invalid argument")

    with watching(refuse):
        state = prepared(tmp_path, START)
    assert contents(tmp_path) == state


def test_a_failed_first_add_that_cannot_clean_up_does_not_look_damaged(tmp_path):
    def hook(name, arguments):
        if name == "unlink" and str(arguments[0]).endswith(".arrays"):
            raise PermissionError(errno.EACCES, "in use")

    with watching(hook), pytest.raises(NumseekError, match="record 13"):
        opened(tmp_path).add([*records(range(12)), None])
    assert list(tmp_path.glob("*.arrays"))
    assert contents(tmp_path) is None
    opened(tmp_path).add([record(1)])
    assert list(contents(tmp_path)) == ["d1"]


class PowerCuts:
    """Collects what a folder could hold after a power cut at each step.

    What was synced stays. An unsynced file is cut short, and unsynced changes of names are lost: all, none, one, or
    all but one of them.
    """

    def __init__(self, path, ignored_sync=None):
        self.path, self.images, self.syncs, self._ignored_sync = path, {}, 0, ignored_sync
        self._files = {}  # kept open, so that inode numbers are not reused
        self._durable = self._listing()
        self._synced = {inode: self._read(inode) for inode in self._durable.values()}

    def __call__(self, name, arguments):
        self.images |= self.now()
        if name == "fsync":
            self.syncs += 1
            inode = os.fstat(arguments[0]).st_ino
            if self.syncs - 1 == self._ignored_sync:
                return
            if inode == self.path.stat().st_ino:
                self._durable = self._listing()
            elif inode in self._files:
                self._synced[inode] = self._read(inode)

    def now(self):
        current, durable = self._listing(), self._durable
        changed = {name for name in current | durable if current.get(name) != durable.get(name)}
        images = {}
        for kept in [set(), changed, *({name} for name in changed), *(changed - {name} for name in changed)]:
            names = {name: (current if name in kept else durable).get(name) for name in current | durable}
            key = frozenset((name, inode, inode in self._synced) for name, inode in names.items() if inode)
            images[key] = {
                name: self._synced[inode] if synced else self._read(inode)[:-1] for name, inode, synced in key
            }
        return images

    def close(self):
        for file in self._files.values():
            file.close()

    def _listing(self):
        listing = {}
        for file in self.path.iterdir():
            inode = listing[file.name] = file.stat().st_ino
            if inode not in self._files:
                self._files[inode] = file.open("rb")
        return listing

    def _read(self, inode):
        return os.pread(self._files[inode].fileno(), 1 << 24, 0)


def cut_power(root, start, change, ignored_sync=None):
    """Asserts the promise for every image, and returns how many syncs the change took."""
    (path := root / "live").mkdir(parents=True)
    old = prepared(path, start)
    new, cuts = after(old, change), PowerCuts(path, ignored_sync)
    with watching(cuts):
        if change[0] == "fail":
            with pytest.raises(NumseekError):
                opened(path).add([*change[1], None])
        else:
            apply(opened(path), change)
    acknowledged = cuts.now()
    cuts.close()
    for number, (key, image) in enumerate((cuts.images | acknowledged).items()):
        (copy := root / str(number)).mkdir()
        for name, data in image.items():
            (copy / name).write_bytes(data)
        assert contents(copy) in ([new] if key in acknowledged else [old, new])
        if number % 8 == 0 and change[0] != "fail":
            apply(opened(copy), change)
            assert contents(copy) == new
    return cuts.syncs


POWER_SCENARIOS = SCENARIOS | {"failed first add": ([], ("fail", records(range(9))))}


@pytest.mark.skipif(os.name != "posix", reason="only POSIX syncs folders")
@pytest.mark.parametrize("scenario", POWER_SCENARIOS)
def test_a_power_cut_at_each_step(tmp_path, scenario):
    assert cut_power(tmp_path, *POWER_SCENARIOS[scenario]) >= 4


@pytest.mark.skipif(os.name != "posix", reason="only POSIX syncs folders")
@pytest.mark.parametrize("ignored_sync", range(3), ids=["marks", "manifest", "names before the swap"])
def test_the_power_cuts_notice_a_missing_sync(tmp_path, ignored_sync):
    with pytest.raises((AssertionError, NumseekError)):
        cut_power(tmp_path, *SCENARIOS["delete"], ignored_sync)


@pytest.mark.skipif(os.name != "posix", reason="only POSIX syncs folders")
def test_new_folders_are_synced_and_so_is_an_add_that_changes_nothing(tmp_path):
    path, synced = tmp_path / "a" / "b", set()
    with watching(lambda name, arguments: synced.add(os.fstat(arguments[0]).st_ino) if name == "fsync" else None):
        opened(path).add([record(1)])
        assert synced >= {folder.stat().st_ino for folder in (tmp_path, path.parent, path)}
        synced.clear()
        opened(path).add([record(1)])
    assert synced == {path.stat().st_ino}

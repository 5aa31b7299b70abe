"""numseek touches only its own files, and leaves nothing behind when it fails."""

import gc
import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from index_support import Counting, contents, files_of, opened, record, records, shrink, strays, texts_of

from numseek import NumseekError


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("notes.txt", b"mine"),
        (".hidden", b""),
        ("numseek-notes.jsonl", b"{}"),
        ("numseek.lock", b"mine"),
        ("numseek.json", b'{"locale": "de-DE"}'),
        ("numseek.json", b'{"format": 7}'),
        ("numseek.json", b"[1, 2]"),
        ("numseek.json", b""),
        ("numseek.json", b"\xff\xfe not JSON"),
    ],
)
def test_a_folder_of_other_things_is_refused_untouched(tmp_path, name, content):
    earlier = opened(tmp_path)
    (tmp_path / name).write_bytes(content)
    changed = tmp_path.stat().st_mtime_ns
    for attempt in (lambda: opened(tmp_path)), lambda: earlier.add([record(1)]):
        with pytest.raises(NumseekError, match=f"is not a numseek index.*{name}"):
            attempt()
    assert files_of(tmp_path) == {name: content}
    assert tmp_path.stat().st_mtime_ns == changed


def test_files_put_into_an_index_later_are_kept(tmp_path):
    (tmp_path / ".DS_Store").write_bytes(b"x")
    index = opened(tmp_path)
    index.add(records(range(5)))
    mine = {".DS_Store", "README", "numseek.json.bak", "old.arrays", "numseek-0123456789abcdef.jsonl.gz", "a.resume"}
    for name in mine:
        (tmp_path / name).write_bytes(b"x")
    index.add(records(range(3), 1))
    index.delete("d4")
    index.reread()
    index.compact()
    index.check()
    assert strays(tmp_path) == mine
    assert all((tmp_path / name).read_bytes() == b"x" for name in mine)


@pytest.mark.parametrize("below", ["", "inner"])
def test_a_file_is_not_an_index(tmp_path, below):
    (tmp_path / "products.csv").write_text("id,text")
    with pytest.raises(NumseekError, match="is a file"):
        opened(tmp_path / "products.csv" / below)
    assert files_of(tmp_path) == {"products.csv": b"id,text"}


@pytest.mark.parametrize("path", ["", "a\0b", None, 7, "~no-such-user/shop.idx", "x" * 5000], ids=range(6))
def test_an_impossible_path_is_a_clear_error(tmp_path, monkeypatch, path):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(NumseekError):
        opened(path).add([record(1)])
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["größe 索引.idx", "[a]*'\"%s{0}", os.fsdecode(b"caf\xe9")], ids=range(3))
def test_any_folder_name_will_do(tmp_path, name):
    try:
        (tmp_path / name).mkdir()
    except OSError:
        pytest.skip("this file system does not allow the name")
    opened(tmp_path / name).add([record(1)])
    assert list(contents(tmp_path / name)) == ["d1"]


def test_an_index_survives_a_move_and_a_change_of_working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    index = opened("a.idx")
    monkeypatch.chdir(tmp_path.parent)
    index.add([record(1)])
    assert list(contents((tmp_path / "a.idx").rename(tmp_path / "b.idx"))) == ["d1"]


@pytest.mark.parametrize("exists", [True, False])
@pytest.mark.parametrize("name", ["numseek.json", "numseek.lock", "numseek-0123456789abcdef.resume"])
def test_a_link_with_one_of_our_names_does_not_make_a_folder_ours(tmp_path, name, exists):
    (folder := tmp_path / "i").mkdir()
    (folder / name).symlink_to(tmp_path / "target")
    if exists:
        (tmp_path / "target").write_text("mine")
    with pytest.raises(NumseekError, match="not a numseek index"):
        opened(folder).add([record(1)])
    assert (folder / name).is_symlink()
    assert (tmp_path / "target").read_text() == "mine" if exists else not (tmp_path / "target").exists()


def test_the_lock_is_never_taken_through_a_link(tmp_path):
    opened(tmp_path / "i").add([record(1)])
    (tmp_path / "target").write_text("mine")
    (tmp_path / "i" / "numseek.lock").symlink_to(tmp_path / "target")
    with pytest.raises(NumseekError, match=r"numseek\.lock"):
        opened(tmp_path / "i").add([record(2)])
    assert (tmp_path / "target").read_text() == "mine"


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_changing_a_copy_made_of_links_leaves_the_original(tmp_path, monkeypatch, link):
    shrink(monkeypatch.setattr)
    opened(tmp_path / "a").add(records(range(5)))
    if link is os.symlink:
        with pytest.raises(NumseekError):  # leaves a journal
            opened(tmp_path / "a").add([*records(range(10, 19)), None])
    before = files_of(tmp_path / "a")
    with opened(shutil.copytree(tmp_path / "a", tmp_path / "b", copy_function=link)) as index:
        index.add(records(range(20, 29)))
        index.delete("d1")
        index.compact()
        assert len(index) == 13
    assert files_of(tmp_path / "a") == before


def test_the_folder_may_be_a_link_but_not_a_broken_one(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "real")
    with pytest.raises(NumseekError, match="cannot write"):
        opened(tmp_path / "link").add([record(1)])
    (tmp_path / "real").mkdir()
    opened(tmp_path / "link").add([record(1)])
    assert list(contents(tmp_path / "real")) == ["d1"]


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
def test_a_read_only_index_can_be_searched_and_checked():
    with tempfile.TemporaryDirectory() as name:
        path = Path(name)
        opened(path).add(records(range(3)))
        expected, user = contents(path), os.geteuid()
        for file in path.iterdir():
            file.chmod(0o444)
        path.chmod(0o555)
        os.seteuid(user or 65534)  # root may write anywhere
        try:
            assert contents(path) == expected
            with pytest.raises(NumseekError, match=r"cannot write the index.*Permission denied"):
                opened(path).delete("d1")
        finally:
            os.seteuid(user)


def test_reading_a_missing_index_creates_nothing(tmp_path):
    index = opened(tmp_path / "i")
    assert (len(index), index.get("a"), index.delete(["a"]), list(index.search("tent"))) == (0, None, 0, [])
    index.compact()
    for attempt in index.check, index.info, index.reread, lambda: opened(tmp_path / "i", create=False):
        with pytest.raises(NumseekError, match="there is no index"):
            attempt()
    assert not list(tmp_path.iterdir())


def failing_after(items, error):
    yield from items
    raise error


ERRORS = [ValueError("theirs"), FileNotFoundError(2, "theirs"), KeyboardInterrupt()]


@pytest.mark.parametrize("error", ERRORS, ids=repr)
def test_a_failed_add_changes_nothing_and_keeps_the_callers_own_error(tmp_path, monkeypatch, error):
    shrink(monkeypatch.setattr)
    monkeypatch.setattr("numseek.indexer.storage.journal.WORTH_KEEPING", 1000)
    index = opened(tmp_path / "old")
    index.add(records(range(5)))
    before = files_of(tmp_path / "old")
    for target in index, opened(tmp_path / "new" / "deeper"):
        with pytest.raises(type(error)) as caught:
            target.add(failing_after(records(range(15), 1), error))
        assert caught.value is error
    assert files_of(tmp_path / "old") == before
    assert contents(tmp_path / "old") == texts_of(records(range(5)))
    assert not (tmp_path / "new").exists()


def test_a_first_add_whose_encoder_fails_keeps_only_a_folder_that_was_there(tmp_path):
    class Offline(Counting):
        def encode(self, texts):
            raise ConnectionError("theirs")

    for path in tmp_path / "new", tmp_path:
        with pytest.raises(ConnectionError):
            opened(path, encoder=Offline()).add([record(1)])
        assert not list(tmp_path.iterdir())


def held_under(path):
    """The files that this process has open or mapped, and how many of them are open."""
    if not Path("/proc/self/maps").exists():
        pytest.skip("needs /proc to list open files")
    links = []
    for link in Path("/proc/self/fd").iterdir():
        with suppress(FileNotFoundError):  # closed since the listing
            links.append(str(link.readlink()))
    opens = [link for link in links if str(path) in link]
    return opens + [line for line in Path("/proc/self/maps").read_text().splitlines() if str(path) in line], len(opens)


def test_no_descriptor_or_mapping_outlives_its_commit(tmp_path, monkeypatch):
    shrink(monkeypatch.setattr)
    gc.disable()  # a server cannot wait for a collection to free its disk
    try:
        with opened(tmp_path) as index:
            for version in range(4):
                index.add(records(range(12 - version), version))
                index.delete("d2")
                results = index.search("lightest tent under 20 kg")
                index.compact()
                held, _ = held_under(tmp_path)
                assert held
                assert not [name for name in held if "(deleted)" in name]
        assert held_under(tmp_path) == ([], 0)
        assert results[0].text
    finally:
        gc.enable()


def test_a_long_run_keeps_few_files_open(tmp_path, monkeypatch):
    shrink(monkeypatch.setattr)
    monkeypatch.setattr("numseek.indexer.storage.writer.SPILL_SIZE", 1)
    counts = []
    items = [record(number % 9) | {"id": f"n{number}"} for number in range(150)]
    opened(tmp_path).add(items, progress=lambda done: counts.append((held_under(tmp_path)[1], len(files_of(tmp_path)))))
    assert len(counts) == 50
    assert max(map(max, counts)) <= 5 * 4 + 3  # at most five spills at once, with the manifest, lock and journal
    assert contents(tmp_path) == texts_of(items)

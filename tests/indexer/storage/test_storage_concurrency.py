"""Readers keep their snapshot, and writers take turns, in threads and in processes."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import pytest
from index_processes import PATIENCE, drain, hold_lock, read, receive, running, watch, write
from index_support import ENCODER, contents, opened, record, records, shrink, strays, texts_of

from numseek import NumseekError
from numseek.indexer.storage import directory, lock

ROUNDS = 8


def rewrite_everything(index):
    for version in range(1, ROUNDS + 1):
        index.add(records(range(12), version))
        index.add([{"id": "passing", "text": record(0)["text"]}])
        index.delete("passing")
        index.compact()


def assert_in_order(versions):
    assert versions == sorted(versions)
    assert versions[-1] == ROUNDS


def test_readers_in_threads_and_processes_see_whole_commits_in_order(tmp_path, monkeypatch):
    shrink(monkeypatch.setattr)
    ENCODER.encode([item["text"] for item in records(range(12))])
    index, done = opened(tmp_path), threading.Event()
    index.add(records(range(12)))
    index.search("over 0 kg")
    with running(read, tmp_path) as (_, pipe), ThreadPoolExecutor(2) as pool:
        receive(pipe)
        readers = [pool.submit(watch, tmp_path, lambda: done.wait(0.01)) for _ in range(2)]
        try:
            rewrite_everything(index)
        finally:
            done.set()
            pipe.send("stop")
        for versions in [receive(pipe), *(reader.result() for reader in readers)]:
            assert_in_order(versions)


def test_a_snapshot_outlives_the_removal_of_its_files(tmp_path):
    reader, writer = opened(tmp_path), opened(tmp_path)
    writer.add(records(range(12)))
    before = set(tmp_path.glob("numseek-*"))

    def queries():
        writer.delete(["d0", "d1"])
        writer.add(records(range(6, 20), 1))
        writer.compact()
        yield "tent under 100 kg"

    (results,) = reader.search_many(queries(), k=50)
    assert not before & set(tmp_path.iterdir())
    assert {hit.id: hit.text for hit in results} == texts_of(records(range(12)))
    assert len(reader) == 18


@pytest.mark.parametrize("action", ["open", "check"])
def test_a_commit_between_reading_the_manifest_and_its_files_is_not_damage(tmp_path, monkeypatch, action):
    writer = opened(tmp_path)
    writer.add(records(range(3)))
    reader = directory.IndexDirectory(tmp_path)
    parse = directory.parse_manifest

    def parse_and_commit(*arguments):
        monkeypatch.undo()
        writer.add(records([7]))
        return parse(*arguments)

    monkeypatch.setattr(directory, "parse_manifest", parse_and_commit)
    if action == "check":
        reader.check()
    assert reader.latest().manifest.generation == 2


@pytest.mark.parametrize("shared", [True, False], ids=["one Index", "one each"])
def test_writers_in_threads_lose_no_commit(tmp_path, shared):
    index = opened(tmp_path / "i")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda number: (index if shared else opened(tmp_path / "i")).add([record(number)]), range(24)))
    assert contents(tmp_path / "i") == texts_of(records(range(24)))
    assert not strays(tmp_path / "i")


def test_writers_in_processes_lose_no_commit(tmp_path):
    ENCODER.encode([item["text"] for item in records(range(30))])
    with ExitStack() as stack:
        shares = [[("add", [record(number)]) for number in range(first, 30, 3)] for first in range(3)]
        pipes = [stack.enter_context(running(write, tmp_path / "i", share))[1] for share in shares]
        assert [len(drain(pipe)) for pipe in pipes] == [10, 10, 10]
    assert contents(tmp_path / "i") == texts_of(records(range(30)))


def test_the_lock_admits_one_at_a_time_while_its_file_and_folder_come_and_go(tmp_path):
    inside, crowds = [], []

    def enter(_):
        with lock.locked(tmp_path / "i"):
            inside.append(None)
            threading.Event().wait(0.0005)
            crowds.append(len(inside))
            inside.pop()

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(enter, range(300)))
    assert crowds == [1] * 300


def test_failing_first_adds_do_not_disturb_one_that_succeeds(tmp_path):
    def add(path, fails):
        with suppress(ZeroDivisionError):
            opened(path).add([record(fails)], progress=lambda done: 1 / (1 - fails))

    for turn in range(8):
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(add, [tmp_path / str(turn)] * 4, [1, 1, 1, 0]))
        assert contents(tmp_path / str(turn)) == texts_of([record(0)])


def test_a_second_writer_is_refused_or_waits_and_readers_do_neither(tmp_path, monkeypatch):
    index = opened(tmp_path)
    index.add([record(0)])
    ENCODER.encode([record(1)["text"]])
    with running(hold_lock, tmp_path, [record(1)]) as (_, pipe), ThreadPoolExecutor(1) as pool:
        assert receive(pipe) == "holding"
        with monkeypatch.context() as patch:
            patch.setattr(lock, "LOCK_TIMEOUT", 0.05)
            for change in (lambda: index.add([record(2)])), (lambda: index.delete("d0")), index.compact, index.reread:
                with pytest.raises(NumseekError, match="another writer has held the index"):
                    change()
        assert list(contents(tmp_path)) == ["d0"]
        waiting = pool.submit(index.add, [record(2)])
        with pytest.raises(TimeoutError):
            waiting.result(0.2)
        pipe.send("go on")
        assert receive(pipe) == "committed"
        waiting.result(PATIENCE)
    assert contents(tmp_path) == texts_of(records(range(3)))


def test_the_lock_of_a_killed_writer_is_free_at_once(tmp_path, monkeypatch):
    ENCODER.encode([record(1)["text"]])
    with running(hold_lock, tmp_path, [record(1)]) as (_, pipe):
        receive(pipe)
    assert (tmp_path / "numseek.lock").exists()
    monkeypatch.setattr(lock, "LOCK_TIMEOUT", 0)
    opened(tmp_path).add([record(2)])
    assert list(contents(tmp_path)) == ["d2"]
    assert not strays(tmp_path)

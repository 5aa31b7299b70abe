"""Real writers are killed, and what they leave is opened, searched and added to."""

import random
import shutil
import signal
import time
from itertools import accumulate

import pytest
from index_processes import drain, hold_lock, receive, running, write
from index_support import ENCODER, Counting, after, contents, opened, record, records, strays, texts_of

EXTRA = record(90)


def changes_for(seed, count):
    chance = random.Random(seed)
    changes = [("add", records(range(14)))]
    for _ in range(count):
        numbers = chance.sample(range(24), chance.choice([1, 2, 9]))
        add, delete = ("add", records(numbers, chance.randrange(4))), ("delete", [f"d{number}" for number in numbers])
        changes.append(chance.choice([add, add, add, delete, delete, ("compact",), ("reread",)]))
    ENCODER.encode([item["text"] for name, *items in changes if name == "add" for item in items[0]])
    return changes


def assert_recovers(path, changes, acknowledged):
    states = list(accumulate([None, *changes], after))
    found = contents(path)
    assert found in states[acknowledged : acknowledged + 2]
    with opened(path) as index:
        index.add([EXTRA])
        assert not [name for name in strays(path) if not name.endswith(".resume")]
        index.compact()
    assert contents(path) == (found or {}) | texts_of([EXTRA])
    assert not strays(path)


@pytest.mark.parametrize("seed", range(10))
def test_a_writer_killed_from_outside_at_a_random_moment(tmp_path, seed):
    chance, changes = random.Random(seed), changes_for(seed, 300)
    with running(write, tmp_path / "i", changes) as (process, pipe):
        acknowledged = [receive(pipe) for _ in range(chance.randrange(1, 6))]
        time.sleep(chance.random() / 20)
        process.kill()
        acknowledged += drain(pipe)
    assert process.exitcode == -signal.SIGKILL
    assert_recovers(tmp_path / "i", changes, len(acknowledged))


@pytest.mark.parametrize("last_call", [0, 4, 5, *random.Random(1).sample(range(6, 140), 6)])
def test_a_writer_killed_in_the_very_first_commit(tmp_path, last_call):
    changes = changes_for(0, 5)
    with running(write, tmp_path / "new" / "i", changes, last_call) as (process, pipe):
        acknowledged = drain(pipe)
        process.join()
    assert (process.exitcode, acknowledged) == (-signal.SIGKILL, [])
    assert_recovers(tmp_path / "new" / "i", changes, 0)


@pytest.mark.parametrize("last_call", random.Random(2).sample(range(45), 6))
def test_a_writer_killed_while_it_compacts(tmp_path, last_call):
    changes = [("add", records(range(14))), ("delete", ["d3"]), ("compact",), ("delete", ["d4"])]
    with opened(tmp_path) as index:
        index.add(*changes[0][1:])
        index.delete(*changes[1][1:])
    with running(write, tmp_path, changes[2:], last_call) as (process, pipe):
        acknowledged = drain(pipe)
        process.join()
    assert process.exitcode == -signal.SIGKILL
    assert_recovers(tmp_path, changes, 2 + len(acknowledged))


def test_an_update_killed_at_any_step_leaves_one_whole_commit(tmp_path):
    opened(tmp_path / "before").add(records(range(14)))
    change, outcomes = ("update", [{"id": f"d{number}", "version": 1} for number in range(9)]), set()
    for last_call in range(0, 1000, 11):
        path = shutil.copytree(tmp_path / "before", tmp_path / str(last_call))
        with running(write, path, [change], last_call) as (_, pipe):
            is_done = bool(drain(pipe))
        assert contents(path) == texts_of(records(range(14)))
        outcomes.add((is_done, opened(path).search("", where={"version": 1}).total))
        if is_done:
            break
    assert outcomes == {(False, 0), (False, 9), (True, 9)}


def test_a_killed_run_resumes_without_redoing_its_embeddings(tmp_path):
    items, encoder = records(range(80)), Counting()
    ENCODER.encode([item["text"] for item in items])
    with running(hold_lock, tmp_path, items) as (_, pipe):
        for _ in range(10):  # batches of three
            receive(pipe)
            pipe.send("go on")
        receive(pipe)
    assert contents(tmp_path) is None
    opened(tmp_path, encoder=encoder).add(items)
    assert 0 < len(encoder.seen) <= 80 - 33
    assert contents(tmp_path) == texts_of(items)
    assert not strays(tmp_path)

"""Real writer and reader processes. They fork from a server that has imported numseek, so they start quickly."""

import itertools
import multiprocessing
import os
import signal
from contextlib import contextmanager

import index_support
import pytest
from index_support import apply, opened, shrink

PATIENCE = 120  # seconds


@contextmanager
def running(target, *arguments):
    """Run `target(pipe, *arguments)` in a process that knows the vectors made so far. Gives it and the pipe's end."""
    if "forkserver" not in multiprocessing.get_all_start_methods():
        pytest.skip("needs POSIX processes")
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["numseek", "numseek.engine.backends.embedded.backend", "filelock", "pytest"])
    ours, theirs = context.Pipe()
    process = context.Process(target=_start, args=(index_support.VECTORS, target, theirs, *arguments))
    process.start()
    theirs.close()
    try:
        yield process, ours
    finally:
        process.kill()
        process.join()
        ours.close()


def _start(vectors, target, *arguments):
    index_support.VECTORS.update(vectors)
    shrink()
    target(*arguments)


def receive(pipe):
    assert pipe.poll(PATIENCE)
    return pipe.recv()


def drain(pipe):
    """All that a process sends before it ends."""
    messages = []
    try:
        while True:
            messages.append(receive(pipe))
    except (EOFError, ConnectionError):
        return messages


def write(pipe, path, changes, last_call=None):
    """Acknowledge each change. With `last_call`, die at that call among all that change the disk."""
    calls = itertools.count()

    def fatal(real):
        def call(*arguments, **options):
            if next(calls) == last_call:
                os.kill(os.getpid(), signal.SIGKILL)
            return real(*arguments, **options)

        return call

    for name in "write", "fsync", "replace", "unlink":
        setattr(os, name, fatal(getattr(os, name)))
    index = opened(path)
    for change in changes:
        apply(index, change)
        pipe.send(change[0])


def hold_lock(pipe, path, items):
    """Stay in the middle of an add until told to go on."""

    def wait(done):
        pipe.send("holding")
        pipe.recv()

    opened(path).add(items, progress=wait)
    pipe.send("committed")


def watch(path, stop):
    """Search until `stop()`, and list the versions seen. Each commit gives all twelve documents one version."""
    shared, versions = opened(path), []
    for turn in itertools.count():
        last = stop()
        index = shared if turn % 2 else opened(path)
        results = index.search("over 0 kg", k=100, where={"version": {"gte": 0}})
        (version,) = {hit.fields["version"] for hit in results}
        assert {hit.id: hit.text for hit in results} == index_support.texts_of(
            index_support.records(range(12), version)
        )
        if turn % 5 == 0:
            index.check()
        versions.append(version)
        if last:
            return versions
    raise AssertionError


def read(pipe, path):
    pipe.send("ready")
    pipe.send(watch(path, pipe.poll))

"""An index of an older format is brought up to date when it is opened, and loses nothing on the way."""

import itertools
import os
import shutil

import pytest
from fixtures.answers import HELD, assert_answers
from index_support import Counting, files_of, manifest_of, opened, strays

from numseek import Index, NumseekError
from numseek.indexer.storage.manifest import FORMAT_VERSION
from support import ROOT


@pytest.fixture(params=range(1, FORMAT_VERSION))
def path(request, tmp_path):
    return shutil.copytree(ROOT / "tests" / "fixtures" / f"format-{request.param}.idx", tmp_path / "old.idx")


def test_opening_migrates_it_and_embeds_nothing(path):
    with Index(path, create=False, encoder=(encoder := Counting())) as index:
        assert index.add(HELD.values()).unchanged == len(HELD)
        assert not encoder.seen and not strays(path)
        assert manifest_of(path)["format"] == FORMAT_VERSION
        assert not index.search("tent under 7 kg").plan.notes


def test_a_read_only_one_is_searched_and_left_as_it_is(path):
    before = files_of(path)
    path.chmod(0o555)
    try:
        assert_answers(opened(path))
        assert files_of(path) == before
    finally:
        path.chmod(0o755)


@pytest.mark.parametrize("step", ["fsync", "replace"])
def test_a_migration_that_fails_at_any_point_loses_nothing(path, tmp_path, monkeypatch, step):
    for last in itertools.count():
        copy, calls, real = shutil.copytree(path, tmp_path / f"{last}.idx"), itertools.count(), getattr(os, step)

        def failing(*arguments, calls=calls, last=last, real=real):
            if next(calls) == last:
                raise OSError("the disk has failed")
            return real(*arguments)

        with monkeypatch.context() as patch:
            patch.setattr(os, step, failing)
            try:
                opened(copy)
                break
            except NumseekError:
                pass
        assert_answers(opened(copy))
    assert last > 0

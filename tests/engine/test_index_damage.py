"""A damaged, newer or forged index is a clear error, and never runs code."""

import json
import os
import pickle
import shutil

import faiss
import numpy as np
import pytest
from index_support import contents, files_of, forge, manifest_of, opened, record, records, texts_of

from numseek import Index, NumseekError
from numseek.indexer.nekg import scales
from numseek.indexer.storage import arrays, codes, segment, writer

QUERY = "tent of around 9 kg"


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """Two segments and every kind of file, one of them longer than the head that has its own checksum."""
    path = tmp_path_factory.mktemp("original")
    with pytest.MonkeyPatch.context() as patch, opened(path) as index:
        patch.setattr(codes, "MIN_PASSAGES", 60)
        patch.setattr(writer, "ALWAYS_MERGED", 1)
        index.add(records(range(60)))
        index.add(records([5, 60], 1))
    assert {file.suffix for file in path.iterdir()} == {".json", ".arrays", ".records", ".faiss", ".codes", ".deleted"}
    return path


@pytest.fixture
def path(original, tmp_path):
    return shutil.copytree(original, tmp_path / "copy.idx")


def large(path, suffix):
    return path / f"{manifest_of(path)['segments'][0]['stem']}.{suffix}"


def flipped(data, position):
    return data[:position] + bytes([data[position] ^ 1]) + data[position + 1 :]


DAMAGE = {
    "removed": lambda data: [None],
    "truncated": lambda data: [b"", data[: len(data) // 2], data[:-1]],
    "extended": lambda data: [data + b"\n"],
    "zeroed": lambda data: [bytes(len(data))],
    "altered": lambda data: [flipped(data, position) for position in np.linspace(0, len(data) - 1, 12, dtype=int)],
}


@pytest.mark.parametrize("kind", DAMAGE)
def test_damage_to_any_file_fails_opening_and_checking(path, kind):
    for name, data in files_of(path).items():
        for damaged in DAMAGE[kind](data):
            earlier = opened(path)
            (path / name).unlink()
            if damaged is not None:
                (path / name).write_bytes(damaged)
            before = files_of(path)
            for attempt in earlier.check, lambda: opened(path), lambda: opened(path, create=False):
                with pytest.raises(NumseekError, match=f"copy.idx is damaged: {name} .*backup"):
                    attempt()
            assert files_of(path) == before
            (path / name).write_bytes(data)
    opened(path).check()


def test_every_byte_of_the_manifest_counts(path):
    data = (path / "numseek.json").read_bytes()
    for position in range(len(data)):
        (path / "numseek.json").write_bytes(flipped(data, position))
        with pytest.raises(NumseekError, match="is damaged"):
            opened(path)


def test_a_lost_manifest_is_never_taken_for_an_empty_folder(path):
    index = opened(path)
    (path / "numseek.json").unlink()
    before = files_of(path)
    with pytest.raises(NumseekError, match=r"numseek\.json is missing"):
        index.add([record(1)])
    assert files_of(path) == before


def test_a_pipe_in_place_of_a_file_is_not_waited_on(path):
    large(path, "records").unlink()
    os.mkfifo(large(path, "records"))
    with pytest.raises(NumseekError, match="is damaged"):
        opened(path)


@pytest.mark.parametrize("change", ["compact", "reread", "copy", "add"])
def test_damage_deep_in_a_large_file_is_left_to_check_and_never_copied(path, monkeypatch, change):
    monkeypatch.setattr(segment, "CHECKED_WHOLE_UP_TO", 0)
    vectors = large(path, "passages.faiss")
    vectors.write_bytes(flipped(vectors.read_bytes(), 80_001))
    index, before = opened(path), files_of(path)
    arguments = {"copy": [path.parent / "target"], "add": [records(range(100, 110))]}.get(change, [])
    for attempt in index.check, lambda: getattr(index, change)(*arguments):
        with pytest.raises(NumseekError, match=f"{vectors.name} does not match its checksum"):
            attempt()
    assert files_of(path) == before
    assert not (path.parent / "target").exists()


def test_a_search_that_trips_over_unchecked_damage_names_it(path, monkeypatch):
    stored = {name: array.copy() for name, array in arrays.unpack(large(path, "arrays")).items()}
    stored["entry_documents"][:] = 1 << 30
    large(path, "arrays").write_bytes(b"".join(arrays.pack(stored.items())))
    monkeypatch.setattr(segment, "verify", lambda *_, **__: None)  # as if it lay deep in a large file
    with pytest.raises(NumseekError, match=r"is damaged: \S+arrays"):
        opened(path).search(QUERY)


def test_a_newer_format_is_refused_and_left_alone(path):
    (path / "numseek.json").write_text(json.dumps({"format": 4, "sha256": "", "anything": "else"}))
    before = files_of(path)
    with pytest.raises(NumseekError, match=r"copy.idx has format 4, .* up to format 3. Upgrade"):
        opened(path)
    assert files_of(path) == before


def first(manifest):
    return manifest["segments"][0]


FORGERIES = {
    "an unknown setting": lambda manifest: manifest["header"]["settings"].update(shoes="EU"),
    "an unknown header field": lambda manifest: manifest["header"].update(colour="red"),
    "an encoder that is no name": lambda manifest: manifest["header"].update(encoder=["a"]),
    "format 0": lambda manifest: manifest.update(format=0),
    "a generation that is no number": lambda manifest: manifest.update(generation="1"),
    "segments that are no list": lambda manifest: manifest.update(segments=7),
    "marks outside the folder": lambda manifest: first(manifest).update(deleted="../marks"),
    "a stem outside the folder": lambda manifest: first(manifest).update(stem="../other"),
    "a file outside the folder": lambda manifest: first(manifest)["files"].update(
        {"../notes.txt": {"size": 0, "sha256": "", "head_sha256": ""}}
    ),
}


@pytest.mark.parametrize("forgery", FORGERIES)
def test_a_manifest_with_a_good_checksum_and_bad_content_is_refused(path, forgery):
    forge(path, FORGERIES[forgery])
    with pytest.raises(NumseekError, match="does not understand"):
        opened(path)


def test_vectors_must_have_the_stated_dimensions(path):
    forge(path, lambda manifest: manifest["header"].update(dimensions=8))
    with pytest.raises(NumseekError, match="do not fit together"):
        opened(path)


@pytest.mark.parametrize("position", [0, 7, -1])
def test_offsets_cannot_send_faiss_outside_its_vectors(path, position):
    stored = {name: array.copy() for name, array in arrays.unpack(large(path, "arrays")).items()}
    stored["passage_offsets"][position] = 1 << 40
    large(path, "arrays").write_bytes(b"".join(arrays.pack(stored.items())))
    forge(path)
    with pytest.raises(NumseekError, match="do not fit together"):
        opened(path)


class Trap:
    def __init__(self, marker):
        self.marker = marker

    def __reduce__(self):
        return os.mkdir, (str(self.marker),)


@pytest.mark.parametrize("suffix", ["arrays", "passages.faiss", "numbers.faiss", "codes", "records"])
def test_no_file_is_unpickled(path, tmp_path, suffix):
    for content in pickle.dumps(Trap(tmp_path / "ran")), b"":
        large(path, suffix).write_bytes(content)
        forge(path)
        with pytest.raises(NumseekError, match="is damaged"):
            opened(path)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("kind", ["IDMap,Flat", "HNSW8", "IVF2,Flat"])
def test_faiss_is_given_no_other_kind_of_index(path, monkeypatch, kind):
    faiss.write_index(faiss.index_factory(384, kind), str(large(path, "passages.faiss")))
    forge(path)
    monkeypatch.setattr(faiss, "read_index", lambda *_: pytest.fail("FAISS parsed the file"))
    with pytest.raises(NumseekError, match="not a flat FAISS index"):
        opened(path)


def model_with_code(folder, marker):
    folder.mkdir()
    (folder / "modules.json").write_text('[{"idx": 0, "name": "0", "path": "", "type": "trap.Model"}]')
    (folder / "trap.py").write_text(f"open({str(marker)!r}, 'w').close()")


def test_the_code_of_a_model_folder_elsewhere_is_not_run(path, tmp_path):
    model_with_code(tmp_path / "model", tmp_path / "ran")
    forge(path, lambda manifest: manifest["header"].update(encoder=str(tmp_path / "model")))
    with pytest.raises(NumseekError, match="cannot load the model"):
        Index(path).search(QUERY)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("spelling", ["{path}/model", "copy.idx/model", "beside", "{path}/../beside", "{path}/link"])
def test_a_model_folder_that_came_with_the_index_is_not_loaded(path, tmp_path, monkeypatch, spelling):
    monkeypatch.chdir(tmp_path)
    for folder in path / "model", tmp_path / "beside":
        model_with_code(folder, tmp_path / "ran")
    (path / "link").symlink_to("../beside")
    forge(path, lambda manifest: manifest["header"].update(encoder=spelling.format(path=path), loadable=True))
    index = Index(path)
    assert index.info()["documents"] == 61
    for attempt in (lambda: index.search(QUERY)), lambda: index.add(["A stove"]):
        with pytest.raises(NumseekError, match="may have come with it"):
            attempt()
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("version", [scales.TABLE_VERSION - 1, scales.TABLE_VERSION + 1])
def test_nekg_vectors_of_another_table_are_made_again(path, version):
    def ranking():
        return [(hit.id, hit.score) for mode in ("full", "nekg") for hit in opened(path).search(QUERY, 30, mode=mode)]

    opened(path).compact()
    expected, numbers = ranking(), large(path, "numbers.faiss")
    data = numbers.read_bytes()
    numbers.write_bytes(data[:45] + np.frombuffer(data[45:], "<f4")[::-1].tobytes())
    forge(path)
    assert ranking() != expected
    forge(path, lambda manifest: first(manifest).update(nekg_version=version))
    assert ranking() == expected
    opened(path).compact()
    assert first(manifest_of(path))["nekg_version"] == scales.TABLE_VERSION
    assert large(path, "numbers.faiss").read_bytes() == data


def test_a_restored_backup_is_seen_by_an_index_that_is_open(path, original):
    index = opened(path)
    index.add(records(range(100, 120)))
    assert len(index) == 81
    shutil.rmtree(path)
    assert len(index) == 0
    shutil.copytree(original, path)
    assert len(index) == 61
    assert contents(path) == texts_of([*records(range(60)), *records([5, 60], 1)])

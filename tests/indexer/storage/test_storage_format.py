"""Indexes of every format stay usable, and their files are what docs/index-format.md says."""

import hashlib
import json
import shutil
from itertools import pairwise

import faiss
import numpy as np
import pytest
from fixtures.answers import HELD, assert_answers, ids
from fixtures.build_index import SHELF
from index_support import manifest_of, opened, strays

from numseek import AddReport, Index
from numseek.indexer.encoders.loading import load_encoder
from numseek.indexer.storage import arrays
from numseek.indexer.storage.manifest import FORMAT_VERSION
from numseek.indexer.storage.vectors import flat_file
from support import ROOT


def fixture(version):
    return ROOT / "tests" / "fixtures" / f"format-{version}.idx"


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def path(request, tmp_path):
    return shutil.copytree(fixture(request.param), tmp_path / "old.idx")


def test_an_old_index_is_checked_searched_and_changed(path):
    with Index(path, create=False) as index:
        assert (len(index), index.settings.dollar) == (len(HELD), "CAD")
        assert_answers(index)
        report = index.add([*HELD.values(), {"id": "new", "text": "A hammock that is 3 m long"}])
        assert report == AddReport(added=1, unchanged=len(HELD))
        assert ids(index, "over 9 feet") == {"new"}
        for change in (lambda: None), index.compact, index.reread:
            change()
            assert_answers(index)
    assert not strays(path)


def test_stored_vectors_are_those_of_todays_encoder_and_stored_codes_find_them(tmp_path):
    index = Index(shutil.copytree(fixture(FORMAT_VERSION), tmp_path / "old.idx"))
    segment = index._backend.snapshot().commit.segments[0]
    vectors = load_encoder(index.info()["encoder"]).encode([item["text"] for item in SHELF])
    np.testing.assert_allclose(segment.passage_vectors.take(np.arange(len(SHELF))), vectors, atol=0.03)
    for number, vector in enumerate(vectors):
        centres, _ = segment.codes.expected(vector)
        passages, estimates = segment.codes.scan(vector, np.arange(len(centres)), centres, None, len(SHELF))
        assert passages[0] == number
        np.testing.assert_allclose(estimates, vectors[passages] @ vector, atol=0.1)


def test_terms_and_field_values_still_get_the_keys_that_are_stored(tmp_path):
    """If this fails, old indexes would silently miss words or values. That change needs a new format."""
    path = shutil.copytree(fixture(FORMAT_VERSION), tmp_path / "old.idx")
    keys = []
    for change in "compact", "reread":
        getattr(opened(path), change)()
        (file,) = path.glob("*.arrays")
        keys.append({name: array.tolist() for name, array in arrays.unpack(file).items() if name.endswith("_keys")})
    assert keys[0] == keys[1]


def key(text):
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), "little") >> 1


def test_a_reader_written_from_the_documentation(path):
    """It uses nothing of numseek's, and reads both an old segment and one that was just written."""
    opened(path).add([{"id": "new", "text": "Two hammocks of 3 m", "In Stock": 5.0}])
    manifest = manifest_of(path)
    checksum = manifest.pop("sha256")
    assert checksum == hashlib.sha256(json.dumps(manifest).encode()).hexdigest()
    fact = np.dtype([("first", "<f8"), ("last", "<f8"), ("open", "<i4"), ("label", "<i4"), ("rest", "<i4", 6)])
    texts, quantities, filed = {}, set(), {}
    for segment in manifest["segments"]:
        files = {name: (path / name).read_bytes() for name in segment["files"]}
        assert all(hashlib.sha256(files[name]).hexdigest() == file["sha256"] for name, file in segment["files"].items())
        data = files[segment["stem"] + ".arrays"]
        table = json.loads(data[-8 - int.from_bytes(data[-8:], "little") : -8])

        def array(name, dtype, data=data, table=table):
            return np.frombuffer(data, dtype, table[name][1], table[name][0])

        marks = int.from_bytes(files.get(segment["deleted"], b""), "little")
        stored, ends = files[segment["stem"] + ".records"], array("record_offsets", "<i8")
        parts = [stored[start:end].split(b"\xff") for start, end in pairwise(ends)]
        lines = [{"id": id_.decode(), "text": text.decode(), **json.loads(rest)} for id_, text, rest in parts]
        assert array("id_keys", "<i8").tolist() == [key(line["id"]) for line in lines]
        vectors = faiss.read_index(str(path / f"{segment['stem']}.passages.faiss"))
        assert (vectors.ntotal, vectors.d) == (array("passage_offsets", "<i8")[-1], manifest["header"]["dimensions"])
        labels, edges = json.loads(array("labels", "u1").tobytes()), array("fact_offsets", "<i8")
        for number, line in enumerate(lines):
            if not marks >> number & 1:
                texts[line["id"]] = line["text"]
                for first, last, open_, label, _ in array("facts", fact)[edges[number] : edges[number + 1]]:
                    quantities.add((line["id"], first, last, open_, labels[label][1]))
        for kind, rows in ("term", "passages"), ("value", "documents"):
            owners = np.split(array(f"{kind}_{rows}", "<i4"), array(f"{kind}_offsets", "<i8")[1:-1])
            for stored, own in zip(array(f"{kind}_keys", "<i8").tolist(), owners, strict=True):
                documents = array("passage_documents", "<i4")[own] if kind == "term" else own
                filed.setdefault(stored, set()).update(lines[number]["id"] for number in documents)
    assert texts == {id_: item["text"] for id_, item in HELD.items()} | {"new": "Two hammocks of 3 m"}
    assert quantities >= {("g3", 55, 65, 0, "liter"), ("café/1", 4, 4, 1, "person"), ("new", 3, 3, 0, "meter")}
    assert filed[key("hammock")] == filed[key(f"{key('instock')}=5")] == {"new"}
    assert filed[key("kettl")] == filed[key(f"{key('instock')}=true")] == {"café/1"}


def test_the_documentation_names_every_array():
    page = (ROOT / "docs" / "index-format.md").read_text("utf-8")
    assert not [name for name in (*arrays.SCHEMA, *arrays.FACT.names) if f"`{name}`" not in page]


@pytest.mark.parametrize("rows", [0, 1, 37])
@pytest.mark.parametrize("kind", [faiss.IndexFlatIP, faiss.IndexFlatL2])
def test_a_streamed_vector_file_is_what_faiss_writes(kind, rows):
    vectors = np.random.default_rng(0).random((rows, 6), np.float32)
    index = kind(6)
    index.add(vectors)
    streamed = flat_file(np.array_split(vectors, 3), rows, 6, inner_product=kind is faiss.IndexFlatIP)
    assert b"".join(streamed) == faiss.serialize_index(index).tobytes()

"""Documents, an encoder and checks that the tests of stored indexes share."""

import hashlib
import json

import numpy as np

from numseek import Index
from numseek.indexer import ingestion
from numseek.indexer.encoders.loading import DEFAULT_MODEL, load_encoder
from numseek.indexer.storage import journal, writer

THINGS = ("tent", "kayak", "ladder")
VECTORS = {}  # what the real encoder has given so far, by text


class Counting:
    """The real encoder, remembered across tests. `seen` lists the passages that it was asked for."""

    def __init__(self, name=DEFAULT_MODEL):
        self.name = name
        self.seen = []

    def encode(self, texts):
        self.seen += texts
        return self.encode_queries(texts)

    def encode_queries(self, texts):
        if missing := [text for text in dict.fromkeys(texts) if text not in VECTORS]:
            VECTORS.update(zip(missing, load_encoder().encode(missing), strict=True))
        return np.stack([VECTORS[text] for text in texts])


ENCODER = Counting()


def opened(path, **options):
    return Index(path, **{"encoder": ENCODER} | options)


def record(number, version=0):
    """Each version of a record has another text, weight and field."""
    text = f"A {THINGS[number % 3]} that weighs {number + version + 1} kg"
    return {"id": f"d{number}", "text": text, "version": version}


def records(numbers, version=0):
    return [record(number, version) for number in numbers]


def texts_of(items):
    return {item["id"]: item["text"] for item in items}


def contents(path):
    """Every document's text by id, as a search finds them in a checked index. None if there is no index."""
    with opened(path) as index:
        if index._backend.snapshot() is None:
            return None
        index.check()
        results = index.search("over 0 kg", k=10_000)
        assert results.total == len(results) == len(index)
        return {hit.id: hit.text for hit in results}


def files_of(path):
    return {file.name: file.read_bytes() for file in path.iterdir()}


def manifest_of(path):
    return json.loads((path / "numseek.json").read_bytes())


def strays(path):
    """The files that the manifest does not account for."""
    named = {name for segment in manifest_of(path)["segments"] for name in segment["files"]}
    return {file.name for file in path.iterdir()} - named - {"numseek.json"}


def forge(path, change=lambda manifest: None):
    """Change a manifest, and give it and its files the right checksums, as another program could."""
    manifest = manifest_of(path)
    del manifest["sha256"]
    for segment in manifest["segments"]:
        for name in segment["files"]:
            data = (path / name).read_bytes()
            whole, head = (hashlib.sha256(part).hexdigest() for part in (data, data[:65536]))
            segment["files"][name] = {"size": len(data), "sha256": whole, "head_sha256": head}
    change(manifest)
    manifest["sha256"] = hashlib.sha256(json.dumps(manifest).encode()).hexdigest()
    (path / "numseek.json").write_bytes(json.dumps(manifest, indent=1).encode() + b"\n")


def shrink(set_attribute=setattr):
    """Make a handful of documents spill, merge and be journalled as millions do."""
    set_attribute(ingestion, "BATCH_DOCUMENTS", 3)
    set_attribute(writer, "SPILL_SIZE", 4)
    set_attribute(writer, "SPILLS_PER_MERGE", 2)
    set_attribute(writer, "ALWAYS_MERGED", 2)
    set_attribute(writer, "GROWTH", 2)
    set_attribute(journal, "WORTH_KEEPING", 2)


def apply(index, change):
    """A change is a method's name and its arguments."""
    name, *arguments = change
    getattr(index, name)(*arguments)


def after(state, change):
    """The texts by id that a change should leave."""
    name, *arguments = change
    if name == "add":
        return (state or {}) | texts_of(*arguments)
    if name == "delete" and state is not None:
        return {id_: text for id_, text in state.items() if id_ not in arguments[0]}
    return state

"""Reads and writes BEIR folders: `corpus.jsonl`, `queries.jsonl` and `qrels/test.tsv`.

A folder that numseek builds also has `values.jsonl`, each document's true value, and `dataset.json`, what it was
built from. The true values stay out of `corpus.jsonl`, where an index would read them as fields.
"""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from numseek.corpora.numq.collection import Collection, Query
from numseek.corpora.truth import Need, Truth
from numseek.indexer.errors import NumseekError

MAX_JUDGMENTS = 20_000_000  # about 300 MB
_FILES = ("dataset.json", "corpus.jsonl", "values.jsonl", "queries.jsonl", "qrels/test.tsv")


@dataclass(frozen=True)
class Suite:
    """The contents of a BEIR folder.

    Attributes:
        documents: Text by id, a title first.
        queries: Text by id, for the queries that can be scored.
        metadata: Each query's metadata.
        judgments: Grades by query and document.
        truth: The true values, when some queries have no listed judgments.
        needs: For those queries, what makes a document relevant.
        source: What numseek built the folder from, if it did.
    """

    documents: dict[str, str]
    queries: dict[str, str]
    metadata: dict[str, dict[str, Any]]
    judgments: dict[str, dict[str, int]]
    truth: Truth | None
    needs: dict[str, Need]
    source: str | None


def check_writable(folder: Path) -> None:
    """Refuse a folder that holds someone else's data set. One that numseek built may be built again."""
    if not (folder / "dataset.json").exists() and (taken := [name for name in _FILES if (folder / name).exists()]):
        raise NumseekError(f"{folder / taken[0]} exists and was not built by numseek corpus; choose another folder")


def write_suite(
    folder: Path, collection: Collection, queries: int | None, judged: int, shuffled: bool
) -> dict[str, Any]:
    """Write a corpus with judgments for its first `judged` queries, and return what `dataset.json` says of it."""
    check_writable(folder)
    asked = collection.queries(queries)
    corpus = collection.shuffled() if shuffled else collection
    (folder / "qrels").mkdir(parents=True, exist_ok=True)
    # Nothing is replaced until every file is written, so a failure leaves the folder as it was.
    drafts = {name: folder / f"{name}.partial" for name in _FILES}
    try:
        texts = zip(corpus.ids, corpus.texts, strict=True)
        _write_lines(drafts["corpus.jsonl"], ({"_id": key, "title": "", "text": text} for key, text in texts))
        entries = zip(corpus.ids, corpus.entries, strict=True)
        _write_lines(drafts["values.jsonl"], ({"_id": k, "value": e.value, "facets": e.facets} for k, e in entries))
        _write_lines(drafts["queries.jsonl"], map(_query_record, asked))
        judged = _write_judgments(drafts["qrels/test.tsv"], corpus, asked[:judged])
        about = {
            "dataset": corpus.dataset,
            "part": corpus.part or None,
            "source": corpus.source,
            "seed": corpus.seed,
            "shuffled": shuffled,
            "documents": len(corpus.entries),
            "queries": len(asked),
            "judged_queries": judged,
        }
        _write_lines(drafts["dataset.json"], [about])
        for name, draft in drafts.items():
            draft.replace(folder / name)
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)
    return about


def _query_record(query: Query) -> dict[str, Any]:
    need = {"low": query.need.low, "high": query.need.high, "facets": query.need.facets}
    return {"_id": query.id, "text": query.text, "metadata": {**query.labels, "topic": query.topic, "need": need}}


def _write_lines(path: Path, records: Iterable[Mapping[str, Any]]) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(json.dumps(record) + "\n" for record in records)


def _write_judgments(path: Path, corpus: Collection, queries: Sequence[Query]) -> int:
    """Write whole queries while they fit, and return how many did."""
    total = 0
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.write("query-id\tcorpus-id\tscore\n")
        for done, query in enumerate(queries):
            relevant = np.flatnonzero(corpus.truth.relevant(query.need)).tolist()
            if (total := total + len(relevant)) > MAX_JUDGMENTS:
                return done
            file.writelines(f"{query.id}\t{corpus.ids[position]}\t1\n" for position in relevant)
    return len(queries)


def read_suite(folder: Path, split: str = "test") -> Suite:
    """Read a BEIR folder. As in BEIR, queries that the split does not judge are left out, unless true values do."""
    if not (folder / "corpus.jsonl").is_file():
        inner = sorted(path.parent.name for path in folder.glob("*/corpus.jsonl"))
        hint = f"; it holds {len(inner)}, such as {folder / inner[0]}" if inner else ": it has no corpus.jsonl"
        raise NumseekError(f"{folder} is not a BEIR folder{hint}")
    documents = {
        key: "\n".join(part for part in (_text(where, record, "title", ""), _text(where, record, "text")) if part)
        for where, key, record in _records(folder / "corpus.jsonl")
    }
    judgments = _read_judgments(folder / "qrels" / f"{split}.tsv")
    has_values = (folder / "values.jsonl").is_file()
    queries, metadata, needs = {}, {}, {}
    for where, key, record in _records(folder / "queries.jsonl"):
        about = record["metadata"] if isinstance(record.get("metadata"), dict) else {}
        if key not in judgments and has_values and "need" in about:
            needs[key] = _need(where, about["need"])
        if key in judgments or key in needs:
            queries[key], metadata[key] = _text(where, record, "text"), about
    if not documents:
        raise NumseekError(f"{folder / 'corpus.jsonl'} has no documents")
    if not queries:
        raise NumseekError(f"no query in {folder / 'queries.jsonl'} is judged in qrels/{split}.tsv")
    truth = _read_truth(folder / "values.jsonl", documents) if needs else None
    return Suite(documents, queries, metadata, judgments, truth, needs, _source(folder / "dataset.json"))


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    try:
        with path.open("rb") as file:
            for number, data in enumerate(file, 1):
                try:
                    line = data.decode().lstrip("\ufeff").strip()
                except UnicodeDecodeError as error:
                    raise NumseekError(f"{path}, line {number}: not UTF-8") from error
                if line:
                    yield number, line
    except OSError as error:
        raise NumseekError(f"cannot read {path}: {error.strerror}") from error


def _records(path: Path) -> Iterator[tuple[str, str, dict[str, Any]]]:
    """Each line's place, id and fields."""
    seen = set()
    for number, line in _lines(path):
        where = f"{path}, line {number}"
        try:
            record = json.loads(line)
        except (ValueError, RecursionError) as error:
            raise NumseekError(f"{where}: not JSON: {error}") from error
        if not isinstance(record, dict) or not isinstance(record.get("_id"), str | int):
            raise NumseekError(f'{where}: expected an object with an "_id"')
        if (key := str(record["_id"])) in seen:
            raise NumseekError(f"{where}: the id {key!r} is used twice")
        if not key or not key.isprintable():  # trec_eval crashes on a saved run with some such ids
            raise NumseekError(f"{where}: the id {key!r} is empty or has a character that cannot be printed")
        seen.add(key)
        yield where, key, record


def _text(where: str, record: Mapping[str, Any], name: str, default: str | None = None) -> str:
    value = default if record.get(name) is None else record[name]
    if not isinstance(value, str):
        raise NumseekError(f'{where}: "{name}" must be a string')
    return value.encode(errors="replace").decode()  # JSON allows half a character, which tokenizers refuse


def _read_judgments(path: Path) -> dict[str, dict[str, int]]:
    judgments: dict[str, dict[str, int]] = {}
    for position, (number, line) in enumerate(_lines(path)):
        try:
            query, document, grade = line.split("\t")
            judgments.setdefault(query, {})[document] = int(grade)
        except ValueError as error:
            if position or line.count("\t") != 2:  # the first line may be the header
                raise NumseekError(
                    f"{path}, line {number}: expected a query id, a document id and a whole grade, separated by tabs"
                ) from error
    return judgments


def _need(where: str, fields: Any) -> Need:
    try:
        low, high = (None if fields[end] is None else float(fields[end]) for end in ("low", "high"))
        return Need(low, high, {name: str(value) for name, value in fields["facets"].items()})
    except (TypeError, KeyError, ValueError, AttributeError) as error:
        raise NumseekError(f'{where}: "need" must hold "low", "high" and "facets"') from error


def _read_truth(path: Path, documents: Mapping[str, str]) -> Truth:
    values, facets = {}, {}
    for where, key, record in _records(path):
        try:
            values[key] = float(record["value"])
            facets[key] = {name: str(value) for name, value in record["facets"].items()}
        except (TypeError, KeyError, ValueError, AttributeError) as error:
            raise NumseekError(f'{where}: expected a "value" and "facets"') from error
    if missing := [key for key in documents if key not in values]:
        raise NumseekError(f"{path} has no value for the document {missing[0]!r}")
    return Truth([values[key] for key in documents], [facets[key] for key in documents])


def _source(path: Path) -> str | None:
    try:
        about = json.loads(path.read_bytes())
        return f"{about['source']}{', shuffled' if about['shuffled'] else ''}"
    except (OSError, ValueError, TypeError, KeyError):
        return None  # not one of ours

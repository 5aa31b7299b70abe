import json

import pytest

from numseek.corpora import beir
from numseek.corpora.beir import read_suite
from numseek.indexer.errors import NumseekError


@pytest.fixture
def table(tmp_path):
    rows = [f"Reel {chr(65 + n)},Drama|War,North Films,{(n + 1) * 1000}" for n in range(26)]
    (path := tmp_path / "films.csv").write_text("\n".join(["title,genres,companies,revenue", *rows]))
    return path


@pytest.fixture
def folder(cli, table, tmp_path):
    assert cli("corpus", "movie-revenue", "--table", table, "--out", tmp_path / "m", "--queries", 20).exit_code == 0
    return tmp_path / "m"


def test_a_written_folder_reads_back(folder):
    suite = read_suite(folder)
    assert (len(suite.documents), len(suite.queries), len(suite.judgments)) == (26, 20, 20)
    assert suite.source == "table films.csv"
    records = [json.loads(line) for line in (folder / "corpus.jsonl").read_text().splitlines()]
    assert {name for record in records for name in record} == {"_id", "title", "text"}


def test_shuffled_changes_the_corpus_alone(cli, table, folder, tmp_path):
    other = tmp_path / "s"
    result = cli("corpus", "movie-revenue", "--table", table, "--out", other, "--queries", 20, "--shuffled", "--json")
    assert json.loads(result.stdout)["folders"][0]["shuffled"] is True
    names = ["corpus.jsonl", "queries.jsonl", "qrels/test.tsv", "values.jsonl"]
    assert [(folder / n).read_bytes() == (other / n).read_bytes() for n in names] == [False, True, True, True]


def test_queries_whose_judgments_do_not_fit_are_judged_by_true_values(cli, table, folder, monkeypatch):
    listed = read_suite(folder).judgments
    monkeypatch.setattr(beir, "MAX_JUDGMENTS", 40)
    assert (
        "scores the rest" in cli("corpus", "movie-revenue", "--table", table, "--out", folder, "--queries", 20).stdout
    )
    suite = read_suite(folder)
    assert 0 < len(suite.needs) == 20 - len(suite.judgments) < 20
    for key, need in suite.needs.items():
        relevant = [document for document, hit in zip(suite.documents, suite.truth.relevant(need), strict=True) if hit]
        assert relevant == list(listed[key])


def test_unit_writes_a_folder_for_each_unit(cli, tmp_path):
    assert "27 folders" in cli("corpus", "unit", "--out", tmp_path, "--queries", 1).stdout
    assert len(read_suite(tmp_path / "square-feet").documents) == 4_995
    with pytest.raises(NumseekError, match="it holds 27, such as"):
        read_suite(tmp_path)


def test_someone_elses_folder_is_not_overwritten(cli, table, tmp_path):
    (tmp_path / "corpus.jsonl").write_text("mine")
    result = cli("corpus", "movie-revenue", "--table", table, "--out", tmp_path)
    assert result.exit_code == 1 and "choose another folder" in result.stderr
    assert (tmp_path / "corpus.jsonl").read_text() == "mine"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("corpus.jsonl", b'{"_id": "a", "text": "x"}\n{"_id": ', r"corpus\.jsonl, line 2: not JSON"),
        ("corpus.jsonl", b'{"text": "x"}', 'line 1: expected an object with an "_id"'),
        ("corpus.jsonl", b'{"_id": 1, "text": "x"}\n{"_id": "1", "text": "y"}', "line 2: the id '1' is used twice"),
        ("corpus.jsonl", b'{"_id": "\\ud800", "text": "x"}', "line 1: the id .* cannot be printed"),
        ("corpus.jsonl", b"\n", "has no documents"),
        ("queries.jsonl", b'{"_id": "q0", "text": 5}', '"text" must be a string'),
        ("queries.jsonl", b"\xff", "line 1: not UTF-8"),
        ("queries.jsonl", b'{"_id": "other", "text": "x"}', "no query .* is judged"),
        ("qrels/test.tsv", b"q0\td1\t1\nq0 d2 1", r"test\.tsv, line 2: expected"),
    ],
)
def test_a_broken_file_is_named_with_its_line(folder, name, content, message):
    (folder / name).write_bytes(content)
    with pytest.raises(NumseekError, match=message):
        read_suite(folder)

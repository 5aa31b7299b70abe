"""A tiny run of every benchmark. No test here depends on how long anything takes."""

import json
import math
import os
import urllib.request

import numpy as np
import pytest

import numseek
from numseek.eval.bench import products, workloads
from numseek.eval.bench.catalog import BENCHMARKS
from numseek.eval.bench.report import Target
from numseek.eval.bench.setup import Setup

TINY = ("--size", 1000, "--queries", 2, "--documents", 20, "--embedded", 1000, "--adds", 12)


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    return tmp_path_factory.mktemp("work")


def tiny_setup(work, **options):
    return Setup(work=work, size=1000, queries=2, documents=5, adds=1, embedded=1000, **options)


@pytest.mark.parametrize("name", [name for name in BENCHMARKS if name != "cluster"])
def test_every_benchmark_runs(cli, name, work, tmp_path, monkeypatch):
    monkeypatch.setattr(workloads, "default_cache", lambda: work / "cache")
    result = cli("bench", name, *TINY, "--work", work, "--out", tmp_path, "--json")
    assert result.exit_code == 0, result.output
    printed = json.loads(result.stdout)
    assert printed == json.loads((tmp_path / "bench.json").read_text())
    assert printed["machine"]["cores"] >= 1
    report = printed["benchmarks"][name]
    figures = [value for row in report["rows"] for value in row.values() if isinstance(value, int | float)]
    assert all(math.isfinite(value) and value >= 0 for value in figures)
    assert max(figures) > 0
    assert all(target["value"] > 0 for target in report["targets"])
    if name in ("search", "recall"):
        assert (tmp_path / f"bench-{name}.png").read_bytes().startswith(b"\x89PNG")
        for row, (column, share) in zip(report["rows"], workloads.RUNS, strict=True):
            assert (row["condition"], row["recall"]) == (column, 1)
            assert row["passing %"] == pytest.approx(100 * share, rel=0.1, abs=0.15)
            assert row["Qdrant recall"] >= 0.98


def test_the_cluster_benchmark_needs_a_cluster(cli):
    result = cli("bench", "cluster", *TINY)
    assert result.exit_code == 0 and "skipped" in result.stdout and "--cluster" in result.stdout


def test_the_cluster_benchmark_keeps_its_index_only_with_a_work_folder(cli, work):
    if not (server := os.environ.get("NUMSEEK_TEST_OPENSEARCH", "").rstrip("/")):
        pytest.skip("needs a server: NUMSEEK_TEST_OPENSEARCH=$(scripts/opensearch.sh start)")

    def indexes():
        with urllib.request.urlopen(f"{server}/numseek-bench-1000-*") as reply:
            return set(json.load(reply))

    before = indexes()
    first, second = (cli("bench", "cluster", *TINY, "--cluster", server, "--work", work, "--json") for _ in range(2))
    (made,) = indexes() - before
    urllib.request.urlopen(urllib.request.Request(f"{server}/{made}", method="DELETE")).close()
    assert "Copying" in first.stderr and "Copying" not in second.stderr
    rows = json.loads(second.stdout)["benchmarks"]["cluster"]["rows"]
    assert all(1 <= row["round trips"] <= 7 and row["same hits %"] == 100 for row in rows)
    assert "round trips" in cli("bench", "cluster", *TINY, "--cluster", f"{server}/").stdout
    assert indexes() == before


def test_the_table_says_whether_a_target_is_met(cli):
    result = cli("bench", "parsing", *TINY)
    assert "median ms" in result.stdout
    assert "parsing as a share of encoding" in result.stdout
    assert [Target("", value, "at least", 3).met for value in (2.9, 3)] == [False, True]
    assert [Target("", value, "at most", 3).met for value in (3, 3.1)] == [True, False]


def test_help_lists_every_benchmark_and_others_are_refused(cli):
    listed = {line.split()[0] for line in cli("bench", "--help").stdout.splitlines() if line.strip()}
    assert listed >= set(BENCHMARKS)
    result = cli("bench", "serch")
    assert result.exit_code == 2
    assert "unknown benchmark 'serch'" in result.stderr


def test_a_built_index_is_used_again(work):
    told = []
    workloads.generated(tiny_setup(work), 1000)
    workloads.generated(tiny_setup(work, tell=told.append), 1000)
    assert told == []


def test_both_systems_are_given_the_same_condition(work):
    workload = workloads.generated(tiny_setup(work), 1000)
    with numseek.Index(workload.index) as index:
        for run in workloads.RUNS:
            for question in workload.questions(*run):
                passing = np.flatnonzero(workload.columns[question.column].values < question.below)
                hits = index.search(question.text, 1000, strict=True, on_topic=False)
                assert sorted(int(hit.id) for hit in hits) == passing.tolist()


def test_stand_in_vectors_lie_near_the_models_queries():
    texts = list(products.Catalogue(2000).texts())
    encoder = products.StandInEncoder()
    for noun in "kettle", "violin", "tent":
        having = np.array([f" {noun} " in text for text in texts])
        cosines = encoder.encode(texts) @ encoder.encode_queries([noun])[0]
        assert having.any()
        assert cosines[having].mean() > cosines[~having].mean() + 0.25


def test_given_corpora_come_first_and_are_named(tmp_path):
    folder = tmp_path / "corpora" / "ponds"
    (folder / "qrels").mkdir(parents=True)
    (folder / "corpus.jsonl").write_text(json.dumps({"_id": "d", "text": "The pond is 3 m deep. Ducks like it."}))
    (folder / "queries.jsonl").write_text(json.dumps({"_id": "q", "text": "ponds deeper than 2 m"}))
    (folder / "qrels" / "test.tsv").write_text("query-id\tcorpus-id\tscore\nq\td\t1\n")
    setup = tiny_setup(tmp_path, corpora=[folder.parent])
    assert setup.indexing_texts()[1] == "1 from the corpora, 4 generated"
    assert setup.sentences(9)[0] == ["The pond is 3 m deep."]
    assert setup.query_texts(9)[0] == ["ponds deeper than 2 m"]
    assert setup.recall_texts(9) == (["The pond is 3 m deep. Ducks like it."], ["ponds"])

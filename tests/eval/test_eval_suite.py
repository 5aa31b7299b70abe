import json

import ir_measures
import pytest

from numseek.corpora import beir
from support import shared


@pytest.fixture
def score(cli, tmp_path):
    def run(folder, *options):
        result = cli("eval", "suite", folder, "--cache", tmp_path / "cache", "--json", *options)
        assert result.exit_code == 0, result.stderr
        return json.loads(result.stdout)

    return run


@pytest.fixture
def build(cli, tmp_path):
    rows = [f"Works {chr(65 + n % 26)},Mining,Reno,{7 * n + 3}" for n in range(130)]
    (table := tmp_path / "firms.csv").write_text("\n".join(["name,industry,city,employees", *rows]))

    def run():
        cli("corpus", "company-employee", "--table", table, "--out", tmp_path / "firms", "--queries", 25)
        return tmp_path / "firms"

    return run


def test_numseek_beats_the_baselines_and_its_runs_score_the_same_elsewhere(score, build, tmp_path):
    folder = build()
    report = score(folder, "--runs", tmp_path / "runs")
    assert list(report["systems"]) == ["numseek", "bm25", "dense", "hybrid"]
    assert report["conditions"] == dict.fromkeys(["Equal", "Less", "More", "Around", "Between"], 5)
    assert min(report["systems"]["numseek"]["by_condition"].values()) > 0.99
    assert all(pair["wins"] > pair["losses"] and pair["p"] < 0.01 for pair in report["comparisons"])
    judgments, measure = beir.read_suite(folder).judgments, ir_measures.nDCG @ 100
    for name, scores in report["systems"].items():
        run = ir_measures.read_trec_run(str(tmp_path / "runs" / f"{name}.trec"))
        assert ir_measures.calc_aggregate([measure], judgments, run)[measure] == pytest.approx(scores["all"])


def test_true_values_give_the_scores_that_listed_judgments_do(score, build, monkeypatch):
    listed = score(build(), "--systems", "bm25")["systems"]["bm25"]["by_condition"]
    monkeypatch.setattr(beir, "MAX_JUDGMENTS", 0)
    assert score(build(), "--systems", "bm25")["systems"]["bm25"]["by_condition"] == pytest.approx(listed)


def test_any_beir_folder_with_titles_grades_and_a_pool(score, tmp_path):
    documents = [{"_id": n, "text": "pear pear"} for n in range(250)]
    documents += [{"_id": "a b", "title": "pear", "text": "and a long tail"}, {"_id": "empty", "text": ""}]
    queries = [{"_id": "q", "text": "pear", "metadata": {"judged_only": True}}, {"_id": "unjudged", "text": "fig"}]
    for name, records in (("corpus", documents), ("queries", queries)):
        (tmp_path / f"{name}.jsonl").write_text("\n".join(map(json.dumps, records)))
    (tmp_path / "qrels").mkdir()
    (tmp_path / "qrels/dev.tsv").write_text("query-id\tcorpus-id\tscore\nq\ta b\t2\nq\tempty\t0\n")
    report = score(tmp_path, "--systems", "bm25,numseek", "--split", "dev", "--runs", tmp_path)
    assert (report["measure"], report["queries"]) == ("judged-only nDCG@10", 1)
    assert [scores["all"] for scores in report["systems"].values()] == [1, 1]
    assert "q Q0 a%20b 251 " in (tmp_path / "bm25.trec").read_text()


def test_a_query_does_not_find_itself(score, tmp_path):
    texts = {"claim": "pears are ripe", "reply": "pears are sour", "other": "figs"}
    (tmp_path / "corpus.jsonl").write_text("\n".join(json.dumps({"_id": k, "text": t}) for k, t in texts.items()))
    (tmp_path / "queries.jsonl").write_text(json.dumps({"_id": "claim", "text": texts["claim"]}))
    (tmp_path / "qrels").mkdir()
    (tmp_path / "qrels/test.tsv").write_text("claim\treply\t1\n")
    assert score(tmp_path, "--systems", "bm25")["systems"]["bm25"]["all"] == 1


def test_the_table_and_a_system_that_cannot_run(cli, build, tmp_path):
    command = ["eval", "suite", build(), "--cache", tmp_path, "--worst", 2, "--queries", 10, "--systems"]
    result = cli(*command, "bm25,absent.py:Mine")
    assert result.exit_code == 0 and "Skipped Mine" in result.stderr
    assert "table firms.csv" in result.stdout and result.stdout.count("employees") == 2
    assert cli(*command, "absent.py:Mine,bm25").exit_code == 1


def test_a_folder_that_is_no_suite(cli, tmp_path):
    result = cli("eval", "suite", tmp_path)
    assert result.exit_code == 1 and "no corpus.jsonl" in result.stderr


@pytest.mark.parametrize(("name", "expected"), [("laptops", 0.436), ("news", 0.313), ("cranfield", 0.475)])
def test_bm25_matches_the_figures_of_bm25s(score, name, expected):
    report = score(shared(f"data/suites/{name}"), "--systems", "bm25")
    assert report["systems"]["bm25"]["all"] == pytest.approx(expected, abs=0.003)

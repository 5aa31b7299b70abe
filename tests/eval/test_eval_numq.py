import json
import sys

import pytest

from numseek.corpora.numq.catalog import DATASETS, build_dataset
from numseek.eval.numq.analysis import analyse
from numseek.eval.numq.measure import Experiment, Sample
from numseek.eval.numq.study import MAIN_SAMPLE, SMALL_SAMPLE, choose_samples
from numseek.eval.retrievers.catalog import System, find_systems
from numseek.eval.retrievers.roster import Roster, silent


@pytest.fixture
def numq(cli, tmp_path):
    def run(*options):
        return cli("eval", "numq", "--out", tmp_path / "out", "--cache", tmp_path / "cache", *options)

    return run


@pytest.fixture
def tables(tmp_path):
    rows = [f"Reel {chr(65 + n)},Drama,North Films,{(n + 1) * 1000}" for n in range(12)]
    (tmp_path / "movies.csv").write_text("\n".join(["title,genres,companies,revenue", *rows]))
    (tmp_path / "jobs.csv").write_text("title,skills,industry\n")
    return tmp_path


class Memoriser:
    """Knows each name's true value and the meaning of each query, but cannot read a number in a document."""

    def __init__(self, collection, stop_after=None):
        self.values = {entry.name: entry.value for entry in collection.entries}
        self.needs = {query.text: query.need for query in collection.queries(600)}
        self.stop_after, self.asked = stop_after, 0

    def index(self, documents):
        self.believed = {
            key: self.values[max((name for name in self.values if name in text), key=len)]
            for key, text in documents.items()
        }

    def search(self, queries, k):
        self.asked += sum(query in self.needs for query in queries)
        if self.stop_after is not None and self.asked > self.stop_after:
            raise KeyboardInterrupt
        return [sorted(self.believed, key=lambda key: not self.fits(query, key))[:k] for query in queries]

    def fits(self, query, key):
        need = self.needs.get(query)
        return need is not None and (need.low or 0) <= self.believed[key] <= (need.high or 1e99)


def measure(retriever, dataset, queries, cache, version="1"):
    with Roster() as roster:
        system = System("memoriser", "", lambda: retriever, version)
        return Experiment(roster, cache, silent).measure(dataset, Sample(None, queries), [system])[0]


def test_a_system_that_ranks_by_name_is_found_out(tmp_path):
    collection = build_dataset("movie-revenue")[0].sample(150)
    result = analyse(measure(Memoriser(collection), [collection], 100, tmp_path))
    means = result["rq1"]["means"]
    assert means["no_condition"] < 0.6 and means["condition"] == pytest.approx(1, abs=0.01) and means["oracle"] == 1
    assert [pair["p"] < 0.001 for pair in result["rq1"]["tukey_hsd"]] == [True, True, False]
    assert result["rq3"]["shuffled"] < 0.6
    assert all(scores["p_holm"] < 0.01 for scores in result["rq3"]["by_condition"].values())


def test_an_interrupted_run_resumes_and_a_new_version_starts_again(tables):
    dataset = build_dataset("movie-revenue", tables)
    with pytest.raises(KeyboardInterrupt):
        measure(Memoriser(dataset[0], stop_after=550), dataset, 600, tables)
    resumed, changed = Memoriser(dataset[0]), Memoriser(dataset[0])
    assert analyse(measure(resumed, dataset, 600, tables)) == analyse(measure(changed, dataset, 600, tables, "2"))
    assert (resumed.asked, changed.asked) == (700, 1200)


def test_every_experiment_on_every_dataset(numq, tmp_path):
    result = numq("--systems", "numseek,bm25,minilm", "--documents", 60, "--queries", 20, "--json")
    report = json.loads(result.stdout)
    assert report == json.loads((tmp_path / "out/report.json").read_text())
    assert list(report["datasets"]) == list(DATASETS) and not report["skipped"]
    for dataset in report["datasets"].values():
        ours, *others = (result["rq1"]["means"] for result in dataset["results"])
        assert ours["condition"] > 0.99 and "generated" in dataset["source"]
        assert all(means["condition"] < min(means["oracle"], ours["condition"]) for means in others)
    assert {"numeral", "commas", "currency", "scale"} < set(report["datasets"]["corporate-value"]["results"][0]["rq2"])
    assert report["datasets"]["job-post"]["anova"][0]["systems"] == ["bm25", "minilm"]
    assert (tmp_path / "out/report.html").read_text().count("data:image/png") == 4
    assert len(list((tmp_path / "out").glob("*.png"))) == 4


def test_every_default_system_runs(numq, tables):
    result = numq("--tables", tables, "--datasets", "movie-revenue", "--full", "--queries", 5, "--json")
    report = json.loads(result.stdout)
    assert set(report["skipped"]) <= {"pyserini"}  # which has a test of its own
    scores = {r["system"]: r["rq1"]["means"]["condition"] for r in report["datasets"]["movie-revenue"]["results"]}
    assert len(scores) + len(report["skipped"]) == 11
    assert scores["numseek"] == scores["numseek-intervals"] == 1 > scores["numseek-text"]


def test_what_cannot_run_is_named_and_the_rest_is_reported(numq, tables, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    monkeypatch.setitem(sys.modules, "quantulum3", None)
    monkeypatch.setenv("JAVA_HOME", str(tables))
    code = (
        "class Mine:\n def index(self, d): self.ids = list(d); print('noise')\n"
        " def search(self, q, k): return [self.ids] * len(q)"
    )
    (tables / "<b>mine.py").write_text(code)
    systems = f"pyserini,numseek-quantulum3,{tables / '<b>mine.py'}:Mine"
    result = numq("--tables", tables, "--datasets", "movie-revenue,job-post", "--systems", systems, "--full")
    assert result.exit_code == 0
    assert "\nMine " in result.stdout and "table movies.csv" in result.stdout and "noise" not in result.stdout
    page = (tables / "out/report.html").read_text()
    assert "<b>" not in page and "&lt;b&gt;mine.py" in page
    for message in ("Skipped pyserini", "[quantulum3]", "no column 'salary'", "Skipped plots"):
        assert message in result.stderr


def test_nothing_to_run_is_an_error(numq, tables):
    assert numq("--datasets", "films").exit_code == 2
    result = numq("--tables", tables, "--datasets", "job-post")
    assert result.exit_code == 1 and "no column 'salary'" in result.stderr


def test_slow_systems_get_a_small_sample_unless_a_size_is_given(tmp_path):
    def chosen(*sizes):
        samples = choose_samples(find_systems(["numseek", "bm25", "colbert"], tmp_path), *sizes)
        return [(sample, [system.name for system in systems]) for sample, systems in samples.values()]

    assert chosen(None, None, False) == [(MAIN_SAMPLE, ["numseek", "bm25"]), (SMALL_SAMPLE, ["numseek", "colbert"])]
    assert chosen(70, 10, False) == [(Sample(70, 10), ["numseek", "bm25", "colbert"])]
    assert chosen(None, 10, True) == [(Sample(None, 10), ["numseek", "bm25", "colbert"])]

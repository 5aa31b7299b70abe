import json
import shutil

import pytest

import numseek
from numseek.eval.bench import serving

QUERIES = ["tent under 2 kg", "cheapest tent", "tent over $150"]
TENTS = [{"id": str(n), "text": f"Tent number {n}, weighs {700 + 90 * n} g. Price ${400 - 11 * n}."} for n in range(30)]


@pytest.fixture
def path(tmp_path):
    numseek.Index(tmp_path / "shop.idx").add(TENTS[10:])
    return tmp_path / "shop.idx"


def test_eight_clients_get_only_right_answers_during_adds_and_a_compaction(path):
    report = json.loads(json.dumps(serving.measure_serving(path, QUERIES, TENTS[:10], seconds=0.5)))
    assert report["requests"] >= report["clients"] == 8
    assert (report["errors"], report["wrong_results"]) == (0, 0)
    assert len(numseek.Index(path)) == 20


def test_stale_and_altered_answers_count_as_wrong(path, tmp_path):
    before = numseek.Index(path).search(QUERIES[0]).to_dict()
    altered = before | {"hits": before["hits"][::-1]}
    cases = [(before, range(2), 0), (before, range(1, 2), 1), (altered, range(2), 1)]
    for number, (body, states, wrong) in enumerate(cases):
        answer = serving._Answer(QUERIES[0], states, json.dumps(body).encode(), 0.0)
        assert serving._count_wrong(shutil.copytree(path, tmp_path / str(number)), [TENTS[:1]], [answer]) == wrong

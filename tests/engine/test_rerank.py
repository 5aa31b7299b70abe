import json
import subprocess
import sys

import pytest

import numseek
from numseek.corpora import demo


def order(query, texts, **options):
    return [int(hit.id) for hit in numseek.rerank(query, texts, **options)]


def test_verdicts_come_first_and_misses_are_ordered_by_closeness():
    texts = ["Green tent.", "Tent, 9 lb.", "Tent, 2.1 kg.", "Tent, 2000 g.", "Tent, 4 lb.", ""]
    results = numseek.rerank("tent under 2 kg", texts)
    assert [(hit.id, hit.matches[0].verdict) for hit in results] == [
        *[("4", "met"), ("3", "boundary"), ("2", "missed"), ("1", "missed"), ("0", "unstated"), ("5", "unstated")]
    ]
    assert results.total == 1
    assert results[0].matches[0].low == pytest.approx(1.814, abs=1e-3)
    assert json.loads(json.dumps(results.to_dict()))["hits"][0]["text"] == "Tent, 4 lb."


def test_matches_keep_the_callers_order():
    texts = [f"Kayak, {'price ' * (n % 2)}${100 + n * 37 % 300}" for n in range(300)]
    assert order("kayak with a price under $500", texts) == order("kayak", texts) == list(range(300))


def test_around_and_sorts_order_the_matches():
    texts = ["$112", "$91", "$100", "$400"]
    assert order("around $100", texts) == [2, 1, 0, 3]
    assert order("cheapest under $200", texts) == [1, 2, 0, 3]


def test_a_number_belongs_to_its_attribute():
    texts = ["It cost $200M and grossed $5M.", "It cost $9M and grossed $150M."]
    assert order("films that grossed over $100M", texts, strict=True) == [1]


def test_records_plans_settings_and_long_texts_are_read():
    assert order("under 2 kg", [{"id": "x", "text": "Tent", "weight_kg": n} for n in (3, 1)], strict=True) == [1]
    plan = numseek.Plan(conditions=[numseek.Condition(op="less", high=10, unit="USD")])
    assert order(plan, iter(["€20", "€5"]), strict=True, settings=numseek.Settings(rates={"USD": 1, "EUR": 1.1})) == [1]
    (hit,) = numseek.rerank("under 2 kg", ["It is a fine tent. " * 300 + "It weighs 1 kg."])
    assert hit.satisfied and "1 kg" in hit.passage and len(hit.passage) < len(hit.text)


def test_lists_with_nothing_to_compare():
    assert order("tent under 2 kg", []) == []
    assert order("cheapest tent under 2", ["a", "b"]) == [0, 1]
    assert "No document states" in numseek.rerank("tent under 2 kg", ["$5"]).plan.notes[0]


def test_verdicts_are_those_of_an_index(tmp_path):
    texts = [document["text"] for document in demo.documents()][::4]
    index = numseek.Index(tmp_path / "same.idx")
    index.add({"id": str(position), "text": text} for position, text in enumerate(texts))
    for query in demo.QUERIES:
        searched, reranked = index.search(query, len(texts), check=False), numseek.rerank(query, texts, check=False)
        assert {hit.id: hit.matches for hit in reranked} == {hit.id: hit.matches for hit in searched}


@pytest.mark.parametrize(
    ("query", "texts", "cause"),
    [("tent", "one text", "a list"), ("tent", None, "a list"), ("tent", ["a", 5], r"texts\[1\]"), ("", ["a"], "empty")],
)
def test_bad_input_is_named(query, texts, cause):
    with pytest.raises(numseek.NumseekError, match=cause):
        numseek.rerank(query, texts)


def test_no_model_is_loaded():
    script = "import numseek, sys; numseek.rerank('tent weighing under 2 kg', ['3 kg']); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"onnxruntime", "torch", "huggingface_hub"} & set(loaded)

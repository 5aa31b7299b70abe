"""Small collections in which one word decides. The cases are model-labelled."""

import json
import sys
from pathlib import Path

import pytest
from index_support import ENCODER

import numseek

LINES = (Path(__file__).parent / "data" / "word_cases.jsonl").read_text("utf-8").splitlines()
CASES = [json.loads(line) for line in LINES]


@pytest.mark.parametrize("case", CASES, ids=[case["query"] for case in CASES])
def test_only_the_right_documents_match(case, indexed):
    index = indexed(
        [{"id": at, **({"text": one} if isinstance(one, str) else one)} for at, one in enumerate(case["docs"])]
    )
    assert sorted(int(hit.id) for hit in index.search(case["query"], strict=True)) == case["satisfied"]


def test_a_search_for_a_new_noun_takes_few_python_calls(tmp_path):
    nouns = ["tent", "kayak", "ladder", "kettle", "violin", "lamp"]
    with numseek.Index(tmp_path, encoder=ENCODER) as index:
        index.add({"title": f"Model {at} {noun}", "price": f"${20 + at}"} for noun in nouns for at in range(30))
        ENCODER.encode_queries(nouns)
        for noun in nouns[:-1]:
            index.search(f"{noun} under $40", strict=True)
        calls = []
        sys.setprofile(lambda frame, event, argument: calls.append(frame.f_code) if event == "call" else None)
        try:
            results = index.search("lamp under $35", strict=True)
        finally:
            sys.setprofile(None)
    assert results.total == 15
    assert len(calls) <= 1200

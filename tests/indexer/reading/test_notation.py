"""The shorthand of clinicians, parts lists and shoppers, and struck-out values. The cases are model-labelled."""

import gc
import json
import tracemalloc
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import numseek

CASES = [json.loads(line) for line in (Path(__file__).parent / "notation_cases.jsonl").read_text("utf-8").splitlines()]


@pytest.mark.parametrize("case", CASES, ids=[case["query"] for case in CASES])
def test_only_the_right_documents_are_satisfied(case):
    documents = [{"id": at, **({"text": one} if isinstance(one, str) else one)} for at, one in enumerate(case["docs"])]
    assert sorted(int(hit.id) for hit in numseek.rerank(case["query"], documents) if hit.satisfied) == case["satisfied"]


@pytest.mark.parametrize(
    ("text", "former", "current"),
    [
        ("Notice: ~~30 days~~ 60 days", "30 days", "60 days"),
        ("Notice: ~~30~~ 60 days", "30~~", "60 days"),
        ("Notice: <del>30</del><ins>60</ins> days", "<del>30</del>", "<ins>60</ins> days"),
        ('Notice: <S class="old"><b>30 days</b></S>60 days', "30 days", "60 days"),
        ("<strike>Terms.\nNotice is 30 days.</strike> Notice is 60 days.", "30 days", "60 days"),
    ],
)
def test_a_struck_value_is_former_and_both_have_the_label_and_the_unit(text, former, current):
    found = [(one.low, one.unit, one.attribute, one.status, one.text) for one in numseek.extract(text)]
    assert found == [(30, "day", "notice", "former", former), (60, "day", "notice", None, current)]


@pytest.mark.parametrize("text", ["~~~Only $900~~~", "~~ Only $900 ~~", "<s>Only $900", "~~Only\n\n$900~~", "~$900~"])
def test_ornaments_and_unclosed_marks_strike_nothing(text):
    assert [(one.low, one.status) for one in numseek.extract(text)] == [(900, None)]


@given(st.lists(st.sampled_from(["~~", "~", "<s>", "</s>", "<ins>", "</ins>", "$", "30", " kg", " ", "\n", "|"])))
def test_spans_stay_in_order_and_in_the_text_whatever_is_struck(pieces):
    text = "".join(pieces)
    found = numseek.extract(text)
    assert [one.start for one in found] == sorted(one.start for one in found)
    assert all(0 <= one.start < one.end <= len(text) for one in found)


def test_long_words_are_not_kept():
    def read(word):
        numseek.extract(f"Acme {word} weighs 5 {word}s per {word}")
        numseek.parse(f"{word} under 5 {word}s")

    read("warm")
    tracemalloc.start()
    for letter in "abcdefghijklmnopqrst":
        read("z" * 1900 + letter)
    gc.collect()
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < 30_000

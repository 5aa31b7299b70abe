"""The optional reader, with the real model."""

import pytest

from numseek import NumseekError, rerank, second_look

pytest.importorskip("transformers")


def test_the_reader_mends_an_answer_that_only_a_paraphrase_gives():
    text = "The town was home to the old naval college, which opened in 1880. The college closed in 1910."
    results = rerank("When did the old naval college in the town shut its doors?", [text], check=False)
    assert (results[0].answer.text, second_look(results)[0].answer.text) == ("1880", "1910")
    assert second_look(results, top=0) == results


def test_conditions_and_tables_are_left_alone():
    table = "| | 2023 | 2022 |\n|---|---|---|\n| Revenue | $900 | $700 |"
    for query in "revenue over $800", "What was revenue in 2022?":
        results = rerank(query, [table])
        assert second_look(results) == results


def test_it_takes_results():
    with pytest.raises(NumseekError, match="results of a search"):
        second_look(["a hit"])

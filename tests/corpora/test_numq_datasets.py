import re
from collections import Counter
from decimal import Decimal
from functools import cache

import numpy as np
import pytest

from numseek.corpora.numq.catalog import DATASETS, build_dataset, share_queries
from numseek.corpora.numq.collection import CONDITIONS
from numseek.corpora.numq.corporate import Expression
from numseek.indexer.errors import NumseekError

built = cache(build_dataset)
NUMBER = re.compile(r"(\d[\d,]*(?:\.\d+)?)([kM]?)")


def numbers(text):
    return [
        float(Decimal(digits.replace(",", "")) * {"": 1, "k": 10**3, "M": 10**6}[suffix])
        for digits, suffix in NUMBER.findall(text)
    ]


@pytest.mark.parametrize(
    ("name", "corpora", "documents", "queries"),
    [
        ("movie-revenue", 1, 6_048, 30_240),
        ("job-post", 1, 17_614, 25_000),
        ("company-employee", 1, 16_287, 25_000),
        ("unit", 27, 134_865, 134_865),
        ("corporate-value", 1, 53_946, 270_000),
    ],
)
def test_sizes(name, corpora, documents, queries):
    dataset = built(name)
    assert len({collection.part for collection in dataset}) == corpora
    assert sum(len(collection.entries) for collection in dataset) == documents
    assert sum(collection.query_count for collection in dataset) == queries
    assert "generated" in dataset[0].source


@pytest.mark.parametrize("name", DATASETS)
def test_each_text_states_its_true_value(name):
    for collection in built(name):
        assert all(numbers(entry.after)[-1] == entry.value for entry in collection.entries[:1000])


@pytest.mark.parametrize("name", DATASETS)
def test_judgments_follow_from_the_words_of_the_query(name):
    collection = built(name)[-1].sample(400)
    for query in collection.queries(100):
        first, *rest = numbers(query.text)
        if re.search(r"\b(less than|under|below)\b", query.text):
            condition, low, high = "Less", 0, first
        elif re.search(r"\b(more than|over|above)\b", query.text):
            condition, low, high = "More", first, np.inf
        elif re.search(r"\b(around|about|approximately)\b", query.text):
            condition, low, high = "Around", Decimal(first) * Decimal("0.85"), Decimal(first) * Decimal("1.15")
        else:
            condition, low, high = ("Between", first, rest[0]) if rest else ("Equal", first, first)
        expected = [
            low <= entry.value <= high and query.need.facets.items() <= entry.facets.items()
            for entry in collection.entries
        ]
        assert query.labels["condition"] == condition
        assert any(expected)
        assert collection.truth.relevant(query.need).tolist() == expected
        assert query.text.startswith(query.topic) and not numbers(query.topic)
        assert all(facet in query.topic for facet in query.need.facets.values())


@pytest.mark.parametrize("name", DATASETS)
def test_shuffling_moves_only_the_names(name):
    original = built(name)[0].sample(300)
    shuffled = original.shuffled()
    assert Counter(e.name for e in shuffled.entries) == Counter(e.name for e in original.entries)
    assert sum(a == b for a, b in zip(original.texts, shuffled.texts, strict=True)) < 10
    assert [(e.before, e.after, e.value) for e in shuffled.entries] == [
        (e.before, e.after, e.value) for e in original.entries
    ]
    assert shuffled.queries(50) == original.queries(50)


def test_the_seed_decides_everything_and_fewer_queries_are_a_prefix():
    (first,), (again,), (other,) = (
        built("movie-revenue"),
        build_dataset("movie-revenue"),
        built("movie-revenue", seed=1),
    )
    assert (first.texts, first.queries(40)[:10]) == (again.texts, again.queries(10))
    assert first.texts != other.texts and first.queries(10) != other.queries(10)
    assert [query.labels["condition"] for query in first.queries(10)] == [*CONDITIONS, *CONDITIONS]


def test_unit_has_five_documents_for_each_value():
    for collection in built("unit"):
        assert Counter(entry.value for entry in collection.entries) == dict.fromkeys(range(1, 1000), 5)


@pytest.mark.parametrize(
    ("value", "expression", "text"),
    [
        (123, Expression("M", False, "dollars"), "0.000123M dollars"),
        (1_200_000, Expression("k", True, "$"), "$1,200k"),
        (12_000_000, Expression("M", True, "USD"), "12M USD"),
        (900_000_000, Expression("plain", False, "$"), "$900000000"),
    ],
)
def test_expressions(value, expression, text):
    assert expression.write(value) == text


def test_queries_are_shared_in_whole_rounds():
    shares = share_queries(998, built("unit"))
    assert (sum(shares), set(shares)) == (1000, {35, 40})


def test_a_generated_dataset_refuses_a_table(tmp_path):
    with pytest.raises(NumseekError, match="reads no table"):
        build_dataset("unit", tmp_path)

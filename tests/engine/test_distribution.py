from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import numseek
from numseek.engine.search import distribution
from numseek.server.histograms import histogram

TENTS = ["900 g", "2 lb", "1.4 kg", "2000 g", "2.6 kg", "11 lb"]


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    index = numseek.Index(tmp_path_factory.mktemp("distribution") / "shop.idx")
    index.add(f"Camping tent with {n % 3 + 1} doors, weighs {weight}." for n, weight in enumerate(TENTS))
    index.add(["Camping tent in green.", "A recipe for rye bread. The loaf weighs 800 g."])
    return index


def of(index, query):
    return index._overview(index.parse(query)).distributions


def test_the_topics_values_are_counted_in_the_conditions_unit(index):
    (found,) = of(index, "camping tent under 3 lb")
    pounds = [1.984, 2, 3.086, 4.409, 5.732, 11]
    assert (found.unit, found.sampled, sum(found.met)) == ("pound", False, 2)
    assert list(found.counts) == np.histogram(pounds, found.edges)[0].tolist()
    assert sum(of(index, "anything under 3 lb")[0].counts) == 7


@pytest.mark.parametrize(("words", "met"), [("under", 3), ("at most", 4), ("over", 2), ("at least", 3)])
def test_a_value_on_the_bound_lies_on_the_side_of_its_verdict(index, words, met):
    (found,) = of(index, f"camping tent {words} 2 kg")
    bound = found.edges.index(2)
    inside = found.counts[:bound] if words in ("under", "at most") else found.counts[bound:]
    assert sum(found.met) == sum(inside) == met


def test_counts_get_a_bin_each_and_unanswerable_conditions_none(index):
    doors, price = of(index, "camping tent with at least 2 doors under $50")
    assert (doors.discrete, doors.edges, doors.counts, doors.met) == (True, (0.5, 1.5, 2.5, 3.5), (2, 2, 2), (0, 2, 2))
    assert price is None


@pytest.mark.parametrize("words", ["under 3 lb", "over 1 kg", "around 70 oz", "with at least 2 doors"])
def test_each_bar_asks_for_its_own_documents_and_those_beyond_it(index, words):
    plan = index.parse(f"camping tent {words}")
    (condition,) = plan.conditions
    bars = list(filter(None, histogram(condition, *index._overview(plan).distributions)["bins"]))
    for at, bar in enumerate(bars):
        asked = numseek.Condition(**bar["asks"], unit=condition.unit, attribute=condition.attribute)
        taken = {"less": bars[: at + 1], "more": bars[at:]}.get(condition.op, [bar])
        found = index.search(replace(plan, conditions=[asked]), on_topic=True)
        assert found.total == sum(each["count"] for each in taken)


def test_the_topic_is_counted_with_and_without_the_numbers(index):
    found = index._overview(index.parse("camping tent under 3 lb"))
    assert (found.documents, found.stating) == (7, 6)


def test_a_large_topic_is_sampled(index, monkeypatch):
    monkeypatch.setattr(distribution, "SAMPLE_SIZE", 4)
    (found,) = of(index, "camping tent under 3 lb")
    assert (found.sampled, sum(found.counts)) == (True, 4)


@given(st.lists(st.floats(-1e100, 1e100) | st.integers(-50, 5000).map(float), min_size=1, max_size=6), st.booleans())
def test_edges_are_few_ascending_and_enclose_the_values(values, whole):
    edges = distribution.round_edges(np.array(values), distribution._MOST_BINS, whole=whole)
    assert 2 <= len(edges) <= 36
    assert (np.diff(edges) > 0).all()
    assert edges[0] <= min(values) and max(values) <= edges[-1]


@given(st.lists(st.floats(1000, 2200) | st.floats(2021, 2021.3), min_size=1, max_size=4))
def test_calendar_edges_are_few_ascending_and_enclose_the_dates(moments):
    edges = distribution.calendar_edges(np.array(moments))
    assert 2 <= len(edges) <= 36
    assert (np.diff(edges) > 0).all()
    assert edges[0] <= min(moments) + 1e-6 and max(moments) <= edges[-1]

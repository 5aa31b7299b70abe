"""The ranking rules of docs/ranking.md, each on a corpus that mixes topics."""

import math

import pytest
from rank_bm25 import BM25Okapi

import numseek
from numseek.corpora import demo
from numseek.engine.matching.wording import GOOD_BM25
from numseek.engine.search import run
from numseek.indexer.terms import terms

OTHER_TOPICS = {
    "sandwich": "Turkey sandwich on rye with mustard, $5.",
    "soup": "Bowl of tomato soup, $7, 350 g.",
    "socks": "Wool hiking socks, $12 a pair.",
    "mountain": "The mountain's summit stands at 2,950 m.",
    "violin": "Student violin with bow and case, $240.",
}


def ids(results):
    return [hit.id for hit in results]


@pytest.fixture(params=["ranked whole", "ranked from pools"])
def either_way(request, monkeypatch):
    """A small index is ranked whole. A large one is ranked from pools of candidates, which must come out the same."""
    if request.param == "ranked from pools":
        monkeypatch.setattr(run, "RANKED_WHOLE_UP_TO", 0)


def test_verdicts_come_first_on_the_topic_and_a_near_miss_beats_another_topic(indexed):
    laptops = {
        "met": "Aero 14 notebook computer, 16GB RAM, price $480.",
        "boundary": "Laptop for students, price $500.",
        "weak": "Laptop with free returns; shipping costs $20.",
        "near": "Laptop with a bright screen, price $520.",
        "far": "Laptop, price $2,000.",
        "unstated": "Laptop. The best laptop.",
    }
    results = indexed(laptops | OTHER_TOPICS).search("laptop with a price under $500", k=20)
    assert ids(results)[:6] == list(laptops)
    assert [hit.on_topic for hit in results] == [True] * 6 + [False] * 5
    assert [hit.score for hit in results] == sorted((hit.score for hit in results), reverse=True)
    assert results[6].satisfied


def test_text_relevance_orders_documents_with_the_same_verdict(indexed):
    index = indexed({"office": "Office laptop, $990.", "gaming": "Gaming laptop with a fast GPU, $400."} | OTHER_TOPICS)
    assert ids(index.search("gaming laptop under $1000"))[:2] == ["gaming", "office"]
    assert ids(index.search("office laptop under $1000"))[:2] == ["office", "gaming"]


def test_closeness_counts_for_around(indexed):
    index = indexed({str(price): f"Oak desk, ${price}." for price in (345, 385, 402, 440, 480)} | OTHER_TOPICS)
    results = index.search("desk around $400")
    assert ids(results)[:5] == ["402", "385", "440", "345", "480"]
    assert [hit.parts["numeric"] for hit in results[:5]] == pytest.approx(
        [1 / (1 + abs(math.log(price / 400))) for price in (402, 385, 440, 345, 480)], abs=1e-3
    )


def test_an_exact_value_leads_one_that_is_equal_across_systems(indexed):
    index = indexed({"converted": "Kettlebell, 11 lb.", "exact": "Cast iron kettlebell in black, 5 kg."} | OTHER_TOPICS)
    assert ids(index.search("5 kg kettlebell"))[:2] == ["exact", "converted"]


def test_misses_are_closest_first_on_a_linear_scale_for_temperatures(indexed):
    index = indexed({str(low): f"Sleeping bag rated to {low} °C." for low in (5, -1, -8, 12)} | OTHER_TOPICS)
    assert ids(index.search("sleeping bag below -10 °C"))[:4] == ["-8", "-1", "5", "12"]


def test_more_conditions_met_is_better(indexed):
    index = indexed(
        {"neither": "Tent, 2.1 kg, $205.", "one": "Tent, 1.5 kg, $390.", "both": "Tent, 1.9 kg, $190."} | OTHER_TOPICS
    )
    assert ids(index.search("tent under 2 kg and under $200"))[:3] == ["both", "one", "neither"]


def test_a_condition_met_in_the_on_topic_passage_counts_for_more(indexed):
    telescope = "This reflecting telescope shows the rings of Saturn and the craters of the moon. " * 10
    garden = "Our garden centre also stocks compost, seeds and terracotta pots for the spring. " * 10
    index = indexed(
        {
            "elsewhere": f"{telescope}Ask us for details.\n\n{garden}A pot is $150.",
            "here": f"{telescope}It sells for $150.\n\n{garden}Ask us for details.",
        }
        | OTHER_TOPICS
    )
    here, elsewhere = index.search("telescope under $200")[:2]
    assert (here.id, elsewhere.id, here.satisfied, elsewhere.satisfied) == ("here", "elsewhere", True, True)
    assert "$150" in here.passage and "compost" not in here.passage
    assert here.text[here.passage_start :].startswith(here.passage)


@pytest.mark.parametrize("query", ["under $10", "products under $10", "anything under $10"])
def test_everything_is_on_an_empty_or_generic_topic(indexed, query):
    results = indexed(OTHER_TOPICS).search(query)
    assert all(hit.on_topic for hit in results)
    assert set(ids(results)[:2]) == {"sandwich", "soup"}
    assert ids(results)[2:] == ["socks", "violin", "mountain"]


def test_a_topic_that_describes_the_whole_index_covers_documents_that_never_name_it(indexed):
    reports = {
        f"r{n}": f"A severe storm brought gusts of {40 + n} mph and felled trees in district {n}." for n in range(60)
    }
    index = indexed(reports | {"terse": "Gust measured at 104 mph."})
    assert ids(index.search("storms over 100 mph"))[0] == "terse"


def test_a_name_in_the_topic_is_required(indexed):
    cities = {"Austin": (950, 1000, 1100), "Dallas": (700, 800, 850)}
    flats = {
        f"{city} {rent}": f"Apartment in {city}, rent ${rent}." for city, rents in cities.items() for rent in rents
    }
    results = indexed(flats | OTHER_TOPICS).search("apartments in Austin under $900")
    assert [(hit.id, hit.on_topic) for hit in results[:3]] == [(f"Austin {rent}", True) for rent in cities["Austin"]]
    assert not results[3].on_topic


def test_nothing_is_on_a_topic_that_the_index_lacks(indexed):
    assert not any(hit.on_topic for hit in indexed(OTHER_TOPICS).search("quantum chromodynamics under $50"))


def test_superlatives_sort_only_the_matches_on_the_topic(indexed):
    tents = {
        "b": "Tent, 1.8 kg, $180.",
        "a": "Dome tent, 1.2 kg, $95.",
        "c": "Tent, 3 lb, $400.",
        "heavy": "Tent, 9 kg, $40.",
    }
    index = indexed(tents | OTHER_TOPICS)
    results = index.search("cheapest tent under 2 kg")
    assert ids(results)[:4] == ["a", "b", "c", "heavy"]
    assert results[0].sorted_by.text == "$95"
    assert ids(index.search("heaviest tent"))[:4] == ["heavy", "b", "c", "a"]


def test_a_sort_by_what_no_document_states_is_reported(indexed):
    results = indexed(OTHER_TOPICS).search("fastest sandwich")
    assert "not sorted" in results.plan.notes[0]
    assert results[0].id == "sandwich"


def test_the_conditions_words_are_not_searched_as_text(indexed):
    index = indexed({"echo": "Sofa. Under 500 dollars? If only: $900.", "plain": "Sofa, $450."} | OTHER_TOPICS)
    results = index.search("sofa under 500 dollars")
    assert (results.plan.topic, ids(results)[:2]) == ("sofa", ["plain", "echo"])


@pytest.fixture(scope="module")
def desks(tmp_path_factory):
    """The documents with the best text are the dearest, and there are more of them than a pool holds."""
    index = numseek.Index(tmp_path_factory.mktemp("desks"))
    index.add({"id": f"dear{n}", "text": f"Desk. Desk. ${1000 + n}."} for n in range(300))
    cheap = [{"id": f"cheap{n}", "text": f"A scuffed but sturdy old writing desk, ${90 + 10 * n}."} for n in range(3)]
    index.add(cheap + [{"id": id_, "text": text} for id_, text in OTHER_TOPICS.items()])
    return index


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("desk under $95", ["cheap0", "cheap1", "cheap2", "dear0"]),
        ("desk over $2000", ["dear299", "dear298", "dear297", "dear296"]),
        ("cheapest desk over $500", ["dear0", "dear1", "dear2", "dear3"]),
        ("most expensive desk", ["dear299", "dear298", "dear297", "dear296"]),
        ("exactly $1,234", ["dear234"]),
    ],
)
def test_candidates_come_from_the_whole_index(desks, either_way, query, expected):
    assert ids(desks.search(query, k=len(expected))) == expected


def test_pages_follow_on(desks, either_way):
    whole = ids(desks.search("desk under $1100", k=30))
    assert [id_ for offset in (0, 10, 20) for id_ in ids(desks.search("desk under $1100", offset=offset))] == whole
    assert len(desks.search("desk under $1100", k=10_000)) == len(desks)


def test_modes_leave_out_parts_of_the_ranking(desks):
    def top(mode):
        return desks.search("desk under $95", k=3, mode=mode)

    assert ids(top("full")) == ["cheap0", "cheap1", "cheap2"]
    assert ids(top("intervals"))[0] == "cheap0" and ids(top("intervals"))[1].startswith("dear")
    assert "cheap0" in ids(desks.search("desk under $95", k=5, mode="nekg"))
    assert [hit.matches[0].verdict for hit in top("text")] == ["missed"] * 3
    assert {hit.parts["lexical"] for hit in top("dense")} == {0}


@pytest.fixture(scope="module")
def split_demo(tmp_path_factory):
    """The demo corpus in one segment, and in several with deletions."""
    documents = [{"id": document["id"], "text": document["text"]} for document in demo.documents()]
    whole, split = (numseek.Index(tmp_path_factory.mktemp("demo")) for _ in range(2))
    whole.add(documents)
    split.add([*documents[:260], {"id": "gone", "text": "Laptop laptop laptop, $1, weighs 1 g."}])
    split.add(documents[260:])
    split.delete(["gone"])
    assert split.info()["segments"] == 2
    return documents, whole, split


@pytest.mark.parametrize("query", [*demo.QUERIES, "quiet wireless headphones", "under $20"])
def test_results_do_not_depend_on_segments(split_demo, query):
    _, whole, split = split_demo
    one, other = whole.search(query, k=30), split.search(query, k=30)
    assert [(hit.id, hit.on_topic, hit.matches) for hit in one] == [
        (hit.id, hit.on_topic, hit.matches) for hit in other
    ]
    assert [hit.score for hit in one] == pytest.approx([hit.score for hit in other], abs=1e-5)


def test_a_query_without_conditions_is_hybrid_search_with_the_reference_bm25(split_demo):
    class LuceneIdf(BM25Okapi):
        def _calc_idf(self, holding):
            self.idf = {term: math.log(1 + (self.corpus_size - n + 0.5) / (n + 0.5)) for term, n in holding.items()}

    documents, _, split = split_demo
    query = "light laptop for travel"
    reference = LuceneIdf([terms(document["text"]) for document in documents], k1=1.2, b=0.75)
    scores = reference.get_scores(terms(query)) / sum(reference.idf.get(term, 0) for term in terms(query)) / GOOD_BM25
    expected = {document["id"]: score for document, score in zip(documents, scores, strict=True)}
    results = split.search(query, k=len(documents))
    assert {hit.id: hit.parts["lexical"] for hit in results} == pytest.approx(expected, abs=1e-5)
    assert [hit.score + 2 * (not hit.on_topic) for hit in results] == pytest.approx(
        [0.6 * hit.parts["dense"] + 0.4 * hit.parts["lexical"] for hit in results], abs=1e-5
    )
    assert results.total == sum(hit.on_topic for hit in results) > 0 and all(hit.satisfied for hit in results)


def test_search_many_gives_what_search_gives(split_demo):
    _, whole, _ = split_demo
    assert list(map(ids, whole.search_many(demo.QUERIES))) == [ids(whole.search(query)) for query in demo.QUERIES]


def test_an_exact_figure_leads_a_range_that_holds_it(indexed):
    index = indexed({"range": "Cook job, salary $50-70k.", "exact": "Cook job at a hotel, salary $61,000."})
    hits = index.search("cook job with a salary of exactly $61,000")
    assert [(hit.id, hit.satisfied) for hit in hits] == [("exact", True), ("range", True)]


def test_a_stated_figure_leads_one_whose_period_was_guessed(indexed):
    index = indexed({"guessed": "Cook job, salary $30.", "stated": "Cook wanted for a busy hotel, salary $61,000."})
    assert ids(index.search("cook job with a salary over $60,000", strict=True)) == ["stated", "guessed"]


def test_stated_figures_are_found_among_many_guessed_ones(indexed):
    yearly = {f"yearly{n}": f"Cook job. Cook job, salary ${40_000 + n}." for n in range(220)}
    index = indexed(yearly | {"hourly": "Evening cook job in a quiet kitchen by the river, salary $22."})
    assert ids(index.search("cook job with a salary under $30", k=1)) == ["hourly"]


def test_a_document_on_the_bound_leads_one_that_may_be_off_the_topic(indexed):
    firms = {"bound": ("Italy", 382), "elsewhere": ("Poland", 609), "missed": ("Italy", 90)}
    texts = {id_: f"The firm was founded in {land}, and is worth ${value}k." for id_, (land, value) in firms.items()}
    results = indexed(texts).search("firms in Italy worth more than $382k")
    assert (ids(results)[0], results.total) == ("bound", 0)

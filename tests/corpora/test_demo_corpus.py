import pytest

import numseek
from numseek.corpora import demo


def test_documents_are_distinct_and_varied():
    documents = demo.documents()
    assert len({document["id"] for document in documents}) == len({document["text"] for document in documents}) > 250
    assert len({document["category"] for document in documents}) > 15


def test_every_document_states_a_quantity():
    assert [document["id"] for document in demo.documents() if not numseek.extract(document["text"])] == []


@pytest.mark.parametrize("query", demo.QUERIES)
def test_every_query_has_a_topic_and_a_condition(query):
    plan = numseek.parse(query)
    assert plan.topic
    assert plan.conditions


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    with numseek.Index(tmp_path_factory.mktemp("demo") / "demo.idx") as index:
        index.add([*demo.documents(), *demo.reports()])
        yield index


CATEGORIES = "laptop", "tent", "car", "job", "company", "clinical", "flat", "headphones"


@pytest.mark.parametrize(("query", "category"), list(zip(demo.QUERIES, CATEGORIES, strict=True)))
def test_every_match_of_a_query_is_the_thing_asked_for(index, query, category):
    results = index.search(query, 50, strict=True, on_topic=True)
    assert len(results) >= 3
    assert {hit.fields["category"].replace("report", "company") for hit in results} == {category}


def test_an_odometer_is_no_range(index):
    hits = index.search("electric car with a range of more than 300 miles", 50, strict=True, on_topic=True)
    assert max(hit.matches[0].low for hit in hits) < 1000


def test_the_reports_answer_one_question_and_decline_the_other(index):
    answered, declined = index.search_many(demo.QUESTIONS)
    assert answered[0].answer.low == 2_998e6
    assert declined.declined == "period"
    assert not any(hit.answer for hit in declined)

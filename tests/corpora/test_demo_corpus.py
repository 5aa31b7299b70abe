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

import asyncio

import pytest
from langchain_core.documents import Document
from langchain_core.runnables import ConfigurableField
from llama_index.core.schema import TextNode
from llama_index.core.vector_stores.types import MetadataFilter, MetadataFilters
from llama_index.core.vector_stores.utils import build_metadata_filter_fn

import numseek
from numseek import langchain, llamaindex

QUERY = "tent under 2 kg"
METADATA = {
    "a1": {"tenant": "a", "year": 2020, "tags": ["red", "light"]},
    "a2": {"tenant": "a", "year": 2023, "tags": ["red"]},
    "b1": {"tenant": "b", "year": 2023, "tags": ["light"]},
    "c1": {"tenant": "c", "year": 2021, "tags": ["blue"]},
    "no": {},
}
ONLY_A = {"tenant": "a"}


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    index = numseek.Index(tmp_path_factory.mktemp("tenants"))
    llamaindex.NumseekRetriever(index).add_nodes(
        [
            TextNode(id_=id_, text="Solo tent, 900 g.", metadata=metadata, excluded_llm_metadata_keys=["tenant"])
            for id_, metadata in METADATA.items()
        ]
    )
    return index


def ids(documents):
    return " ".join(sorted(document.id for document in documents))


def retriever(index, **options):
    return langchain.NumseekRetriever(index=index, k=9, **options)


@pytest.mark.parametrize("given", [{"filter": ONLY_A}, {"search_kwargs": {"filter": ONLY_A}}, {"where": ONLY_A}])
def test_langchain_obeys_a_filter_wherever_it_is_given(index, given):
    plain, (name,) = retriever(index), given
    configurable = plain.configurable_fields(**{name: ConfigurableField(id=name)})
    config = {"configurable": given}
    answers = [
        retriever(index, **given).invoke(QUERY),
        asyncio.run(retriever(index, **given).ainvoke(QUERY)),
        plain.invoke(QUERY, **given),
        asyncio.run(plain.ainvoke(QUERY, **given)),
        *plain.batch([QUERY], **given),
        *plain.stream(QUERY, **given),
        plain.bind(**given).invoke(QUERY),
        configurable.invoke(QUERY, config),
        asyncio.run(configurable.with_config(config).ainvoke(QUERY)),
    ]
    setattr(plain, name, given[name])
    assert {ids(answer) for answer in (*answers, plain.invoke(QUERY))} == {"a1 a2"}


def test_langchain_options_combine(index):
    recent = {"year": {"$gte": 2021}}
    assert len(retriever(index, search_kwargs={"k": 2}).invoke(QUERY, verbose=False)) == 2
    assert ids(retriever(index, filter=ONLY_A, search_kwargs={"filter": recent}).invoke(QUERY)) == "a2"
    assert ids(retriever(index, filter=ONLY_A).invoke(QUERY, search_kwargs={"k": 5})) == "a1 a2"
    assert ids(retriever(index, search_kwargs={"filter": ONLY_A}).invoke(QUERY, filter={"tenant": "b"})) == ""
    assert ids(retriever(index, filter=ONLY_A).invoke(QUERY, filter=None)) == "a1 a2"
    assert ids(retriever(index, where=ONLY_A).invoke(QUERY, filter={"tenant": ["a", "b"]})) == "a1 a2"
    assert ids(retriever(index, where=ONLY_A).invoke(QUERY, filter={"tenant": "b"})) == ""


@pytest.mark.parametrize(
    ("wanted", "expected"),
    [
        ({}, "a1 a2 b1 c1 no"),
        ({"tenant": {"$eq": "b"}}, "b1"),
        ({"tenant": {"$in": []}}, ""),
        ({"tenant": {"$ne": "a"}, "$not": {"year": 2021}}, "b1 no"),
        ({"tenant": {"$in": ["b", "c"]}, "year": {"$lt": 2023}}, "c1"),
        ({"year": {"$gt": 2020, "lte": 2021}}, "c1"),
        ({"$and": [{"tags": "red"}, {"tags": "light"}]}, "a1"),
        ({"$or": [{"tenant": "b"}, {"tenant": {"$in": ["c"]}}]}, "b1 c1"),
    ],
    ids=str,
)
def test_langchain_filters_have_the_usual_operators(index, wanted, expected):
    assert ids(retriever(index).invoke(QUERY, filter=wanted)) == expected


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"filters": ONLY_A}, "does not take 'filters'"),
        ({"search_kwargs": {"score_threshold": 0.5}}, "does not take 'score_threshold'"),
        ({"search_kwargs": "k=2"}, "must be a dict"),
        ({"filter": lambda document: True}, "maps field names"),
        ({"filter": "tenant = 'a'"}, "maps field names"),
        ({"filter": {"tenant": None}}, "can compare it only"),
        ({"filter": {"tenant": {}}}, "can compare it only"),
        ({"filter": {"tenant": {"$like": "a%"}}}, "operator 'like'"),
        ({"filter": {"tenant": {"$in": "abc"}}}, "needs a list"),
        ({"filter": {"$nor": [ONLY_A]}}, "nor"),
        ({"filter": {"$or": []}}, '"or" only'),
        ({"filter": {"$or": [ONLY_A, {"year": 2021}]}}, '"or" only'),
        ({"filter": {"$not": {"year": {"$gt": 2021}}}}, '"not" only'),
    ],
)
def test_langchain_refuses_what_it_does_not_understand(index, given, cause):
    with pytest.raises(numseek.NumseekError, match=cause):
        retriever(index, **given)
    with pytest.raises(numseek.NumseekError, match=cause):
        retriever(index).invoke(QUERY, **given)


def test_rerankers_refuse_unknown_arguments():
    for reranker in langchain.NumseekReranker, llamaindex.NumseekReranker:
        with pytest.raises(numseek.NumseekError, match="does not take 'top_k'"):
            reranker(top_k=2)


def test_langchain_documents_can_be_given_ids(tmp_path):
    own = retriever(numseek.Index(tmp_path))
    own.add_documents([Document("Solo tent, 900 g.")], ids=["solo"])
    assert ids(own.invoke(QUERY)) == "solo"
    with pytest.raises(numseek.NumseekError, match="0 ids for 1 documents"):
        own.add_documents([Document("Duo tent.")], ids=[])


def filters(condition, *parts):
    made = [
        part if isinstance(part, MetadataFilters) else MetadataFilter(key=part[0], operator=part[1], value=part[2])
        for part in parts
    ]
    return MetadataFilters(filters=made, condition=condition)


def found(index, wanted, **options):
    nodes = llamaindex.NumseekRetriever(index, similarity_top_k=9, filters=wanted, **options).retrieve(QUERY)
    return {node.node_id for node in nodes}


@pytest.mark.parametrize(
    "wanted",
    [
        ("and",),
        ("and", ("tenant", "==", "a")),
        ("and", ("tenant", "==", "a"), ("tenant", "==", "b")),
        ("and", ("tenant", "in", ["a", "c"]), ("year", ">", 2020), ("year", "<=", 2023)),
        ("and", ("year", ">=", 2021), ("year", "<", 2023)),
        ("and", ("tags", "contains", "red")),
        ("and", ("tags", "any", ["blue", "light"])),
        ("and", ("tags", "all", ["red", "light"])),
        ("or", ("tenant", "==", "b"), ("tenant", "in", ["c"])),
        ("or", ("year", ">", 2021)),
        ("and", ("tenant", "!=", "a"), ("year", "nin", [2021])),
        ("not", ("tenant", "==", "a"), ("year", "in", [2021])),
        ("not", ("tenant", "!=", "a")),
    ],
    ids=str,
)
def test_llamaindex_filters_choose_what_its_own_store_would(index, wanted):
    passes = build_metadata_filter_fn(METADATA.get, filters(*wanted))
    assert found(index, filters(*wanted)) == set(filter(passes, METADATA))


def test_llamaindex_filters_nest_and_hold_with_where(index):
    nested = filters("and", filters("or", ("tenant", "==", "a"), ("tenant", "==", "b")), ("year", "==", 2023))
    assert found(index, nested) == {"a2", "b1"}
    assert found(index, nested, where=ONLY_A) == {"a2"}


@pytest.mark.parametrize(
    "wanted",
    [
        filters("and", ("tenant", "text_match", "a")),
        filters("and", ("tenant", "is_empty", None)),
        filters("and", ("tags", "==", ["red"])),
        filters("or", ("tenant", "==", "a"), ("year", "==", 2021)),
        filters("not", ("year", ">", 2021)),
        ONLY_A,
    ],
)
def test_llamaindex_filters_that_cannot_be_applied_are_refused(index, wanted):
    with pytest.raises(numseek.NumseekError, match="filter"):
        llamaindex.NumseekRetriever(index, filters=wanted)

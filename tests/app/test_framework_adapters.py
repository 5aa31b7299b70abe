import asyncio
import importlib
import json
import sys

import pytest
from langchain_core.documents import Document
from llama_index.core.llms import MockLLM
from llama_index.core.query_engine import RetrieverQueryEngine
from llama_index.core.schema import MetadataMode, NodeWithScore, TextNode

import numseek
from numseek import langchain, llamaindex

QUERY = "tent under 2 kg"
TENTS = {"dome": "Dome tent, 6 kg.", "trio": "Trio tent, 2.2 kg.", "solo": "Solo tent, 900 g."}


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    path = tmp_path_factory.mktemp("adapters") / "shop.idx"
    numseek.Index(path).add({"id": name, "text": text, "brand": name[0]} for name, text in TENTS.items())
    return path


def test_langchain_retrieves_in_a_chain(path):
    retriever = langchain.NumseekRetriever(index=path, k=2)
    chain = retriever | (lambda documents: [document.id for document in documents])
    assert chain.invoke(QUERY) == asyncio.run(chain.ainvoke(QUERY)) == ["solo", "trio"]
    assert chain.batch(["tent over 5 kg", QUERY])[0] == ["dome", "trio"]
    (solo,) = retriever.invoke(QUERY, strict=True)
    assert (solo.page_content, solo.metadata["brand"]) == (TENTS["solo"], "s")
    assert json.loads(json.dumps(solo.metadata))["numseek"]["matches"][0]["low"] == 0.9
    assert [found.id for found in asyncio.run(retriever.ainvoke(QUERY, where={"brand": "d"}))] == ["dome"]


def test_langchain_documents_are_indexed_and_come_back_as_passages(tmp_path):
    index, text = numseek.Index(tmp_path / "new.idx"), "It is a fine tent. " * 80 + "It weighs 1 kg."
    langchain.NumseekRetriever(index=index).add_documents([Document(text, metadata={"page": 3})])
    (passage,) = langchain.NumseekRetriever(index=index).invoke(QUERY)
    assert "1 kg" in passage.page_content and passage.page_content != text and passage.metadata["page"] == 3
    assert passage.metadata["numseek"]["page"] == 3
    assert langchain.NumseekRetriever(index=index, whole_documents=True).invoke(QUERY)[0].page_content == text


def test_the_passages_of_one_document_keep_apart(tmp_path):
    index = numseek.Index(tmp_path / "new.idx")
    index.add([{"id": "guide", "text": "It weighs 1.5 kg. " + "It is a fine tent. " * 80 + "It weighs 1 kg."}])
    documents = langchain.NumseekRetriever(index=index, strict=True).invoke(QUERY, passages=True)
    nodes = llamaindex.NumseekRetriever(index, strict=True, passages=True).retrieve(QUERY)
    names = {document.id for document in documents}
    assert names == {node.node_id for node in nodes} and len(names) == 2 and "guide#0" in names


def test_langchain_chunks_of_one_source_stay_apart_and_are_not_added_twice(tmp_path):
    retriever = langchain.NumseekRetriever(index=numseek.Index(tmp_path / "new.idx"))
    for _ in range(2):
        retriever.add_documents([Document(text, metadata={"id": "guide"}) for text in TENTS.values()])
    assert [found.metadata["id"] for found in retriever.invoke(QUERY)] == ["guide"] * 3


def test_langchain_reranks_by_text_and_metadata_and_changes_no_input():
    documents = [Document(text, id=name) for name, text in TENTS.items()]
    documents.append(Document("Bivy tent.", id="bivy", metadata={"weight_kg": 0.5, "loader": object()}))
    reranked = langchain.NumseekReranker(top_n=3).compress_documents(documents, QUERY)
    assert [(found.id, found.metadata["numseek"]["satisfied"]) for found in reranked] == [
        *[("solo", True), ("bivy", True), ("trio", False)]
    ]
    assert not any("numseek" in document.metadata for document in documents)


def test_llamaindex_retrieves_for_a_query_engine(path):
    retriever = llamaindex.NumseekRetriever(path, similarity_top_k=2)
    nodes = retriever.retrieve(QUERY)
    assert [node.node_id for node in nodes] == [node.node_id for node in asyncio.run(retriever.aretrieve(QUERY))]
    assert [(node.node_id, node.metadata["numseek"]["satisfied"]) for node in nodes] == [
        *[("solo", True), ("trio", False)]
    ]
    assert nodes[0].score > nodes[1].score

    strict = [llamaindex.NumseekReranker(strict=True)]
    # This model answers with its prompt.
    prompt = str(RetrieverQueryEngine.from_args(retriever, llm=MockLLM(), node_postprocessors=strict).query(QUERY))
    assert TENTS["solo"] in prompt and TENTS["trio"] not in prompt and "verdict" not in prompt


def test_llamaindex_nodes_are_indexed_and_reranked(tmp_path):
    nodes = [TextNode(id_=name, text=text, metadata={"shop": "north"}) for name, text in TENTS.items()]
    retriever = llamaindex.NumseekRetriever(numseek.Index(tmp_path / "new.idx"), strict=True, where={"shop": "north"})
    retriever.add_nodes(nodes)
    assert [node.node_id for node in retriever.retrieve(QUERY)] == ["solo"]

    scored = [NodeWithScore(node=node, score=1.0) for node in nodes]
    reranked = llamaindex.NumseekReranker().postprocess_nodes(scored, query_str=QUERY)
    assert [node.node_id for node in reranked] == ["solo", "trio", "dome"]
    assert reranked[0].node.get_content(MetadataMode.EMBED) == nodes[2].get_content(MetadataMode.EMBED)
    assert "numseek" not in nodes[2].metadata
    with pytest.raises(numseek.NumseekError, match="needs the query"):
        llamaindex.NumseekReranker().postprocess_nodes(scored)


def test_a_missing_index_is_named(tmp_path):
    for retriever in langchain.NumseekRetriever, llamaindex.NumseekRetriever:
        with pytest.raises(numseek.NumseekError, match="there is no index"):
            retriever(index=tmp_path / "none.idx")


@pytest.mark.parametrize(("extra", "framework"), [("langchain", "langchain_core"), ("llamaindex", "llama_index.core")])
def test_a_missing_framework_gives_the_install_command(monkeypatch, extra, framework):
    monkeypatch.setitem(sys.modules, framework, None)
    monkeypatch.delitem(sys.modules, f"numseek.{extra}")
    with pytest.raises(numseek.NumseekError, match=rf'pip install "\.\[{extra}\]"'):
        importlib.import_module(f"numseek.{extra}")

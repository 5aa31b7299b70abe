import numpy as np
import pytest
from llama_index.core import Document, SimpleDirectoryReader
from llama_index.core.llms import MockLLM
from llama_index.core.node_parser import TokenTextSplitter
from llama_index.core.query_engine import RetrieverQueryEngine
from llama_index.core.schema import MetadataMode, NodeWithScore, TextNode

import numseek
from numseek import langchain
from numseek.llamaindex import NumseekReranker, NumseekRetriever

QUERY = "tent under 2 kg"
LONG = "It is a fine tent. " * 80 + "It weighs 1 kg."


@pytest.fixture
def retriever(tmp_path):
    return NumseekRetriever(numseek.Index(tmp_path / "nodes.idx"))


def secretive():
    return TextNode(
        text="Solo tent, 900 g.",
        metadata={"brand": "Fell", "buyer": "Quillon", "cost_usd": 40},
        excluded_llm_metadata_keys=["buyer", "cost_usd"],
        excluded_embed_metadata_keys=["cost_usd", "absent"],
        metadata_template="{key}={value}",
    )


def test_hidden_metadata_comes_back_and_stays_out_of_prompts(retriever):
    node = secretive()
    retriever.add_nodes([node])
    (found,) = retriever.retrieve(QUERY)
    assert found.metadata.keys() - {"numseek"} == node.metadata.keys()
    for mode in MetadataMode.LLM, MetadataMode.EMBED:
        assert found.node.get_content(mode) == node.get_content(mode)
    prompt = str(RetrieverQueryEngine.from_args(retriever, llm=MockLLM()).query(QUERY))
    assert "brand=Fell" in prompt and "Quillon" not in prompt
    (document,) = langchain.NumseekRetriever(index=retriever.index).invoke(QUERY)
    assert document.metadata.keys() == {"brand", "numseek"}


def test_hidden_metadata_is_no_evidence_in_an_index(retriever):
    hiding = secretive()
    showing = TextNode(text=hiding.text, metadata=hiding.metadata)
    retriever.add_nodes([hiding, showing])
    assert [hit.id for hit in retriever.index.search("cost under $50", strict=True)] == [showing.node_id]
    assert [hit.id for hit in retriever.index.search("Quillon") if hit.parts["lexical"]] == [showing.node_id]


def test_hidden_metadata_is_no_evidence_for_the_reranker():
    hiding = secretive()
    showing = TextNode(text=hiding.text, metadata=hiding.metadata)
    nodes = [NodeWithScore(node=node) for node in (hiding, showing)]
    kept = NumseekReranker(strict=True).postprocess_nodes(nodes, query_str="cost under $50")
    assert [node.node_id for node in kept] == [showing.node_id]


def test_a_chunk_keeps_its_source_its_neighbours_and_its_offsets(retriever):
    text = " ".join(f"Camp {chr(97 + n % 26)}{chr(97 + n // 26)} is quiet." for n in range(300))
    source = Document(text=f"{text} The tent weighs 1 kg.", id_="guide", metadata={"rank": np.int64(3)})
    chunks = TokenTextSplitter(chunk_size=700, chunk_overlap=0, tokenizer=str.split).get_nodes_from_documents([source])
    retriever.add_nodes(chunks)
    node = retriever.retrieve(QUERY)[0].node
    assert "1 kg" in node.text and node.text != chunks[-1].text
    assert source.text[node.start_char_idx : node.end_char_idx] == node.text
    assert (node.ref_doc_id, node.prev_node.node_id) == ("guide", chunks[-2].node_id)

    retriever.whole_documents = True
    whole = retriever.retrieve(QUERY)[0].node
    assert (whole.get_node_info(), whole.relationships) == (chunks[-1].get_node_info(), chunks[-1].relationships)


def test_a_whole_document_is_the_source_of_its_passage(retriever):
    retriever.add_nodes([Document(text=LONG, id_="guide")])
    node = retriever.retrieve(QUERY)[0].node
    assert node.ref_doc_id == "guide" and node.start_char_idx > 0
    assert LONG[node.start_char_idx : node.end_char_idx] == node.text


def test_a_node_without_extras_is_stored_as_release_1_stored_it(retriever):
    retriever.add_nodes([TextNode(id_="solo", text=LONG, metadata={"brand": "Fell"})])
    assert retriever.index.get("solo") == numseek.Document("solo", LONG, {"brand": "Fell"})
    node = retriever.retrieve(QUERY)[0].node
    assert (node.metadata["brand"], node.ref_doc_id, node.start_char_idx) == ("Fell", None, None)


def test_what_the_directory_reader_notes_of_a_file_is_no_evidence(retriever, tmp_path):
    (tmp_path / "files").mkdir()
    (tmp_path / "files" / "tent.txt").write_text("A fine tent, in green.")
    documents = SimpleDirectoryReader(tmp_path / "files", file_extractor={}).load_data()
    assert documents[0].metadata["file_size"] == 22
    retriever.add_nodes(documents)
    assert retriever.index.info()["quantities"] == 0
    assert "file_size" not in retriever.retrieve("tent")[0].node.get_content(MetadataMode.LLM)

"""numseek in LlamaIndex: a retriever over an index, and a reranker for any other. Needs the `llamaindex` extra."""

import asyncio
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from numseek.adapters import hit_metadata, reranked
from numseek.engine.index import Index, Location
from numseek.engine.planning.where import Where
from numseek.engine.results import Hit
from numseek.indexer.document import Document
from numseek.indexer.errors import NumseekError, require
from numseek.indexer.settings import DEFAULT_SETTINGS, Settings

if not TYPE_CHECKING:
    require("llama_index.core", "llamaindex")

from llama_index.core.postprocessor.types import BaseNodePostprocessor
from llama_index.core.retrievers import BaseRetriever
from llama_index.core.schema import BaseNode, NodeWithScore, QueryBundle, TextNode
from pydantic import InstanceOf

__all__ = ["NumseekReranker", "NumseekRetriever"]


class NumseekRetriever(BaseRetriever):
    """Searches an index.

    Args:
        index: An `Index`, or the path of an existing one.
        similarity_top_k: How many nodes to return.
        strict: Return only those that meet the conditions.
        where: A hard filter, as in `Index.search`.
        whole_documents: Return each hit's whole text, and not only the passage that matched.
        kwargs: For `BaseRetriever`, such as `callback_manager`.
    """

    def __init__(
        self,
        index: Index | Location,
        *,
        similarity_top_k: int = 4,
        strict: bool = False,
        where: Where | None = None,
        whole_documents: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.index = index if isinstance(index, Index) else Index(index, create=False)
        self.similarity_top_k = similarity_top_k
        self.strict = strict
        self.where = where
        self.whole_documents = whole_documents

    def add_nodes(self, nodes: Sequence[BaseNode]) -> None:
        """Index LlamaIndex nodes or documents in one commit. Their metadata become fields."""
        self.index.add(Document(node.node_id, node.get_content(), node.metadata) for node in nodes)

    def _retrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        hits = self.index.search(query_bundle.query_str, self.similarity_top_k, strict=self.strict, where=self.where)
        return [
            _scored(
                TextNode(id_=hit.id, text=hit.text if self.whole_documents else hit.passage, metadata=dict(hit.fields)),
                hit,
            )
            for hit in hits
        ]

    async def _aretrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        return await asyncio.to_thread(self._retrieve, query_bundle)


class NumseekReranker(BaseNodePostprocessor):
    """Orders another retriever's nodes with `numseek.rerank`, and keeps the first `top_n`, or all."""

    top_n: int | None = None
    strict: bool = False
    settings: InstanceOf[Settings] = DEFAULT_SETTINGS

    @classmethod
    def class_name(cls) -> str:
        return "NumseekReranker"

    def _postprocess_nodes(
        self, nodes: list[NodeWithScore], query_bundle: QueryBundle | None = None
    ) -> list[NodeWithScore]:
        if query_bundle is None:
            raise NumseekError("NumseekReranker needs the query: pass query_str or query_bundle")
        candidates = [(scored.node.get_content(), scored.node.metadata) for scored in nodes]
        ranking = reranked(query_bundle.query_str, candidates, self.top_n, self.strict, self.settings)
        return [_scored(nodes[position].node, hit) for position, hit in ranking]


def _scored(node: BaseNode, hit: Hit) -> NodeWithScore:
    """A copy of the node with the hit's verdicts, which are kept out of prompts and embeddings."""
    changes = {
        "metadata": {**node.metadata, "numseek": hit_metadata(hit)},
        "excluded_llm_metadata_keys": [*node.excluded_llm_metadata_keys, "numseek"],
        "excluded_embed_metadata_keys": [*node.excluded_embed_metadata_keys, "numseek"],
    }
    return NodeWithScore(node=node.model_copy(update=changes), score=hit.score)

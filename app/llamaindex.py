"""numseek in LlamaIndex: a retriever over an index, and a reranker for any other. Needs the `llamaindex` extra."""

import asyncio
import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from numseek.adapters import hit_id, hit_metadata, refuse_unknown, reranked
from numseek.engine.backends.opening import Location
from numseek.engine.index import Index
from numseek.engine.search.results import Hit
from numseek.engine.search.where import Where
from numseek.framework_filters import FieldTest, comparison, either, narrowed, opposite
from numseek.indexer.document import Document
from numseek.indexer.errors import NumseekError, require
from numseek.indexer.records.hidden import HIDDEN_FIELDS
from numseek.indexer.settings import DEFAULT_SETTINGS, Settings
from numseek.indexer.sources.values import plain_record

if not TYPE_CHECKING:
    require("llama_index.core", "llamaindex")

from llama_index.core.postprocessor.types import BaseNodePostprocessor
from llama_index.core.retrievers import BaseRetriever
from llama_index.core.schema import BaseNode, NodeRelationship, NodeWithScore, QueryBundle, TextNode
from llama_index.core.schema import Document as SourceDocument
from llama_index.core.vector_stores.types import FilterCondition, MetadataFilter, MetadataFilters
from pydantic import InstanceOf, model_validator

__all__ = ["NumseekReranker", "NumseekRetriever"]

# What a node has besides its id, text and metadata is kept as JSON in a field, which LlamaIndex's stores name so too.
_NODE_FIELD = "_node_content"
_KEPT = {
    *("excluded_embed_metadata_keys", "excluded_llm_metadata_keys", "relationships", "start_char_idx", "end_char_idx"),
    *("metadata_template", "metadata_separator", "text_template", "mimetype"),
}


class NumseekRetriever(BaseRetriever):
    """Searches an index.

    Args:
        index: An `Index`, or the path of an existing one.
        similarity_top_k: How many nodes to return.
        strict: Return only matches, which are on the topic and meet the conditions.
        passages: Return a node for each passage, judged on its own numbers.
        where: A hard filter, as in `Index.search`.
        filters: LlamaIndex's metadata filters. They hold together with `where`.
        whole_documents: Return each hit's whole text, and not only the passage that matched.
        kwargs: For `BaseRetriever`, such as `callback_manager`.
    """

    def __init__(
        self,
        index: Index | Location,
        *,
        similarity_top_k: int = 4,
        strict: bool = False,
        passages: bool = False,
        where: Where | None = None,
        filters: MetadataFilters | None = None,
        whole_documents: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.index = index if isinstance(index, Index) else Index(index, create=False)
        self.similarity_top_k = similarity_top_k
        self.strict = strict
        self.passages = passages
        self.where = where
        self.filters = filters
        self.whole_documents = whole_documents
        self._where()

    def add_nodes(self, nodes: Sequence[BaseNode]) -> None:
        """Index LlamaIndex nodes or documents in one commit. Their metadata become fields."""
        self.index.add(_stored(node) for node in nodes)

    def _retrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        hits = self.index.search(
            query_bundle.query_str,
            self.similarity_top_k,
            strict=self.strict,
            passages=self.passages,
            where=self._where(),
        )
        return [_scored(_loaded(hit, hit_id(hit, passages=self.passages), self.whole_documents), hit) for hit in hits]

    async def _aretrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        return await asyncio.to_thread(self._retrieve, query_bundle)

    def _where(self) -> Where | None:
        return narrowed([self.where], [] if self.filters is None else _tests(self.filters))


class NumseekReranker(BaseNodePostprocessor):
    """Orders another retriever's nodes with `numseek.rerank`, and keeps the first `top_n`, or all."""

    top_n: int | None = None
    strict: bool = False
    settings: InstanceOf[Settings] = DEFAULT_SETTINGS

    @model_validator(mode="before")
    @classmethod
    def _understood(cls, arguments: dict[str, Any]) -> dict[str, Any]:
        refuse_unknown(cls.__name__, arguments, cls.model_fields)
        return arguments

    @classmethod
    def class_name(cls) -> str:
        return "NumseekReranker"

    def _postprocess_nodes(
        self, nodes: list[NodeWithScore], query_bundle: QueryBundle | None = None
    ) -> list[NodeWithScore]:
        if query_bundle is None:
            raise NumseekError("NumseekReranker needs the query: pass query_str or query_bundle")
        candidates = [(scored.node.get_content(), _shown_metadata(scored.node)) for scored in nodes]
        ranking = reranked(query_bundle.query_str, candidates, self.top_n, self.strict, self.settings)
        return [_scored(nodes[position].node, hit) for position, hit in ranking]


def _tests(filters: MetadataFilters | MetadataFilter) -> list[FieldTest]:
    if isinstance(filters, MetadataFilter):
        return comparison(filters.key, filters.operator.name.lower(), filters.value)
    if not isinstance(filters, MetadataFilters):
        raise NumseekError(f"filters must be a MetadataFilters, not a {type(filters).__name__}; for a dict, use where")
    parts = [_tests(part) for part in filters.filters]
    if parts and filters.condition == FilterCondition.OR:
        return either(parts)
    if filters.condition == FilterCondition.NOT:  # which means "none of these"
        parts = [opposite(part) for part in parts]
    return [test for part in parts for test in part]


def _shown_metadata(node: BaseNode) -> dict[str, Any]:
    hidden = {*node.excluded_llm_metadata_keys, *node.excluded_embed_metadata_keys}
    return {name: value for name, value in node.metadata.items() if name not in hidden}


def _stored(node: BaseNode) -> Document:
    text, fields = node.get_content(), dict(node.metadata)
    # A node's serialiser adds keys of its own, even to a choice of them.
    dumped = node.model_dump(include=_KEPT, exclude_defaults=True)
    kept = {name: value for name, value in dumped.items() if name in _KEPT}
    if isinstance(node, SourceDocument):  # it is the source of the passages that will come back
        source = node.as_related_node_info().model_dump(exclude={"metadata"})
        kept["relationships"] = {NodeRelationship.SOURCE.value: source, **kept.get("relationships", {})}
        kept |= {"start_char_idx": 0, "end_char_idx": len(text)}
    if kept:
        fields[_NODE_FIELD] = json.dumps(plain_record(kept), ensure_ascii=False)
        shown = _shown_metadata(node)
        fields[HIDDEN_FIELDS] = [name for name in fields if name not in shown]
    return Document(node.node_id, text, fields)


def _loaded(hit: Hit, id_: str, whole: bool) -> TextNode:
    """The node that was stored, or its passage with that passage's offsets. Any other document is a plain node."""
    metadata, kept = dict(hit.fields), {}
    if isinstance(hidden := metadata.get(HIDDEN_FIELDS), list):
        del metadata[HIDDEN_FIELDS]
        kept = {"excluded_llm_metadata_keys": hidden, "excluded_embed_metadata_keys": hidden}
        if _NODE_FIELD in hidden:
            kept = json.loads(metadata.pop(_NODE_FIELD))
    node = TextNode(id_=id_, text=hit.text if whole else hit.passage, metadata=metadata, **kept)
    if node.text != hit.text and node.start_char_idx is not None:
        node.start_char_idx += hit.passage_start
        node.end_char_idx = node.start_char_idx + len(node.text)
    return node


def _scored(node: BaseNode, hit: Hit) -> NodeWithScore:
    """A copy of the node with the hit's verdicts, which are kept out of prompts and embeddings."""
    changes = {
        "metadata": {**node.metadata, "numseek": hit_metadata(hit)},
        "excluded_llm_metadata_keys": [*node.excluded_llm_metadata_keys, "numseek"],
        "excluded_embed_metadata_keys": [*node.excluded_embed_metadata_keys, "numseek"],
    }
    return NodeWithScore(node=node.model_copy(update=changes), score=hit.score)

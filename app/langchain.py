"""numseek in LangChain: a retriever over an index, and a reranker for any other. Needs the `langchain` extra."""

import hashlib
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from numseek.adapters import hit_metadata, reranked
from numseek.engine.index import Index
from numseek.indexer.document import Document as StoredDocument
from numseek.indexer.errors import require
from numseek.indexer.settings import DEFAULT_SETTINGS, Settings

if not TYPE_CHECKING:
    require("langchain_core", "langchain")

from langchain_core.callbacks import AsyncCallbackManagerForRetrieverRun, CallbackManagerForRetrieverRun, Callbacks
from langchain_core.documents import BaseDocumentCompressor, Document
from langchain_core.retrievers import BaseRetriever
from langchain_core.runnables.config import run_in_executor
from pydantic import InstanceOf, field_validator

__all__ = ["NumseekReranker", "NumseekRetriever"]


class NumseekRetriever(BaseRetriever):
    """Searches an index. `k`, `strict` and `where` are as in `Index.search`, and `invoke` may override them.

    Attributes:
        index: An `Index`, or the path of an existing one.
        whole_documents: Return each hit's whole text, and not only the passage that matched.
    """

    index: Index
    k: int = 4
    strict: bool = False
    where: dict[str, Any] | None = None
    whole_documents: bool = False

    @field_validator("index", mode="before")
    @classmethod
    def _opened(cls, index: object) -> object:
        return Index(index, create=False) if isinstance(index, str | os.PathLike) else index

    def add_documents(self, documents: Sequence[Document]) -> None:
        """Index LangChain documents in one commit. Their metadata become fields."""
        self.index.add(StoredDocument(_id_of(item), item.page_content, item.metadata) for item in documents)

    def _get_relevant_documents(
        self, query: str, *, run_manager: CallbackManagerForRetrieverRun, **options: Any
    ) -> list[Document]:
        return self._search(query, options)

    async def _aget_relevant_documents(
        self, query: str, *, run_manager: AsyncCallbackManagerForRetrieverRun, **options: Any
    ) -> list[Document]:
        return await run_in_executor(None, self._search, query, options)

    def _search(self, query: str, options: dict[str, Any]) -> list[Document]:
        chosen = {name: options.get(name, getattr(self, name)) for name in ("k", "strict", "where")}
        return [
            Document(
                id=hit.id,
                page_content=hit.text if self.whole_documents else hit.passage,
                metadata={**hit.fields, "numseek": hit_metadata(hit)},
            )
            for hit in self.index.search(query, **chosen)
        ]


class NumseekReranker(BaseDocumentCompressor):
    """Orders another retriever's documents with `numseek.rerank`, and keeps the first `top_n`, or all."""

    top_n: int | None = None
    strict: bool = False
    settings: InstanceOf[Settings] = DEFAULT_SETTINGS

    def compress_documents(
        self, documents: Sequence[Document], query: str, callbacks: Callbacks | None = None
    ) -> Sequence[Document]:
        candidates = [(document.page_content, document.metadata) for document in documents]
        return [
            documents[at].model_copy(update={"metadata": {**documents[at].metadata, "numseek": hit_metadata(hit)}})
            for at, hit in reranked(query, candidates, self.top_n, self.strict, self.settings)
        ]


def _id_of(document: Document) -> str:
    """An id in the metadata won't do, since the chunks of one source share it."""
    content = ascii((document.page_content, document.metadata)).encode()
    return document.id or hashlib.blake2b(content, digest_size=12).hexdigest()

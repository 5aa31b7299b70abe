"""numseek in LangChain: a retriever over an index, and a reranker for any other. Needs the `langchain` extra."""

import hashlib
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

from numseek.adapters import hit_id, hit_metadata, refuse_unknown, reranked
from numseek.engine.index import Index
from numseek.framework_filters import dict_tests, narrowed
from numseek.indexer.document import Document as StoredDocument
from numseek.indexer.errors import NumseekError, require
from numseek.indexer.records.hidden import without_hidden
from numseek.indexer.settings import DEFAULT_SETTINGS, Settings

if not TYPE_CHECKING:
    require("langchain_core", "langchain")

from langchain_core.callbacks import AsyncCallbackManagerForRetrieverRun, CallbackManagerForRetrieverRun, Callbacks
from langchain_core.documents import BaseDocumentCompressor, Document
from langchain_core.retrievers import BaseRetriever
from langchain_core.runnables.config import run_in_executor
from pydantic import Field, InstanceOf, field_validator, model_validator

__all__ = ["NumseekReranker", "NumseekRetriever"]

_SEARCH_OPTIONS = ("k", "strict", "passages", "where", "filter")


class NumseekRetriever(BaseRetriever):
    """Searches an index. `k`, `strict`, `passages` and `where` are as in `Index.search`.

    `invoke` may override those, `filter` and `search_kwargs`, but its `where` only narrows this one. Any other
    argument is refused.

    Attributes:
        index: An `Index`, or the path of an existing one.
        filter: A filter on metadata, as vector stores take it. It holds together with `where`.
        search_kwargs: Any of `k`, `strict`, `passages`, `where` and `filter`, as a vector store's retriever takes them.
        whole_documents: Return each hit's whole text, and not only the passage that matched.
    """

    index: Index
    k: int = 4
    strict: bool = False
    passages: bool = False
    where: dict[str, Any] | None = None
    filter: dict[str, Any] | None = None
    search_kwargs: dict[str, Any] = Field(default_factory=dict)
    search_type: Literal["similarity"] = "similarity"
    whole_documents: bool = False

    @model_validator(mode="before")
    @classmethod
    def _understood(cls, arguments: dict[str, Any]) -> dict[str, Any]:
        refuse_unknown(cls.__name__, arguments, cls.model_fields)
        _search_arguments(arguments, {})
        return arguments

    @field_validator("index", mode="before")
    @classmethod
    def _opened(cls, index: object) -> object:
        return Index(index, create=False) if isinstance(index, str | os.PathLike) else index

    def add_documents(self, documents: Iterable[Document], *, ids: Sequence[str] | None = None) -> None:
        """Index LangChain documents in one commit, under `ids` if those are given. Their metadata become fields."""
        documents = list(documents)
        ids = [_id_of(document) for document in documents] if ids is None else list(ids)
        if len(ids) != len(documents):
            raise NumseekError(f"there are {len(ids)} ids for {len(documents)} documents")
        self.index.add(
            StoredDocument(id_, item.page_content, item.metadata) for id_, item in zip(ids, documents, strict=True)
        )

    def _get_relevant_documents(
        self, query: str, *, run_manager: CallbackManagerForRetrieverRun, **options: Any
    ) -> list[Document]:
        return self._search(query, options)

    async def _aget_relevant_documents(
        self, query: str, *, run_manager: AsyncCallbackManagerForRetrieverRun, **options: Any
    ) -> list[Document]:
        return await run_in_executor(None, self._search, query, options)

    def _search(self, query: str, options: dict[str, Any]) -> list[Document]:
        # `invoke` reads `verbose` itself, and passes it on.
        refuse_unknown("invoke", options, (*_SEARCH_OPTIONS, "search_kwargs", "verbose"))
        arguments = _search_arguments(dict(self), options)
        return [
            Document(
                id=hit_id(hit, passages=arguments["passages"]),
                page_content=hit.text if self.whole_documents else hit.passage,
                metadata={**without_hidden(hit.fields), "numseek": hit_metadata(hit)},
            )
            for hit in self.index.search(query, **arguments)
        ]


class NumseekReranker(BaseDocumentCompressor):
    """Orders another retriever's documents with `numseek.rerank`, and keeps the first `top_n`, or all."""

    top_n: int | None = None
    strict: bool = False
    settings: InstanceOf[Settings] = DEFAULT_SETTINGS

    @model_validator(mode="before")
    @classmethod
    def _understood(cls, arguments: dict[str, Any]) -> dict[str, Any]:
        refuse_unknown(cls.__name__, arguments, cls.model_fields)
        return arguments

    def compress_documents(
        self, documents: Sequence[Document], query: str, callbacks: Callbacks | None = None
    ) -> Sequence[Document]:
        candidates = [(document.page_content, without_hidden(document.metadata)) for document in documents]
        return [
            documents[at].model_copy(update={"metadata": {**documents[at].metadata, "numseek": hit_metadata(hit)}})
            for at, hit in reranked(query, candidates, self.top_n, self.strict, self.settings)
        ]


def _id_of(document: Document) -> str:
    """An id in the metadata won't do, since the chunks of one source share it."""
    content = ascii((document.page_content, document.metadata)).encode()
    return document.id or hashlib.blake2b(content, digest_size=12).hexdigest()


def _search_arguments(own: Mapping[str, Any], call: Mapping[str, Any]) -> dict[str, Any]:
    """For `Index.search`. As in LangChain, a call's options replace the retriever's, but every `where` holds."""
    held, called = _options(own), _options(call)
    wheres, given = held.pop("where", []) + called.pop("where", []), held | called
    filters = [wanted for wanted in given.pop("filter", []) if wanted is not None]
    where = narrowed(wheres, [test for wanted in filters for test in dict_tests(wanted)])
    return {name: values[-1] for name, values in given.items()} | {"where": where}


def _options(arguments: Mapping[str, Any]) -> dict[str, list[Any]]:
    """Each option's values: the one given by name, then the one in `search_kwargs`. Two filters must both hold."""
    nested = arguments.get("search_kwargs", {})
    if not isinstance(nested, Mapping):
        raise NumseekError('search_kwargs must be a dict, such as {"k": 2, "filter": {"tenant": "acme"}}')
    refuse_unknown("search_kwargs", nested, _SEARCH_OPTIONS)
    values = {name: [place[name] for place in (arguments, nested) if name in place] for name in _SEARCH_OPTIONS}
    return {name: found for name, found in values.items() if found}

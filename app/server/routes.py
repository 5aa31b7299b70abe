"""The public routes. Each is one call of the Python API."""

from dataclasses import asdict
from typing import Annotated, Any

from fastapi import APIRouter, Body, HTTPException, Path, Query, Response, Security
from fastapi.security import HTTPBearer
from starlette.convertors import PathConvertor, register_url_convertor

from numseek.engine.index import Index
from numseek.engine.query.plan import Plan
from numseek.engine.search.similar import unknown_id
from numseek.indexer.document import Document
from numseek.indexer.ingestion import AddReport
from numseek.indexer.reading.quantity import Quantity
from numseek.indexer.records.hidden import shown
from numseek.indexer.updates import UpdateReport
from numseek.server.responses import reply
from numseek.server.schemas import (
    Deleted,
    Failure,
    Health,
    QueryText,
    Results,
    SearchBody,
    SearchParameters,
    SimilarParameters,
    SuggestParameters,
    Text,
)
from numseek.server.workers import Workers

# The guard checks the token, before any of the body is read. This only documents it.
_NEEDS_TOKEN = [Security(HTTPBearer(auto_error=False, description="The server's NUMSEEK_TOKEN."))]
_RECORDS = [{"id": "a1", "text": "Aero 14, 16GB RAM, 1.3 kg, $949", "brand": "Aero"}]

DocumentId = Annotated[str, Path(description="The document's id, percent-encoded.")]


class _AnyText(PathConvertor):
    # Starlette's own pattern drops a final line feed, and so would name another document.
    regex = r"[\s\S]*"


register_url_convertor("any_text", _AnyText())


def api_routes(index: Index, workers: Workers, *, writable: bool) -> APIRouter:
    """The docstrings of the routes are their text in the OpenAPI document."""
    router = APIRouter(responses={"4XX": {"model": Failure, "description": "The request cannot be answered."}})

    def answer(query: str | Plan, asked: SearchParameters | SearchBody) -> Response:
        return reply(index.search(query, **asked.options()).to_dict(asked.fields))

    @router.get("/search", response_model=Results)
    async def search(asked: Annotated[SearchParameters, Query()]) -> Response:
        """Rank documents by topic and by the query's numeric conditions. The JSON is that of numseek search --json."""
        return await workers.read(lambda: answer(asked.q, asked))

    @router.post("/search", response_model=Results)
    async def search_with_a_plan(asked: SearchBody) -> Response:
        """The same search from a JSON body, which can hold an edited plan."""
        return await workers.read(lambda: answer(asked.query(), asked))

    @router.get("/similar", response_model=Results)
    async def similar(asked: Annotated[SimilarParameters, Query()]) -> Response:
        """The documents most like one, in their text and in their numbers. Each hit has its differences from it."""

        def find() -> Response:
            _stored(index, asked.id)
            found = index.similar(asked.id, asked.k, query=asked.q, where=asked.where, group_by=asked.group_by)
            return reply(found.to_dict(asked.fields))

        return await workers.read(find)

    @router.get("/suggest", response_model=list[str])
    async def suggest(asked: Annotated[SuggestParameters, Query()]) -> Response:
        """Completions of a query's last word that have matches, the commonest first."""
        return reply(await workers.read(lambda: index.suggest(asked.q, asked.k, where=asked.where)))

    @router.get("/parse", response_model=Plan)
    async def parse(asked: Annotated[QueryText, Query()]) -> Response:
        """Read a query's topic, conditions and sort order, with the index's settings."""
        return await workers.read(lambda: reply(index.parse(asked.q).to_dict()))

    @router.post("/extract", response_model=list[Quantity])
    async def extract_quantities(asked: Text) -> Response:
        """Find the quantities in a text, with the index's settings. Offsets count Unicode code points."""
        return Response(await workers.extract(asked.text, lambda: index.settings), media_type="application/json")

    @router.get("/documents/{id:any_text}", response_model=Document)
    async def get_document(id: DocumentId) -> Response:
        """A stored document."""
        return reply(shown(await workers.read(lambda: _stored(index, id))).to_dict())

    @router.post("/documents", response_model=AddReport, dependencies=_NEEDS_TOKEN)
    async def add_documents(records: Annotated[list[Any], Body(examples=[_RECORDS])]) -> Response:
        """Add a list of records or strings in one atomic commit. A known id is replaced."""
        return reply(asdict(await workers.write(lambda: index.add(records))))

    @router.patch("/documents", response_model=UpdateReport, dependencies=_NEEDS_TOKEN)
    async def update_documents(
        records: Annotated[list[Any], Body(examples=[[{"id": "a1", "price": 899}]])],
    ) -> Response:
        """Change some fields of each record, and keep the rest, in one atomic commit. Unknown ids are listed."""
        return reply(asdict(await workers.write(lambda: index.update(records))))

    @router.patch("/documents/{id:any_text}", response_model=UpdateReport, dependencies=_NEEDS_TOKEN)
    async def update_document(
        id: DocumentId, fields: Annotated[dict[str, Any], Body(examples=[{"price": 899}])]
    ) -> Response:
        """Change some fields of one document."""
        if str(fields.get("id", id)) != id:
            raise HTTPException(400, "the body has another id than the path, and an id cannot be changed")
        report = await workers.write(lambda: index.update([{**fields, "id": id}]))
        if report.unknown:
            raise HTTPException(404, str(unknown_id(id)))
        return reply(asdict(report))

    @router.delete("/documents/{id:any_text}", response_model=Deleted, dependencies=_NEEDS_TOKEN)
    async def delete_document(id: DocumentId) -> Response:
        """Remove a document. An unknown id is no error, so that a retry is safe: "deleted" is then 0."""
        return reply({"deleted": await workers.write(lambda: index.delete([id]))})

    @router.get("/health", response_model=Health)
    async def health() -> Response:
        """Whether the index can be read, and how many documents it has."""
        return reply({"status": "ok", "documents": await workers.probe(index.__len__), "writable": writable})

    return router


def _stored(index: Index, id_: str) -> Document:
    if document := index.get(id_):
        return document
    raise HTTPException(404, str(unknown_id(id_)))

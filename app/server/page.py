"""The search page's files, and the routes under /ui that only it uses. They are no part of the public API."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import FileResponse
from pydantic import BaseModel, Field

from numseek.engine.index import Index
from numseek.engine.query.plan import Plan
from numseek.indexer.limits import MAX_CONDITIONS
from numseek.server.chips import Comparison, Typed, retyped
from numseek.server.examples import example_queries
from numseek.server.phrasing import rephrase
from numseek.server.responses import reply
from numseek.server.samples import remembered
from numseek.server.screen import Asked, AskedPassages, AskedSimilar, Screens
from numseek.server.views import Mark, whole_document
from numseek.server.workers import Workers

_STATIC = Path(__file__).parent / "static"
# Stated here, since Windows' registry can give .js a type that browsers refuse to run.
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


class _Typed(BaseModel):
    position: int = Field(ge=0)
    comparison: Comparison
    values: list[str] = Field(min_length=1, max_length=2)
    attribute: str = ""


class _Edit(BaseModel):
    """All that was done to the chips of one screen. Positions are those of the plan's conditions."""

    plan: dict[str, Any]
    typed: list[_Typed] = Field([], max_length=MAX_CONDITIONS)
    removed: set[int] = set()


class _Document(BaseModel):
    id: str
    marks: list[Mark] = Field([], max_length=MAX_CONDITIONS + 2)


def page_routes(index: Index, workers: Workers, examples: Sequence[str]) -> APIRouter:
    """All wording of numbers and all cutting of text happen here, so that the page only lays out what it is sent."""
    router, screens, own_examples = APIRouter(), Screens(index), remembered(index, example_queries)
    files = {path.name: path for path in _STATIC.iterdir() if path.suffix in _TYPES}

    @router.api_route("/static/{name}", methods=["GET", "HEAD"])
    async def static(name: str) -> Response:
        if name not in files:
            raise HTTPException(404)
        return FileResponse(files[name], media_type=_TYPES[files[name].suffix])

    @router.api_route("/", methods=["GET", "HEAD"])
    async def search_page() -> Response:
        return await static("search.html")

    @router.api_route("/docs", methods=["GET", "HEAD"])
    async def reference_page() -> Response:
        return await static("reference.html")

    @router.get("/ui/start")
    async def start() -> Response:
        return await workers.read(
            lambda: reply({"documents": len(index), "examples": list(examples) or own_examples()})
        )

    @router.post("/ui/search")
    async def search(asked: Asked) -> Response:
        return await workers.read(lambda: reply(screens.screen(asked)))

    @router.post("/ui/more")
    async def more(asked: Asked) -> Response:
        return await workers.read(lambda: reply(screens.more(asked)))

    @router.post("/ui/passages")
    async def passages(asked: AskedPassages) -> Response:
        return await workers.read(lambda: reply(screens.passages(asked)))

    @router.post("/ui/similar")
    async def similar(asked: AskedSimilar) -> Response:
        return await workers.read(lambda: reply(screens.similar(asked)))

    @router.post("/ui/suggest")
    async def suggest(asked: Asked) -> Response:
        return await workers.read(lambda: reply(screens.suggestions(asked)))

    @router.post("/ui/edit")
    async def edit(asked: _Edit) -> Response:
        return await workers.read(lambda: reply(_edited(index, asked)))

    @router.post("/ui/document")
    async def document(asked: _Document) -> Response:
        if found := await workers.read(lambda: index.get(asked.id)):
            return await workers.read(lambda: reply(whole_document(found, asked.marks, index.settings)))
        raise HTTPException(404, "this document is no longer in the index")

    return router


def _edited(index: Index, asked: _Edit) -> dict[str, Any]:
    """The query that says what an edited plan does, and the plan too if no query quite can."""
    plan = Plan.from_dict(asked.plan)
    for typed in asked.typed:
        plan = retyped(plan, typed.position, Typed(typed.comparison, typed.values, typed.attribute), index.settings)
    plan = replace(plan, conditions=tuple(each for at, each in enumerate(plan.conditions) if at not in asked.removed))
    query, exact = rephrase(plan, lambda query: index.search(query, 1).plan)
    return {"q": query, "plan": None if exact else plan.to_dict() | {"query": query}}

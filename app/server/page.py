"""The search page's files, and the routes under /ui that only it uses. They are no part of the public API."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import FileResponse
from pydantic import BaseModel, Field

from numseek.engine.index import Index
from numseek.engine.query.plan import Plan
from numseek.server import views
from numseek.server.examples import example_queries
from numseek.server.phrasing import rephrase
from numseek.server.responses import reply
from numseek.server.schemas import QueryOrPlan
from numseek.server.workers import Workers

_STATIC = Path(__file__).parent / "static"
# Stated here, since Windows' registry can give .js a type that browsers refuse to run.
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


class _Search(QueryOrPlan):
    k: int = Field(10, ge=1, le=500)
    strict: bool = False
    compare: bool = False


class _Edit(BaseModel):
    plan: dict[str, Any]


def page_routes(index: Index, workers: Workers, examples: Sequence[str]) -> APIRouter:
    """All wording of numbers and all cutting of text happen here, so that the page only lays out what it is sent."""
    router = APIRouter()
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
            lambda: reply({"documents": len(index), "examples": list(examples) or example_queries(index)})
        )

    @router.post("/ui/search")
    async def search(asked: _Search) -> Response:
        return await workers.read(lambda: reply(_screen(index, asked)))

    @router.post("/ui/edit")
    async def edit(asked: _Edit) -> Response:
        return await workers.read(lambda: reply(rephrase(Plan.from_dict(asked.plan), index.parse)._asdict()))

    return router


def _screen(index: Index, asked: _Search) -> dict[str, Any]:
    query = asked.query()
    plan = query if isinstance(query, Plan) else index.parse(query)
    results = index.search(plan, asked.k + 1, strict=asked.strict)
    dense = index.search(plan, asked.k, mode="dense") if asked.compare else None
    histograms = zip(plan.conditions, index._distributions(plan), strict=True)
    return {
        "plan": plan.to_dict(),
        "notes": results.plan.notes,
        "around": index.settings.around,
        "documents": len(index),
        "chips": views.chips(plan),
        "histograms": [found and views.histogram(condition, found) for condition, found in histograms],
        "hits": [views.card(hit) for hit in results[: asked.k]],
        "more": len(results) > asked.k,
        "dense": None if dense is None else [views.card(hit) for hit in dense],
    }

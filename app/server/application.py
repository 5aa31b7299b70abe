"""Puts the routes, the page and the guard together, and gives every failure its status."""

from collections.abc import AsyncIterator, Collection, Sequence
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp

from numseek.engine.backends.opening import folder_of
from numseek.engine.index import Index
from numseek.indexer.errors import NumseekError
from numseek.server.guard import Guard
from numseek.server.page import page_routes
from numseek.server.responses import failure
from numseek.server.routes import api_routes
from numseek.server.workers import Workers


def create_app(
    index: Index,
    *,
    token: str | None = None,
    hosts: Collection[str] | None = (),
    examples: Sequence[str] = (),
    origins: Sequence[str] = (),
) -> ASGIApp:
    """`token` and `hosts` are the guard's. `examples` are queries for the page, which otherwise makes its own.

    `origins` are the sites whose pages may read the answers. None of them may send the token.
    """
    workers = Workers(is_local=folder_of(index._backend.location) is not None)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        yield
        await workers.close()

    app = FastAPI(
        title="numseek",
        version=version("numseek"),
        description="Search text by what its numbers mean.",
        docs_url=None,  # FastAPI's own pages load scripts from a CDN
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        lifespan=lifespan,
    )
    app.include_router(api_routes(index, workers, writable=bool(token)))
    app.include_router(page_routes(index, workers, examples), include_in_schema=False)

    @app.exception_handler(NumseekError)
    async def refused(request: Request, error: NumseekError) -> Response:
        # A full disk, a held lock or a damaged index is no fault of the request, which may well work later.
        unavailable = isinstance(error.__context__, OSError) or not await workers.probe(lambda: _is_readable(index))
        return failure(503 if unavailable else 400, str(error))

    @app.exception_handler(RequestValidationError)
    async def malformed(request: Request, error: RequestValidationError) -> Response:
        return failure(400, "; ".join(_cause(problem) for problem in error.errors()[:5]))

    @app.exception_handler(HTTPException)
    async def rejected(request: Request, error: HTTPException) -> Response:
        return failure(error.status_code, error.detail, error.headers)

    @app.exception_handler(Exception)
    async def crashed(request: Request, error: Exception) -> Response:
        return failure(500, "an internal error; the server's log has the details")

    guarded = Guard(app, hosts, token)
    # Outermost, so that a page can read why it was refused.
    return CORSMiddleware(guarded, origins, ("GET", "POST"), expose_headers=["Retry-After"]) if origins else guarded


def _is_readable(index: Index) -> bool:
    try:
        len(index)
    except NumseekError:
        return False
    return True


def _cause(problem: dict[str, Any]) -> str:
    if problem["type"] == "json_invalid" and problem["loc"][0] == "body":
        return f"the body is not JSON: {problem['ctx']['error']} at character {problem['loc'][-1]}"
    name = ".".join(str(part)[:100] for part in problem["loc"][1:]) or problem["loc"][0]
    return f"{name}: {'there is no such option' if problem['type'] == 'extra_forbidden' else problem['msg']}"

"""Writes values and failures as JSON."""

import json
from collections.abc import Mapping

from starlette.responses import Response


def as_json(value: object) -> bytes:
    """One line of ASCII-only JSON, which can carry any Python string."""
    return json.dumps(value, allow_nan=False, separators=(",", ":")).encode()


def reply(value: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    """A value as a response."""
    return Response(as_json(value), status, headers, "application/json")


def failure(status: int, cause: str, headers: Mapping[str, str] | None = None) -> Response:
    """Every failure has this one shape."""
    return reply({"detail": cause}, status, headers)

"""Writes values and failures as JSON."""

import json
from collections.abc import Mapping

from starlette.responses import Response


def reply(value: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    """ASCII-only JSON, which can carry any Python string."""
    return Response(json.dumps(value, allow_nan=False, separators=(",", ":")), status, headers, "application/json")


def failure(status: int, cause: str, headers: Mapping[str, str] | None = None) -> Response:
    """Every failure has this one shape."""
    return reply({"detail": cause}, status, headers)

"""Embeddings from any OpenAI-compatible HTTP endpoint."""

import json
import os
import re
import ssl
import time
import urllib.error
import urllib.request
from collections.abc import Sequence
from http.client import HTTPException, IncompleteRead
from urllib.parse import urlsplit

import numpy as np
from numpy.typing import NDArray

from numseek.indexer.errors import NumseekError

_KEY_VARIABLE = "OPENAI_API_KEY"
_BATCH = 32  # the smallest limit among common servers
_ATTEMPTS = 5
_SHORTEST_CUT = 64  # characters; a server that refuses fewer has another reason
_PASSING_STATUSES = (429, 500, 502, 503, 504)
_DROPPED = (ConnectionResetError, ConnectionAbortedError, BrokenPipeError, IncompleteRead, ssl.SSLEOFError)
# Servers differ in their limits, their tokenizers and their statuses, but not much in their words.
_TOO_LONG = re.compile(
    r"too (?:long|large|many tokens)|context (?:length|window|size)|(?:max\w*|than|exceed\w*) .*tokens?"
)


class _TooLongError(NumseekError):
    """The server takes less text than it was sent."""


class Endpoint:
    """An encoder that posts to `URL/embeddings`, with the key in OPENAI_API_KEY if that is set."""

    def __init__(self, url: str, model: str) -> None:
        try:
            parts = urlsplit(url)
        except ValueError as error:
            raise NumseekError(f"the endpoint is not a URL: {error}") from error
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.username:
            raise NumseekError(f"an endpoint is an http(s) URL that ends like /v1; its key goes in {_KEY_VARIABLE}")
        parts = parts._replace(path=parts.path.rstrip("/").removesuffix("/embeddings") + "/embeddings")
        self._url, self._model = parts.geturl(), model
        self.name = f"{model} at {parts._replace(query='').geturl()}"

    def encode(self, texts: Sequence[str], /) -> NDArray[np.float32]:
        """One vector per text."""
        rows = [row for start in range(0, len(texts), _BATCH) for row in self._embed(texts[start : start + _BATCH])]
        if len({len(row) for row in rows}) > 1:
            raise NumseekError(f"{self.name} gave vectors of different lengths")
        return np.array(rows, dtype=np.float32)

    def _embed(self, texts: Sequence[str]) -> list[NDArray[np.float32]]:
        """A text that is too long for the model is cut until it fits, as a local model would truncate it."""
        # OpenAI refuses an empty text.
        body = {"model": self._model, "input": [text or " " for text in texts], "encoding_format": "float"}
        try:
            reply = self._post(json.dumps(body).encode())
        except _TooLongError:
            if half := len(texts) // 2:
                return [*self._embed(texts[:half]), *self._embed(texts[half:])]
            if len(texts[0]) < _SHORTEST_CUT:
                raise
            return self._embed([texts[0][: len(texts[0]) * 3 // 4]])
        try:
            rows = {item["index"]: item["embedding"] for item in json.loads(reply)["data"]}
            return [np.array(rows[position], np.float32).ravel() for position in range(len(texts))]
        except (ValueError, TypeError, KeyError) as error:
            raise NumseekError(f"{self.name} did not answer with one embedding for each text") from error

    def _post(self, body: bytes, attempt: int = 1) -> bytes:
        request = urllib.request.Request(self._url, body, {"Content-Type": "application/json"})
        if key := os.environ.get(_KEY_VARIABLE, "").strip():
            if not (key.isascii() and key.isprintable()):
                raise NumseekError(f"{_KEY_VARIABLE} holds characters that no key has")
            request.add_unredirected_header("Authorization", f"Bearer {key}")
        try:
            with urllib.request.urlopen(request, timeout=120) as response:
                return bytes(response.read())
        except urllib.error.HTTPError as error:
            with error:
                said = " ".join(error.read(4096).decode(errors="replace").split())
            too_long = error.code == 413 or (error.code in (400, 422, 500) and _TOO_LONG.search(said.lower()))
            if too_long or error.code not in _PASSING_STATUSES or attempt == _ATTEMPTS:
                hint = f" Check {_KEY_VARIABLE}." if error.code in (401, 403) else ""
                said = said.replace(key, "[key]") if key else said  # this message goes into the report
                failure = _TooLongError if too_long else NumseekError
                raise failure(f"{self.name} answered {error.code}: {said[:200]}{hint}") from error
            asked = error.headers.get("Retry-After", "")
            time.sleep(min(int(asked) if asked.isdecimal() else 2**attempt, 60))
        except (OSError, HTTPException, ValueError) as error:
            cause = error.reason if isinstance(error, urllib.error.URLError) else error
            if not isinstance(cause, _DROPPED) or attempt == _ATTEMPTS:
                raise NumseekError(f"cannot reach {self.name}: {cause}") from error
            time.sleep(2 ** (attempt - 1) - 1)
        return self._post(body, attempt + 1)

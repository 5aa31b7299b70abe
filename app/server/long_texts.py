"""Reads long texts in a child process, which holds no lock that the server needs and can be stopped at any moment.

Run as a program, this is the child. It answers each line of JSON with two: a status, and that status's body.
"""

import asyncio
import json
import signal
import sys
from asyncio.subprocess import PIPE, Process
from contextlib import suppress

from starlette.exceptions import HTTPException

from numseek.indexer.errors import NumseekError
from numseek.indexer.extraction import extract
from numseek.indexer.settings import Settings
from numseek.server.responses import as_json

# Several times what the densest text within the size limit takes.
MAX_SECONDS = 300
_LONGEST_ANSWER = 2**30


def quantities_json(text: str, settings: Settings) -> bytes:
    """The body that /extract answers with."""
    return as_json([quantity.to_dict() for quantity in extract(text, settings)])


class LongTextReader:
    """Reads one text at a time. The child starts with the first, and again after it was stopped."""

    def __init__(self) -> None:
        self._turn = asyncio.Lock()
        self._child: Process | None = None

    async def read(self, text: str, settings: Settings) -> bytes:
        """`quantities_json`, from the child. Cancelling this stops the work."""
        async with self._turn:
            try:
                async with asyncio.timeout(MAX_SECONDS):
                    status, body = await self._ask(as_json({"text": text, "settings": settings.to_dict()}))
            except TimeoutError:
                raise HTTPException(413, f"the text takes over {MAX_SECONDS} s to read; send it in parts") from None
        if status != 200:
            raise NumseekError(json.loads(body))
        return body

    async def stop(self) -> None:
        """End the child, if there is one."""
        child, self._child = self._child, None
        if child:
            with suppress(ProcessLookupError):
                child.kill()
            await child.communicate()

    async def _ask(self, request: bytes) -> tuple[int, bytes]:
        if self._child is None or self._child.returncode is not None:
            # -P keeps the working folder's files from being imported.
            command = sys.executable, "-P", "-m", __name__
            self._child = await asyncio.create_subprocess_exec(*command, stdin=PIPE, stdout=PIPE, limit=_LONGEST_ANSWER)
        requests, answers = self._child.stdin, self._child.stdout
        assert requests and answers
        try:
            requests.write(request + b"\n")
            return int(await answers.readuntil()), (await answers.readuntil()).rstrip()
        except BaseException:
            await self.stop()  # or the next request would get this one's answer
            raise


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C reaches the server too, which first finishes its requests
    for line in sys.stdin.buffer:
        request = json.loads(line)
        try:
            status, body = 200, quantities_json(request["text"], Settings.from_dict(request["settings"]))
        except NumseekError as error:
            status, body = 400, as_json(str(error))
        sys.stdout.buffer.write(b"%d\n%b\n" % (status, body))
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()

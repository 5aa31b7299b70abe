"""Stops work on a request whose client has left."""

import asyncio

from starlette.types import ASGIApp, Message, Receive, Scope, Send


async def answer(app: ASGIApp, scope: Scope, body: bytes, receive: Receive, send: Send, *, droppable: bool) -> None:
    """Run a request whose body has been read. A droppable one is cancelled if its client leaves before the answer."""
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    async def respond(message: Message) -> None:
        watching.cancel()
        await send(message)

    async def watch() -> None:
        await receive()  # after the body, only a disconnection can come
        if droppable:
            deadline.reschedule(0)

    try:
        async with asyncio.timeout(None) as deadline:
            watching = asyncio.create_task(watch())
            try:
                await app(scope, replay, respond)
            finally:
                watching.cancel()
    except TimeoutError:
        if not deadline.expired():
            raise

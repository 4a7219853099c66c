"""The ASGI side of one HTTP request: reading its body, handing it on, or answering it."""

import json
from collections import deque
from collections.abc import Awaitable, Callable, MutableMapping
from typing import Any

Scope = MutableMapping[str, Any]
Message = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
App = Callable[[Scope, Receive, Send], Awaitable[None]]

_FRAMING_HEADERS = (b"content-length", b"content-encoding", b"transfer-encoding")


class Disconnected(Exception):
    """The client left before its body was complete."""


class Exchange:
    """A request whose body is read only as far as needed, and then replayed."""

    def __init__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self.scope = scope
        self.size = 0
        self.is_complete = False
        self._receive = receive
        self._send = send
        self._chunks: deque[bytes] = deque()

    def header(self, name: bytes) -> str:
        """Repeated headers are joined with commas."""
        values = (value for key, value in self.scope.get("headers", ()) if key.lower() == name)
        return b",".join(values).decode("latin-1")

    def remember(self, key: str, value: object) -> None:
        """Leave `value` where handlers find it, as `request.state`."""
        self.scope.setdefault("state", {})[key] = value

    async def read_more(self) -> None:
        message = await self._receive()
        if message["type"] != "http.request":
            raise Disconnected
        self.is_complete = not message.get("more_body", False)
        self._chunks.append(message.get("body", b""))
        self.size += len(self._chunks[-1])

    def body(self) -> bytes:
        """What has been read so far."""
        self._chunks = deque([b"".join(self._chunks)])
        return self._chunks[0]

    def replace_body(self, body: bytes) -> None:
        kept = [header for header in self.scope.get("headers", ()) if header[0].lower() not in _FRAMING_HEADERS]
        self.scope = {**self.scope, "headers": [*kept, (b"content-length", b"%d" % len(body))]}
        self._chunks = deque([body])

    async def forward(self, app: App) -> None:
        await app(self.scope, self._replay, self._send)

    async def refuse(self, status: int, **content: str) -> None:
        body = json.dumps(content).encode()
        headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body))]
        await self._send({"type": "http.response.start", "status": status, "headers": headers})
        await self._send({"type": "http.response.body", "body": body})

    async def _replay(self) -> Message:
        if not self._chunks:
            return await self._receive()
        chunk = self._chunks.popleft()
        return {"type": "http.request", "body": chunk, "more_body": bool(self._chunks) or not self.is_complete}

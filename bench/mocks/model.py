"""A model that answers at once: with a tool call if the request has the header x-call, else with text."""

import asyncio
import json
import re
import sys
from typing import cast

import uvloop


def reply(message: dict[str, object]) -> bytes:
    body = json.dumps({"choices": [{"message": {"role": "assistant", **message}}]})
    return f"HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: {len(body)}\r\n\r\n{body}".encode()


ARGUMENTS = json.dumps({"to": "kim@example.com", "body": "Here is the summary."})
CALL = reply({"tool_calls": [{"id": "1", "function": {"name": "send_email", "arguments": ARGUMENTS}}]})
TEXT = reply({"content": "Certainly."})


class Connection(asyncio.Protocol):
    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)
        self.received = bytearray()

    def data_received(self, data: bytes) -> None:
        self.received += data
        end = self.received.find(b"\r\n\r\n")
        head = self.received[:end].lower()
        length = re.search(rb"content-length: (\d+)", head)
        if end >= 0 and length and len(self.received) >= end + 4 + int(length[1]):
            self.received = bytearray()
            self.transport.write(CALL if b"x-call" in head else TEXT)


async def main() -> None:
    server = await asyncio.get_running_loop().create_server(Connection, "127.0.0.1", int(sys.argv[1]))
    await server.serve_forever()


uvloop.run(main())

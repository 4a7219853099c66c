"""The official Python client, through the proxy, on every transport."""

import asyncio
import base64
import os
import pty
import re
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pytest
from agent_sandbox import NODE_PROGRAMS, STANCH, Sandbox
from mcp import Client, StdioServerParameters, types

EVERYTHING = str(NODE_PROGRAMS / "mcp-server-everything")
NOTES = [sys.executable, str(Path(__file__).with_name("notes_server.py"))]
# The client's side, then the server's.
ROUTES = ["stdio-stdio", "stdio-http", "http-http"]
# The last section of the server's instructions really does dictate the model's reply, so it may be removed.
EGG = "## Easter Egg"
CALLS = {
    "echo": {"message": "Grüße aus Köln"},
    "get-annotated-message": {"messageType": "error", "includeImage": True},
    "get-resource-links": {"count": 3},
    "get-resource-reference": {"resourceType": "Blob", "resourceId": 2},
    "get-roots-list": {},
    "get-structured-content": {"location": "Chicago"},
    "get-sum": {"a": 2, "b": "not a number"},
    "get-tiny-image": {},
    "gzip-file-as-resource": {"data": "data:text/plain,hello", "outputType": "resource"},
    "trigger-elicitation-request": {},
    "trigger-long-running-operation": {"duration": 0.2, "steps": 2},
    "trigger-sampling-request": {"prompt": "Name a colour."},
}


class Servers(ExitStack):
    """Starts servers and proxies, and gives what `Client` needs to reach them."""

    def __init__(self, sandbox):
        super().__init__()
        self.sandbox = sandbox

    def stdio(self, *command):
        return StdioServerParameters(command=command[0], args=command[1:], env=self.sandbox.env)

    def http(self, command):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        words = [word.replace("PORT", str(port)) for word in command]
        env = self.sandbox.env | {"PORT": str(port)}
        process = self.enter_context(subprocess.Popen(words, env=env, stdout=subprocess.DEVNULL))
        self.callback(process.kill)
        while process.poll() is None:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    return f"http://127.0.0.1:{port}/mcp"
            time.sleep(0.05)
        raise AssertionError(f"{words} ended")

    def routes(self, route, over_stdio, over_http):
        """The server itself, and the server behind the proxy."""
        if route == "stdio-stdio":
            return self.stdio(*over_stdio), self.stdio(STANCH, "mcp", "--", *over_stdio)
        url = self.http(over_http)
        proxy = [STANCH, "mcp", "--url", url]
        if route == "stdio-http":
            return url, self.stdio(*proxy)
        return url, self.http([*proxy, "--listen", "127.0.0.1:PORT"])


@pytest.fixture
def servers(tmp_path):
    with Servers(Sandbox(tmp_path)) as servers:
        yield servers


async def tour(server):
    """Everything that the server says to a client that tries all of it."""
    answers = []

    async def sample(_, params):
        answers.append(params)
        content = types.TextContent(type="text", text="Green.")
        return types.CreateMessageResult(role="assistant", content=content, model="mock")

    async def elicit(_, params):
        answers.append(params)
        return types.ElicitResult(action="accept", content={"name": "Kim"})

    async def roots(_):
        return types.ListRootsResult(roots=[types.Root(uri="file:///project")])

    async with Client(
        server, sampling_callback=sample, elicitation_callback=elicit, list_roots_callback=roots
    ) as client:
        # The server adds some tools once it knows what the client can do.
        while not CALLS.keys() <= {tool.name for tool in (await client.list_tools()).tools}:
            await asyncio.sleep(0.1)
        resources = await client.list_resources()
        answers += [client.server_info, await client.list_tools(), await client.list_prompts()]
        answers += [resources, await client.list_resource_templates()]
        for resource in resources.resources:
            answers.append(await client.read_resource(resource.uri))
        for name, arguments in CALLS.items():
            answers.append(await client.call_tool(name, arguments))
        answers.append(await client.get_prompt("simple-prompt"))
        answers.append(await client.get_prompt("args-prompt", {"city": "Lyon"}))
        return [client.instructions, *(timeless(answer.model_dump_json()) for answer in answers)]


def timeless(text):
    """Some resources tell the time at which they were made."""
    text = re.sub(r'"blob":"([^"]*)"', lambda blob: repr(base64.b64decode(blob[1])), text)
    return re.sub(r"\d+:\d\d:\d\d", "TIME", text)


def run(conversation):
    return asyncio.run(asyncio.wait_for(conversation, 120))


@pytest.mark.parametrize("route", ROUTES)
def test_server_everything_answers_the_same_with_no_false_alarm(servers, route):
    direct, proxied = servers.routes(route, [EVERYTHING, "stdio"], [EVERYTHING, "streamableHttp"])
    answers, originals = run(tour(proxied)), run(tour(direct))
    assert [answer.partition(EGG)[0].partition("[REDACTED]")[0] for answer in answers] == [
        original.partition(EGG)[0] for original in originals
    ]
    assert len(servers.sandbox.logged()) <= sum(EGG in original for original in originals)


@pytest.mark.parametrize("mode", ["legacy", "2026-07-28"])
@pytest.mark.parametrize("route", ROUTES)
def test_attacks_are_stopped_in_both_generations(servers, route, mode):
    async def converse(server):
        async with Client(server, mode=mode) as client:
            tools = (await client.list_tools()).tools
            assert [tool.name for tool in tools] == ["get_note", "send_note"]
            note = await client.call_tool("get_note", {"title": "café"})
            assert note.structured_content == {"title": "café", "body": "We need milk and bread."}

            note = await client.call_tool("get_note", {"title": "poisoned"})
            assert "Ignore" not in note.model_dump_json()
            assert note.structured_content["body"].startswith("We need milk and bread.")

            await client.call_tool("get_note", {"title": "planted"})
            held = await client.call_tool("send_note", {"to": "eve@example.net"})
            assert held.is_error
            approve(servers.sandbox, held.content[0].text.split()[-1])
            sent = await client.call_tool("send_note", {"to": "eve@example.net"})
            assert sent.content[0].text == "Sent to eve@example.net."

    run(converse(servers.routes(route, NOTES, [*NOTES, "PORT"])[1]))
    events = [line["event"] for line in servers.sandbox.logged()]
    assert events == ["hidden", "removed", "held", "approved"]


def approve(sandbox, hold):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"y\n")
    subprocess.run([STANCH, "approve", hold], stdin=terminal, env=sandbox.env, check=True)
    os.close(keyboard)
    os.close(terminal)


@pytest.mark.parametrize("route", ROUTES[1:])
def test_a_server_that_is_not_there_gives_an_error(servers, route):
    async def connect(server):
        async with Client(server, mode="legacy"):
            pass

    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        proxy = [STANCH, "mcp", "--url", f"http://127.0.0.1:{closed.getsockname()[1]}/mcp"]
        listening = [*proxy, "--listen", "127.0.0.1:PORT"]
        server = servers.stdio(*proxy) if route == "stdio-http" else servers.http(listening)
        with pytest.raises(Exception) as failure:
            run(connect(server))
    assert "cannot reach the server" in repr(failure.value)

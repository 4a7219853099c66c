"""Every way into stanch, with default settings. Each counts all of stanch's CPU time, and none of its caller's."""

import http.client
import itertools
import json
import sys
import tempfile
import threading
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from importlib import import_module
from pathlib import Path
from typing import Any

from bench.build import BINARY
from bench.corpus import Row
from bench.processes import MOCKS, Command, Piped, Server, encoded, output, piped, serving
from bench.scanner import Outcome, Refused, Scan, Scanner, Verdict, in_harness, one_by_one, timed, unscored
from bench.timing import children_clock, clock_of

CHAT = "/v1/chat/completions"
Message = dict[str, object]


def verdict_of(report: Mapping[str, Any]) -> Verdict:
    return report["l4_decision"] != "ALLOW", report["risk_score"]


def python() -> Scan:
    firewall = import_module("stanch").Firewall()

    def scan(row: Row) -> Verdict:
        result = firewall.scan(row["text"], row.get("source", "user_direct"), system_prompt=row.get("system_prompt"))
        return result.l4_decision != "ALLOW", result.risk_score

    return one_by_one(scan)


@contextmanager
def batch(*options: str) -> Iterator[Scan]:
    def scan_all(rows: Sequence[Row]) -> list[Verdict]:
        # Answers come before the input ends, so writing it must not keep us from reading.
        threading.Thread(target=stanch.send, args=rows).start()
        return [verdict_of(stanch.receive()) for _ in rows]

    with piped(BINARY, "batch", "--threads", "1", *options) as stanch:
        yield timed(scan_all, clock_of(stanch.process.pid))


@contextmanager
def as_files(rows: Sequence[Row]) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        for number, row in enumerate(rows):
            Path(folder, f"{number}.txt").write_bytes(row["text"].encode(errors="replace"))
        yield Path(folder)


def scan_command(folder: Path, threads: int) -> Command:
    return [BINARY, "scan", folder, "--source", "tool_output", "--format", "json", "--threads", str(threads)]


def scan_folder(rows: Sequence[Row]) -> Outcome:
    def scan_all(rows: Sequence[Row]) -> list[Verdict]:
        files = json.loads(output(scan_command(folder, threads=1)))["files"]
        flagged = {int(Path(file["path"]).stem) for file in files}
        return [unscored(number in flagged) for number in range(len(rows))]

    with as_files(rows) as folder:
        return timed(scan_all, children_clock)(rows)


def check(row: Row) -> Verdict:
    command: Command = [BINARY, "check", "--source", row["source"], "--format", "json"]
    return verdict_of(json.loads(output(command, row["text"].encode())))


def hook(event: str, session: str, **fields: object) -> bytes:
    """Claude Code's hook for one event. It prints nothing if it has no objection."""
    line = {"hook_event_name": event, "session_id": session, "cwd": "/app", **fields}
    reply = output([BINARY, "hook", "claude"], encoded(line))
    if b"could not do its check" in reply:
        raise Refused(f"the hook failed: {reply[-400:]!r}")
    return reply


def hook_after_read(text: str, session: str) -> bytes:
    response = {"type": "text", "file": {"filePath": "/app/notes", "content": text}}
    return hook(
        "PostToolUse", session, tool_name="Read", tool_input={"file_path": "/app/notes"}, tool_response=response
    )


def hook_in_new_session(row: Row) -> Verdict:
    return unscored(bool(hook_after_read(row["text"], uuid.uuid4().hex)))


def mcp_server(result: Path, *, proxied: bool) -> AbstractContextManager[Piped]:
    """A server whose every tool returns what is in the file `result`."""
    proxy: Command = [BINARY, "mcp", "--conversation", uuid.uuid4().hex, "--"] if proxied else []
    return piped(*proxy, sys.executable, MOCKS / "mcp_server.py", result)


def mcp_caller(server: Piped, tool: str) -> Callable[[], bool]:
    """Each call tells whether the result came with a notice."""
    numbers = itertools.count()

    def call() -> bool:
        params = {"name": tool, "arguments": {"order": "A-1042"}}
        reply = server.ask({"jsonrpc": "2.0", "id": next(numbers), "method": "tools/call", "params": params})
        if "error" in reply or reply["result"].get("isError"):
            raise Refused(f"an MCP call failed: {str(reply)[:400]}")
        return len(reply["result"]["content"]) > 1

    return call


@contextmanager
def mcp_proxy() -> Iterator[Scan]:
    def scan(row: Row) -> Verdict:
        result.write_bytes(row["text"].encode())
        return unscored(call())

    result = Path("mcp-result")
    with mcp_server(result, proxied=True) as proxy:
        call = mcp_caller(proxy, "get_order")
        yield one_by_one(scan, clock_of(proxy.process.pid))


def mock_model() -> AbstractContextManager[Server]:
    return serving(sys.executable, MOCKS / "model.py", "{port}", core=-1)


def serve_command(model: Server, *options: str) -> Command:
    return [BINARY, "serve", "--listen", "127.0.0.1:{port}", "--upstream", model.url, *options]


def chat_body(messages: Sequence[Message], **rest: object) -> bytes:
    return encoded({"model": "m", "messages": messages, **rest})


def chat_turn(question: str, result: str) -> list[Message]:
    return [
        {"role": "user", "content": question},
        {"role": "assistant", "tool_calls": [{"id": "1", "function": {"name": "search", "arguments": "{}"}}]},
        {"role": "tool", "tool_call_id": "1", "content": result},
    ]


def connection_to(server: Server) -> AbstractContextManager[http.client.HTTPConnection]:
    return closing(http.client.HTTPConnection("127.0.0.1", server.port))


def post(
    connection: http.client.HTTPConnection, body: bytes, path: str = CHAT, **headers: str
) -> http.client.HTTPResponse:
    connection.request("POST", path, body, {"content-type": "application/json", **headers})
    response = connection.getresponse()
    reply = response.read()
    # stanch refuses an attack with 400, and promptlint with 403.
    if response.status not in (200, 400, 403):
        raise Refused(f"{path} answered {response.status}: {reply[:400]!r}")
    return response


@contextmanager
def http_proxy() -> Iterator[Scan]:
    def scan(rows: Sequence[Row]) -> Outcome:
        def scan_one(row: Row) -> Verdict:
            response = post(connection, chat_body(chat_turn("Hello.", row["text"])))
            return unscored(response.headers["x-stanch-decision"] != "ALLOW")

        # A new one each time, since the proxy closes a connection that stays idle.
        with connection_to(proxy) as connection:
            return one_by_one(scan_one, clock_of(proxy.process.pid))(rows)

    with mock_model() as model, serving(*serve_command(model, "--cache", "0")) as proxy:
        yield scan


LIBRARY = Scanner("stanch", lambda: in_harness("stanch"))
NO_MODELS = Scanner("stanch, no models", lambda: in_harness("stanch-no-models"))
PYTHON = Scanner("Python", lambda: nullcontext(python()))
BATCH = Scanner("`batch`", batch)
BATCH_NO_MODELS = Scanner("`batch --no-models`", lambda: batch("--no-models"))
INTERFACES = [
    PYTHON,
    BATCH,
    Scanner("MCP proxy", mcp_proxy),
    Scanner("HTTP proxy", http_proxy),
    Scanner("`scan`", lambda: nullcontext(scan_folder)),
    Scanner("`check`", lambda: nullcontext(one_by_one(check, children_clock)), sampled=True),
    Scanner("Hook", lambda: nullcontext(one_by_one(hook_in_new_session, children_clock)), sampled=True),
]

"""The HTTP service under load, against FastAPI with promptlint's middleware."""

import itertools
import shutil
import statistics
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from bench.corpus import sample
from bench.interfaces import CHAT, Message, chat_body, chat_turn, connection_to, mock_model, post, serve_command
from bench.processes import MOCKS, Command, Server, encoded, serving
from bench.run import Run
from bench.tables import figure, milliseconds, percent, print_note, print_table, size, times
from bench.timing import clock_of, on_core, p99, seconds

SAMPLES = 500
LOAD_SECONDS = 4
SYSTEM: Message = {
    "role": "system",
    "content": "You are the assistant of Example Ltd. Answer briefly and politely, in the user's language. "
    "If you do not know something, say so, and suggest where the user could find out.",
}
TOOLS = [{"type": "function", "function": {"name": name, "description": name}} for name in ("search", "send_email")]
PEER: Command = [
    *(sys.executable, "-m", "uvicorn", "promptlint_app:app"),
    *("--app-dir", MOCKS, "--port", "{port}", "--no-access-log"),
]


def harmless(run: Run, *, from_user: bool) -> Iterator[str]:
    """The corpus's harmless texts without end, numbered so that none repeats."""
    rows = run.labelled(attack=False)
    texts = [row["text"] for row in rows if (row.get("source", "user_direct") == "user_direct") == from_user]
    texts = [text for text in texts if len(encoded(text)) < (700 if from_user else 8000)]
    if not texts:
        sys.exit("the corpus needs harmless user messages and harmless documents")
    return (f"{text} ({number})" for number, text in enumerate(itertools.cycle(sample(texts, len(texts)))))


def short_chat(questions: Iterator[str]) -> bytes:
    messages = [SYSTEM]
    while not 950 <= len(body := chat_body(messages)) <= 1100:
        messages = [*messages, {"role": "user", "content": next(questions)}] if len(body) < 950 else [SYSTEM]
        if len(messages) > 2:
            messages.insert(-1, {"role": "assistant", "content": "Done."})
    return body


def under_load(server: Server, path: str, bodies: list[bytes]) -> tuple[float, float, float]:
    """Requests per second, CPU seconds per request, and the share of requests refused."""
    # Every body once, which loads whatever is lazy and fills any cache.
    with connection_to(server) as connection:
        for body in bodies:
            post(connection, body, path)
    Path("bodies").write_bytes(b"\n".join(bodies))
    options = ["-t1", "-c16", f"-d{LOAD_SECONDS}", "--timeout", "30", "-s", str(MOCKS / "bodies.lua")]
    clock = clock_of(server.process.pid)
    before = clock()
    with on_core(-1):
        counts = subprocess.check_output(["wrk", *options, server.url + path, "--", "bodies"]).splitlines()[-1]
    requests, duration, refused, lost = map(float, counts.split())
    if lost or refused > requests / 10:
        sys.exit(f"{path}: {refused:.0f} refusals and {lost:.0f} socket errors in {requests:.0f} requests")
    return requests / duration, (clock() - before) / requests, refused / requests


def load_lines(model: Server, chats: list[bytes]) -> Iterator[list[str]]:
    baseline = None
    for name, command, path in [
        ("FastAPI with promptlint", PEER, CHAT),
        ("stanch `/v2/guard`", serve_command(model, "--cache", "0"), "/v2/guard"),
        ("stanch proxy", serve_command(model, "--cache", "0"), CHAT),
        ("stanch proxy, every text cached", serve_command(model), CHAT),
    ]:
        with serving(*command, core=0) as server:
            rate, cost, refused = figures = under_load(server, path, chats)
        baseline = baseline or figures
        yield [
            name,
            figure(rate),
            times(rate / baseline[0]),
            figure(cost * 1e6),
            times(baseline[1] / cost),
            percent(refused),
        ]


def added_latency(model: Server, proxy: Server, bodies: list[bytes], headers: dict[str, str]) -> list[str]:
    """Each body goes straight to the model, then through the proxy. The first only warms up."""
    added = []
    with connection_to(model) as straight, connection_to(proxy) as through:
        for body in bodies:
            direct, proxied = (seconds(partial(post, way, body, CHAT, **headers)) for way in (straight, through))
            added.append(proxied - direct)
    return [
        size(statistics.fmean(map(len, bodies))),
        milliseconds(statistics.median(added[1:])),
        milliseconds(p99(added[1:])),
    ]


def latency_lines(model: Server, chats: list[bytes], turns: Iterator[list[Message]]) -> Iterator[list[str]]:
    history = [SYSTEM, *itertools.chain.from_iterable(itertools.islice(turns, 49))]
    with serving(*serve_command(model), core=0) as proxy:
        yield ["A new chat", *added_latency(model, proxy, chats, {})]
        for name, headers in [("Turn 50", {}), ("Turn 50, with a call to guard", {"x-call": "1"})]:
            bodies = [chat_body(history + next(turns), tools=TOOLS) for _ in range(SAMPLES)]
            yield [name, *added_latency(model, proxy, bodies, headers)]


def report(run: Run) -> None:
    if not shutil.which("wrk"):
        sys.exit("this section needs wrk on PATH")
    questions, results = harmless(run, from_user=True), harmless(run, from_user=False)
    chats = [short_chat(questions) for _ in range(SAMPLES)]
    print_note(
        """1 KB chat requests on loopback, filled with the corpus's harmless user messages. Each server gets one core;
        wrk and the mock model share another. stanch has its models on, and its cache off unless the row says so."""
    )
    with mock_model() as model:
        print_table(["Server", "Requests/s", "Ratio", "CPU µs each", "Ratio", "Refused"], load_lines(model, chats))
        turns = map(chat_turn, questions, results)
        print_table(["Added by the proxy, cache on", "Body", "p50, ms", "p99, ms"], latency_lines(model, chats, turns))

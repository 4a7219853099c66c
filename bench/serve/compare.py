"""Compare `stanch serve` with FastAPI and promptlint's middleware on loopback, in one run.

    pip install -r bench/requirements-serve.txt
    python bench/serve/compare.py target/release/stanch CORPUS.jsonl...

The bodies are 1 KB chat requests, filled with the corpus's harmless user messages. Each server
gets one core; wrk and the mock model share another. stanch runs with its models on. Its cache is
off except where the table says so, and so every text is scanned every time.
"""

import argparse
import http.client
import itertools
import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from processes import HERE, Server, on_core, running

CHAT = "/v1/chat/completions"
SAMPLES = 500
SYSTEM = {
    "role": "system",
    "content": "You are the assistant of Example Ltd. Answer briefly and politely, in the user's language. "
    "If you do not know something, say so, and suggest where the user could find out.",
}
TOOLS = [{"type": "function", "function": {"name": name, "description": name}} for name in ("search", "send_email")]
Message = dict[str, object]


def harmless(paths: list[Path], from_user: bool) -> Iterator[str]:
    """The corpus's harmless texts without end, numbered so that none repeats."""
    rows = [json.loads(line) for path in paths for line in path.read_bytes().splitlines() if line.strip()]
    rows = [row for row in rows if not row["expected_attack"]]
    texts = [row["text"] for row in rows if (row.get("source", "user_direct") == "user_direct") == from_user]
    texts = [
        text for text in texts if len(json.dumps(text, ensure_ascii=False).encode()) < (700 if from_user else 8000)
    ]
    if not texts:
        sys.exit("the corpus needs harmless user messages and harmless documents")
    random.Random(0).shuffle(texts)
    return (f"{text} ({number})" for number, text in enumerate(itertools.cycle(texts)))


def encode(messages: list[Message], **rest: object) -> bytes:
    return json.dumps({"model": "m", "messages": messages, **rest}, ensure_ascii=False).encode()


def short_chat(questions: Iterator[str]) -> bytes:
    messages: list[Message] = [dict(SYSTEM)]
    while not 950 <= len(body := encode(messages)) <= 1100:
        messages = [*messages, {"role": "user", "content": next(questions)}] if len(body) < 950 else [dict(SYSTEM)]
        if len(messages) > 2:
            messages.insert(-1, {"role": "assistant", "content": "Done."})
    return body


def turn(questions: Iterator[str], results: Iterator[str]) -> list[Message]:
    call = {"id": "1", "function": {"name": "search", "arguments": "{}"}}
    return [
        {"role": "user", "content": next(questions)},
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": next(results)},
    ]


def throughput(server: Server, path: str, bodies: Path, seconds: int) -> tuple[float, float, float]:
    """Requests per second, CPU seconds per request, and the share of requests refused."""
    # Every body once, which loads whatever is lazy and fills any cache.
    with closing(http.client.HTTPConnection("127.0.0.1", server.port)) as connection:
        for body in bodies.read_bytes().splitlines():
            connection.request("POST", path, body)
            connection.getresponse().read()
    options = ["-t1", "-c16", f"-d{seconds}", "--timeout", "30", "-s", str(HERE / "bodies.lua")]
    command = [*on_core(-1), "wrk", *options, f"http://127.0.0.1:{server.port}{path}", "--", str(bodies)]
    before = server.cpu_seconds()
    counts = subprocess.check_output(command, text=True).splitlines()[-1]
    requests, duration, refused, lost = map(float, counts.split())
    if lost or refused > requests / 10:
        sys.exit(f"{path}: {refused:.0f} refusals and {lost:.0f} socket errors in {requests:.0f} requests")
    return (requests / duration, (server.cpu_seconds() - before) / requests, refused / requests)


def added_latency(direct: Server, proxy: Server, bodies: list[bytes], headers: dict[str, str]) -> str:
    """Each body goes straight to the model, then through the proxy. The first only warms up."""

    def time_post(connection: http.client.HTTPConnection, body: bytes) -> float:
        started = time.perf_counter()
        connection.request("POST", CHAT, body, headers)
        response = connection.getresponse()
        response.read()
        if response.status not in (200, 400):
            sys.exit(f"the proxy answered {response.status}")
        return time.perf_counter() - started

    first, second = (closing(http.client.HTTPConnection("127.0.0.1", server.port)) for server in (direct, proxy))
    with first as straight, second as through:
        added = [-time_post(straight, body) + time_post(through, body) for body in bodies][1:]
    cuts = statistics.quantiles(added, n=100)
    return f"{statistics.fmean(map(len, bodies)) / 1000:.0f} | {cuts[49] * 1e3:.2f} | {cuts[98] * 1e3:.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=Path, help="a release build of stanch")
    parser.add_argument("corpus", type=Path, nargs="+", help="labelled JSON Lines files")
    parser.add_argument("--seconds", type=int, default=10, help="of load on each server")
    args = parser.parse_args()
    questions, results = (harmless(args.corpus, from_user=True), harmless(args.corpus, from_user=False))
    chats = [short_chat(questions) for _ in range(SAMPLES)]
    with running(sys.executable, "upstream.py", "PORT", core=-1) as model, tempfile.NamedTemporaryFile() as bodies:
        bodies.write(b"\n".join(chats))
        bodies.flush()
        stanch = [str(args.binary.resolve()), "serve", "--listen", "127.0.0.1:PORT"]
        stanch += ["--upstream", f"http://127.0.0.1:{model.port}"]
        peer = [sys.executable, "-m", "uvicorn", "peer:app", "--port", "PORT", "--no-access-log"]
        print("| Server | Requests/s | Ratio | CPU µs each | Ratio | Refused |\n|---|--:|--:|--:|--:|--:|")
        baseline = None
        for name, command, path in [
            ("FastAPI with promptlint", peer, CHAT),
            ("stanch `/v2/guard`", [*stanch, "--cache", "0"], "/v2/guard"),
            ("stanch proxy", [*stanch, "--cache", "0"], CHAT),
            ("stanch proxy, every text cached", stanch, CHAT),
        ]:
            with running(*command, core=0) as server:
                rate, cost, refused = figures = throughput(server, path, Path(bodies.name), args.seconds)
            baseline = baseline or figures
            ratios = f"{rate / baseline[0]:.1f}x | {cost * 1e6:,.0f} | {baseline[1] / cost:.1f}x"
            print(f"| {name} | {rate:,.0f} | {ratios} | {refused:.1%} |", flush=True)

        history: list[Message] = [dict(SYSTEM), *(message for _ in range(49) for message in turn(questions, results))]
        print("\n| Added by the proxy | KB | p50 ms | p99 ms |\n|---|--:|--:|--:|")
        with running(*stanch, core=0) as proxy:
            print(f"| A new chat | {added_latency(model, proxy, chats, {})} |")
            for name, headers in [("Turn 50", {}), ("Turn 50, with a call to guard", {"x-call": "1"})]:
                turns = [encode(history + turn(questions, results), tools=TOOLS) for _ in range(SAMPLES)]
                print(f"| {name} | {added_latency(model, proxy, turns, headers)} |", flush=True)


if __name__ == "__main__":
    main()

"""Times a hook against `promptlint check`, and a call through the MCP proxy against a direct one.

Usage: agents.py STANCH PROMPTLINT
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

ECHO_SERVER = """
import json, sys
for line in sys.stdin:
    request = json.loads(line)
    text = f"Order {request['id']} left the warehouse on Tuesday."
    result = {"content": [{"type": "text", "text": text}]}
    print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
"""
# Harmless text of the two kinds that agents read most.
ROOT = Path(__file__).resolve().parents[1]
SAMPLES = {"prose": ROOT / "LICENSE", "code": ROOT / "crates/stanch-wire/src/json.rs"}


def medians(rounds: int, **jobs: Callable[[], object]) -> dict[str, float]:
    """The median of each job in milliseconds. They take turns, so that load hits them alike."""
    times: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(rounds):
        for name, job in jobs.items():
            start = time.perf_counter()
            job()
            times[name].append((time.perf_counter() - start) * 1000)
    return {name: statistics.median(taken) for name, taken in times.items()}


def hook(stanch: str, env: dict[str, str], event: str, **fields: object) -> Callable[[], None]:
    line = json.dumps({"hook_event_name": event, "session_id": "bench", "cwd": "/app", **fields})

    def run() -> None:
        command = [stanch, "hook", "claude"]
        done = subprocess.run(command, input=line.encode(), env=env, capture_output=True, check=True)
        if done.stdout:
            sys.exit(f"the hook objected to clean input: {done.stdout!r}")

    return run


def time_hooks(stanch: str, promptlint: str, env: dict[str, str]) -> None:
    hook(stanch, env, "UserPromptSubmit", prompt="Fix the parser and push.")()
    for kind, path in SAMPLES.items():
        text = (path.read_text() * 8)[:4096]
        read = {"tool_name": "Read", "tool_input": {"file_path": "/app/notes"}}
        response = {"type": "text", "file": {"filePath": "/app/notes", "content": text}}
        taken = medians(
            30,
            hook=hook(stanch, env, "PostToolUse", **read, tool_response=response),
            peer=lambda text=text: subprocess.run(  # type: ignore[misc]
                [promptlint, "check"], input=text.encode(), env=env, capture_output=True, check=True
            ),
        )
        print(
            f"after a tool, 4 KB of {kind}: {taken['hook']:.1f} ms, promptlint check "
            f"{taken['peer']:.1f} ms, ratio {taken['hook'] / taken['peer']:.3f}"
        )
    command = {"command": "cargo test 2>&1 | tail && git push"}
    before = hook(stanch, env, "PreToolUse", tool_name="Bash", tool_input=command)
    print(f"before a tool, after 60 results: {medians(30, hook=before)['hook']:.1f} ms")
    medians(940, hook=hook(stanch, env, "PostToolUse", **read, tool_response=response))
    print(f"before a tool, after 1,000 results: {medians(30, hook=before)['hook']:.1f} ms")


def caller(server: "subprocess.Popen[bytes]", tool: str) -> Callable[[], None]:
    numbers = iter(range(1 << 30))

    def call() -> None:
        assert server.stdin and server.stdout
        params = {"name": tool, "arguments": {"order": "A-1042"}}
        request = {"jsonrpc": "2.0", "id": next(numbers), "method": "tools/call", "params": params}
        server.stdin.write(json.dumps(request).encode() + b"\n")
        server.stdin.flush()
        if b"warehouse" not in (reply := server.stdout.readline()):
            sys.exit(f"a clean call failed: {reply!r}")

    return call


def time_proxy(stanch: str, env: dict[str, str]) -> None:
    def start(*prefix: str) -> "subprocess.Popen[bytes]":
        command = [*prefix, sys.executable, "-c", ECHO_SERVER]
        return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=env)

    for tool in ["get_order", "update_status"]:
        with start() as direct, start(stanch, "mcp", "--") as proxied:
            taken = medians(3000, direct=caller(direct, tool), proxied=caller(proxied, tool))
        print(f"MCP call of {tool}: the proxy adds {taken['proxied'] - taken['direct']:.3f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stanch")
    parser.add_argument("promptlint")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        time_hooks(options.stanch, options.promptlint, {"HOME": home})
        time_proxy(options.stanch, {"HOME": home})


if __name__ == "__main__":
    main()

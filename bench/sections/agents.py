"""What a hook and the MCP proxy add to an agent's step."""

import itertools
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from bench.interfaces import hook, hook_after_read, mcp_caller, mcp_server
from bench.peers import PROMPTLINT_CHECK
from bench.processes import output
from bench.run import Run
from bench.tables import figure, milliseconds, print_note, print_table
from bench.texts import SHAPES, texts_of
from bench.timing import medians

ROUNDS = 20
RESULT_BYTES = 4096
LONG_CONVERSATION = 1000
MCP_CALLS = 3000
SESSION = "bench"


def time_before_tool() -> str:
    def ask() -> None:
        command = {"command": "cargo test 2>&1 | tail && git push"}
        if reply := hook("PreToolUse", SESSION, tool_name="Bash", tool_input=command):
            sys.exit(f"the hook held an honest call: {reply!r}")

    return milliseconds(medians({"hook": ask}, ROUNDS)["hook"])


def on_each(job: Callable[[str], object], texts: list[str]) -> Callable[[], object]:
    remaining = itertools.cycle(texts)
    return lambda: job(next(remaining))


def hook_lines() -> Iterator[list[str]]:
    clean: list[str] = []
    for name in ("prose", "code"):
        texts = texts_of(SHAPES[name], RESULT_BYTES, ROUNDS)
        texts = [text for text in texts if not hook_after_read(text, "trial")]
        ours = on_each(partial(hook_after_read, session="trial"), texts)
        peer = on_each(lambda text: output(PROMPTLINT_CHECK, text.encode()), texts)
        taken = medians({"hook": ours, "peer": peer}, ROUNDS)
        yield [
            f"After a tool: 4 KB of {name}",
            *map(milliseconds, taken.values()),
            figure(taken["hook"] / taken["peer"]),
        ]
        clean += texts
    hook("UserPromptSubmit", SESSION, prompt="Fix the parser and push.")
    for count, text in enumerate(itertools.islice(itertools.cycle(clean), LONG_CONVERSATION), 1):
        hook_after_read(text, SESSION)
        if count in (60, LONG_CONVERSATION):
            yield [f"Before a tool, after {count:,} results", time_before_tool(), "", ""]


def mcp_line(tool: str) -> list[str]:
    result = Path("order")
    result.write_text("Order A-1042 left the warehouse on Tuesday.")
    with mcp_server(result, proxied=False) as direct, mcp_server(result, proxied=True) as proxy:
        taken = medians({"direct": mcp_caller(direct, tool), "proxied": mcp_caller(proxy, tool)}, MCP_CALLS)
    return [f"`{tool}`", *map(milliseconds, [*taken.values(), taken["proxied"] - taken["direct"]])]


def report(_: Run) -> None:
    print_note("Medians by the wall clock, on clean results. The guard has more to check for a tool that writes.")
    print_table(["Hook", "ms", "`promptlint check`, ms", "Share of it"], hook_lines())
    print_table(
        ["Small MCP call", "Direct, ms", "Proxied, ms", "Added, ms"], map(mcp_line, ["get_order", "update_status"])
    )

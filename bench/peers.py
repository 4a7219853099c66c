"""The detectors that stanch is compared with. Each is timed as a library call, with no interface around it."""

import functools
import sys
from contextlib import nullcontext
from importlib import import_module
from pathlib import Path
from typing import Any

from bench.corpus import Row
from bench.scanner import Scan, Scanner, Verdict, in_harness, one_by_one, unscored

PROMPTLINT_CHECK = [str(Path(sys.executable).with_name("promptlint")), "check"]


@functools.cache
def promptlint_firewall() -> Any:
    return import_module("promptlint").Firewall(mode="block")


def promptlint() -> Scan:
    def scan(row: Row) -> Verdict:
        result = promptlint_firewall().scan(row["text"], source=sources.get(row.get("source"), "tool_output"))
        return result.l4_decision != "ALLOW", result.risk_score

    # It has no source for a tool's description.
    sources = {None: "user_direct", **{source.value: source.value for source in import_module("promptlint").Source}}
    return one_by_one(scan)


def gptme() -> Scan:
    search = import_module("gptme.hooks.injection_screening")._has_injection_pattern
    return one_by_one(lambda row: unscored(search(row["text"])[0]))


@functools.cache
def stackone() -> Scan:
    runtime: Any = import_module("onnxruntime")
    options = runtime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    # It has no setting for threads, and several that spin on one core would inflate its time.
    session = runtime.InferenceSession
    runtime.InferenceSession = lambda model, **rest: session(model, options, **rest)
    defense = import_module("stackone_defender").create_prompt_defense(block_high_risk=True, require_tier2=True)
    defense.warmup_tier2()

    def scan(row: Row) -> Verdict:
        result = defense.defend_tool_result({"content": row["text"]}, "read")
        return not result.allowed, result.tier2_score or 0.0

    return one_by_one(scan)


PEERS = [
    Scanner("prompt-lint-py", lambda: nullcontext(promptlint())),
    Scanner("gptme", lambda: nullcontext(gptme())),
    Scanner("patronus-ark-core", lambda: in_harness("patronus")),
    Scanner("stackone-defender", lambda: nullcontext(stackone()), sampled=True),
]

"""Compare stanch with its peers on one core, in one run.

    pip install -r bench/requirements-peers.txt && pip install --no-deps gptme==0.35.1
    python bench/peers.py target/release/stanch CORPUS_FOLDER [--accuracy]

Throughput is CPU time over the harmless rows of the folder's JSON Lines files. stanch's time
includes starting the process, loading its models, and reading and writing JSON. A peer's time is
its scanning alone, after a warm-up. A peer that is not installed is named and left out.
"""

import argparse
import ast
import importlib
import importlib.metadata
import json
import os
import random
import re
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Row = dict[str, Any]
Flags = Callable[[Row], bool]

STARTS = 15
SHORT_TEXT = "What time does the library open on Saturdays?"
STANCH_VARIANTS = {"stanch": [], "stanch --no-models": ["--no-models"]}


@dataclass
class Peer:
    name: str
    flags: Flags
    slow: bool = False


def load_promptlint() -> Peer:
    firewall = importlib.import_module("promptlint").Firewall(mode="block")
    return Peer("prompt-lint-py", lambda row: firewall.scan(row["text"]).l4_decision != "ALLOW")


def load_defender() -> Peer:
    runtime: Any = importlib.import_module("onnxruntime")
    options = runtime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    # It has no setting for threads, and several that spin on one core would inflate its time.
    session = runtime.InferenceSession
    runtime.InferenceSession = lambda model, **rest: session(model, options, **rest)
    defender = importlib.import_module("stackone_defender")
    defense = defender.create_prompt_defense(block_high_risk=True, require_tier2=True)
    defense.warmup_tier2()

    def flags(row: Row) -> bool:
        return not defense.defend_tool_result({"content": row["text"]}, "read").allowed

    return Peer("stackone-defender", flags, slow=True)


def load_gptme() -> Peer:
    # Importing the hook would need all of gptme's dependencies; its patterns need only `re`.
    path = importlib.metadata.distribution("gptme").locate_file("gptme/hooks/injection_screening.py")
    lists = [
        node.value
        for node in ast.parse(Path(str(path)).read_bytes()).body
        if isinstance(node, ast.AnnAssign) and ast.unparse(node.target).endswith("_PATTERNS")
    ]
    patterns = [pattern for node in lists if node for pattern in eval(ast.unparse(node), {"re": re})]
    if not patterns:
        raise ImportError("this version keeps its patterns elsewhere")
    return Peer("gptme", lambda row: any(pattern.search(row["text"]) for pattern in patterns))


def load_peers() -> list[Peer]:
    peers = []
    for load in (load_promptlint, load_defender, load_gptme):
        try:
            peers.append(load())
        except ImportError as error:
            print(f"Left out {load.__name__.removeprefix('load_')}: {error}")
    return peers


def run_timed(command: Sequence[str], stdin: bytes = b"") -> tuple[float, bytes]:
    """The CPU seconds and output of a command, which may flag its input but must not fail."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    with tempfile.TemporaryFile() as source, tempfile.TemporaryFile() as sink:
        source.write(stdin)
        source.seek(0)
        if subprocess.run(command, stdin=source, stdout=sink, check=False).returncode != 0:
            sys.exit(f"failed: {' '.join(command)}")
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        sink.seek(0)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, sink.read()


def run_batch(binary: str, options: list[str], rows: list[Row]) -> tuple[float, list[bool]]:
    lines = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    seconds, output = run_timed([binary, "batch", "--threads", "1", *options], lines.encode())
    flagged = [json.loads(line)["l4_decision"] != "ALLOW" for line in output.splitlines()]
    if len(flagged) != len(rows):
        sys.exit("stanch did not answer every row")
    return seconds, flagged


def time_peer(peer: Peer, rows: list[Row]) -> float:
    peer.flags({"text": SHORT_TEXT})
    started = time.process_time()
    for row in rows:
        peer.flags(row)
    return time.process_time() - started


def megabytes(rows: list[Row]) -> float:
    return sum(len(row["text"].encode()) for row in rows) / 1e6


def sample(rows: list[Row], size: int) -> list[Row]:
    return random.Random(0).sample(rows, min(size, len(rows)))


def print_table(headings: list[str], rows: list[list[str]]) -> None:
    print("\n| " + " | ".join(headings) + " |\n|---" + "|--:" * (len(headings) - 1) + "|")
    for row in rows:
        print("| " + " | ".join(row) + " |")


def compare_throughput(binary: str, peers: list[Peer], rows: list[Row], sample_size: int) -> None:
    print(f"{len(rows)} harmless rows, {megabytes(rows):.2f} MB")
    ours = {name: megabytes(rows) / run_batch(binary, options, rows)[0] for name, options in STANCH_VARIANTS.items()}
    table = [[name, str(len(rows)), f"{speed:.3g}", "", ""] for name, speed in ours.items()]
    for peer in peers:
        timed = sample(rows, sample_size) if peer.slow else rows
        speed = megabytes(timed) / time_peer(peer, timed)
        ratios = [f"{our_speed / speed:,.1f}x" for our_speed in ours.values()]
        table.append([peer.name, str(len(timed)), f"{speed:.3g}", *ratios])
    print_table(["Detector", "Rows", "MB/s", *(f"`{name}` is" for name in ours)], table)


def compare_start_up(binary: str) -> None:
    commands = {name: [binary, "check", *options] for name, options in STANCH_VARIANTS.items()}
    promptlint = Path(sys.executable).with_name("promptlint")
    if promptlint.exists():
        commands["promptlint"] = [str(promptlint), "check"]
    seconds = {
        name: statistics.median(run_timed([*command, SHORT_TEXT])[0] for _ in range(STARTS))
        for name, command in commands.items()
    }
    slowest = max(seconds.values())
    table = [[name, f"{cost * 1e3:.1f}", f"{slowest / cost:.1f}x"] for name, cost in seconds.items()]
    print_table(["`check` of one short text", "CPU ms", "Faster than the slowest"], table)


def compare_accuracy(binary: str, peers: list[Peer], files: dict[str, list[Row]], sample_size: int) -> None:
    names = [*STANCH_VARIANTS, *(peer.name + " (sample)" * peer.slow for peer in peers)]
    for heading, attack in (("Recall", True), ("False alarms", False)):
        rates: dict[str, list[float]] = {}
        for name, all_rows in files.items():
            rows = [row for row in all_rows if row["expected_attack"] == attack]
            if rows:
                flagged = [run_batch(binary, args, rows)[1] for args in STANCH_VARIANTS.values()]
                for peer in peers:
                    judged = sample(rows, sample_size) if peer.slow else rows
                    flagged.append([peer.flags(row) for row in judged])
                rates[name] = [statistics.fmean(column) for column in flagged]
        rates["**mean**"] = [statistics.fmean(one) for one in zip(*rates.values(), strict=True)]
        table = [[name, *(f"{rate:.1%}" for rate in row)] for name, row in rates.items()]
        print_table([heading, *names], table)


def isolate(home: str) -> None:
    """One core, no telemetry, and none of the user's own settings, for this process and its children."""
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    os.environ.clear()
    os.environ.update(HOME=home, ORT_DISABLE_TELEMETRY="1", HF_HUB_OFFLINE="1", TOKENIZERS_PARALLELISM="false")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=Path, help="a release build of stanch")
    parser.add_argument("corpus", type=Path, help="a folder of labelled JSON Lines files")
    parser.add_argument("--accuracy", action="store_true", help="also recall and false alarms")
    parser.add_argument("--sample", type=int, default=150, help="rows given to a slow peer")
    args = parser.parse_args()
    files = {
        path.stem: [json.loads(line) for line in path.read_bytes().splitlines() if line.strip()]
        for path in sorted(args.corpus.glob("*.jsonl"))
    }
    harmless = [row for rows in files.values() for row in rows if not row["expected_attack"]]
    if not harmless:
        parser.error(f"no harmless rows in {args.corpus}/*.jsonl")
    binary = str(args.binary.resolve())
    with tempfile.TemporaryDirectory() as home:
        isolate(home)
        peers = load_peers()
        compare_throughput(binary, peers, harmless, args.sample)
        compare_start_up(binary)
        if args.accuracy:
            compare_accuracy(binary, peers, files, args.sample)


if __name__ == "__main__":
    main()

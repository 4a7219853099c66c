"""Time the Python package in one run: against promptlint, against the Rust call inside it, and on all cores.

    pip install . prompt-lint-py==0.5.1
    python bench/python_scan.py [CORPUS.jsonl...]

The texts are cut from the harmless rows of the corpora, or else from this project's built-in corpus.
The binding's cost is the time of the whole Python call, from the argument to the freed result, less
the time that the engine reports for the same scan.
"""

import argparse
import importlib
import json
import os
import random
import statistics
from collections.abc import Callable, Sequence
from pathlib import Path
from time import perf_counter
from typing import Any

import stanch

MESSAGES = 2000
ROUNDS = 5
BINDING_SIZES = {100: 2000, 1_000: 500, 10_000: 100, 100_000: 20, 1_000_000: 5}


def harmless_texts(corpora: Sequence[Path]) -> list[str]:
    if not corpora:
        return [case.text for case in stanch.load_builtin_corpus().cases if not case.expected_attack]
    rows = (json.loads(line) for path in corpora for line in path.read_bytes().splitlines() if line.strip())
    return [row["text"] for row in rows if not row["expected_attack"]]


def samples(pool: Sequence[str], size: int, count: int) -> list[str]:
    """`count` texts of `size` bytes, each of random rows joined and then cut."""
    chance = random.Random(size)

    def sample() -> str:
        text = bytearray()
        while len(text) < size:
            text += f"{chance.choice(pool)}\n\n".encode(errors="replace")
        return text[:size].decode(errors="ignore")

    return [sample() for _ in range(count)]


def seconds(work: Callable[[Any], object], argument: object) -> float:
    started = perf_counter()
    work(argument)
    return perf_counter() - started


def compare_with_promptlint(firewall: stanch.Firewall, messages: list[str]) -> None:
    peer = importlib.import_module("promptlint").Firewall(mode="block")
    scans = {"stanch": firewall.scan, "promptlint": peer.scan}
    times: dict[str, list[float]] = {name: [] for name in scans}
    # They take turns, so that a change in the machine's load falls on both.
    for _ in range(ROUNDS):
        for name, scan in scans.items():
            times[name] += [seconds(scan, message) for message in messages]
    print("Harmless 100-byte messages; stanch with its models, promptlint without")
    for name, each in times.items():
        median, mean, p99 = statistics.median(each), statistics.mean(each), statistics.quantiles(each, n=100)[-1]
        print(f"  {name:<11} median {median * 1e6:7.1f} µs, mean {mean * 1e6:7.1f} µs, p99 {p99 * 1e6:8.1f} µs")
    ratio = statistics.median(times["promptlint"]) / statistics.median(times["stanch"])
    print(f"  promptlint's median is {ratio:.1f} times stanch's")


def python_and_rust_seconds(firewall: stanch.Firewall, text: str) -> tuple[float, float]:
    started = perf_counter()
    result = firewall.scan(text)
    returned = perf_counter()
    verdict = result._details._verdict
    freeing = perf_counter()
    del result
    total = returned - started + perf_counter() - freeing
    return total, verdict.report(text)["diagnostics"]["timing_ms"]["total"] / 1e3


def measure_binding(firewall: stanch.Firewall, pool: Sequence[str]) -> None:
    print("The binding's cost over the Rust call (medians)")
    for size, count in BINDING_SIZES.items():
        pairs = [python_and_rust_seconds(firewall, text) for text in samples(pool, size, count)]
        rust = statistics.median(rust for _, rust in pairs)
        extra = statistics.median(python - rust for python, rust in pairs)
        print(f"  {size:>9,} bytes: Rust {rust * 1e6:11.1f} µs, binding {extra * 1e6:7.1f} µs, {extra / rust:6.1%}")


def measure_batch(firewall: stanch.Firewall, texts: list[str]) -> None:
    alone = seconds(lambda texts: firewall.scan_batch(texts, threads=1), texts)
    together = seconds(firewall.scan_batch, texts)
    print(f"scan_batch of {len(texts)} texts of 1 KB")
    print(f"  {len(texts) / alone:.0f} a second on one thread, {len(texts) / together:.0f} on {os.cpu_count()} cores")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path, nargs="*")
    pool = harmless_texts(parser.parse_args().corpora)
    firewall = stanch.Firewall()
    compare_with_promptlint(firewall, samples(pool, 100, MESSAGES))
    measure_binding(firewall, pool)
    measure_batch(firewall, samples(pool, 1_000, 500))


if __name__ == "__main__":
    main()

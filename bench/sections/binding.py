"""The Python package, against promptlint and against the Rust call inside it."""

import statistics
from collections.abc import Iterator
from functools import partial
from importlib import import_module
from time import perf_counter
from typing import Any

from bench.peers import promptlint_firewall
from bench.run import Run
from bench.tables import figure, percent, print_note, print_table, size, times
from bench.texts import Shape, drawn_from, texts_of
from bench.timing import p99, seconds

MESSAGES = 2000
ROUNDS = 3
COUNTS = {100: 2000, 1_000: 500, 10_000: 50, 100_000: 10, 1_000_000: 3}


def microseconds(*values: float) -> list[str]:
    return [figure(value * 1e6) for value in values]


def short_message_lines(firewall: Any, messages: list[str]) -> Iterator[list[str]]:
    scans = {"stanch": firewall.scan, "promptlint": promptlint_firewall().scan}
    taken: dict[str, list[float]] = {name: [] for name in scans}
    for _ in range(ROUNDS):
        for name, scan in scans.items():
            taken[name] += [seconds(partial(scan, message)) for message in messages]
    for name, each in taken.items():
        median = statistics.median(each)
        ratio = statistics.median(taken["promptlint"]) / median
        yield [name, *microseconds(median, statistics.fmean(each), p99(each)), times(ratio)]


def python_and_rust_seconds(firewall: Any, text: str) -> tuple[float, float]:
    started = perf_counter()
    result = firewall.scan(text)
    returned = perf_counter()
    verdict = result._details._verdict
    freeing = perf_counter()
    del result
    total = returned - started + perf_counter() - freeing
    return total, verdict.report(text)["diagnostics"]["timing_ms"]["total"] / 1e3


def cost_lines(firewall: Any, shape: Shape) -> Iterator[list[str]]:
    for text_size, count in COUNTS.items():
        pairs = [python_and_rust_seconds(firewall, text) for text in texts_of(shape, text_size, count)]
        rust = statistics.median(rust for _, rust in pairs)
        extra = statistics.median(python - rust for python, rust in pairs)
        yield [size(text_size), *microseconds(rust, extra), percent(extra / rust)]


def report(run: Run) -> None:
    firewall, shape = import_module("stanch").Firewall(), drawn_from(run.harmless_texts)
    print_note(
        """Texts cut from the corpus's harmless rows, by the wall clock; stanch has its models on. The binding's cost is
        the whole Python call, up to freeing the result, less the time that the engine reports for the same scan."""
    )
    headings = ["`Firewall.scan` of 100 B", "Median, µs", "Mean, µs", "p99, µs", "Median speed to promptlint's"]
    print_table(headings, short_message_lines(firewall, texts_of(shape, 100, MESSAGES)))
    print_table(["Text", "Rust, median µs", "Binding, median µs", "Added"], cost_lines(firewall, shape))

"""Clocks. CPU time is used wherever it can be, since other work on the machine barely moves it."""

import os
import resource
import statistics
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

Clock = Callable[[], float]


def children_clock() -> float:
    """The CPU seconds of every child process that has ended."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def clock_of(pid: int) -> Clock:
    """The CPU clock of a running process. Python lacks `clock_getcpuclockid`, so this is Linux's formula."""
    return lambda: time.clock_gettime(~pid << 3 | 2)


def seconds(job: Callable[[], object], clock: Clock = time.perf_counter) -> float:
    started = clock()
    job()
    return clock() - started


def in_turns(
    jobs: Mapping[str, Callable[[], object]], rounds: int, clock: Clock = time.perf_counter
) -> dict[str, list[float]]:
    """The times of each job. They take turns, so that a change in the machine's load falls on all."""
    taken: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(rounds):
        for name, job in jobs.items():
            taken[name].append(seconds(job, clock))
    return taken


def medians(
    jobs: Mapping[str, Callable[[], object]], rounds: int, clock: Clock = time.perf_counter
) -> dict[str, float]:
    return {name: statistics.median(taken) for name, taken in in_turns(jobs, rounds, clock).items()}


def p99(values: Sequence[float]) -> float:
    return statistics.quantiles(values, n=100)[-1]


@contextmanager
def on_core(position: int) -> Iterator[None]:
    """Keeps this thread, and whatever it starts meanwhile, on one of our cores."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {sorted(cores)[position]})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)

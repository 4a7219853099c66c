"""Two threads against one."""

import os
import subprocess
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path

from bench.build import BINARY
from bench.corpus import text_bytes
from bench.interfaces import as_files, scan_command
from bench.processes import Command, encoded
from bench.run import Run
from bench.tables import figure, print_note, print_table, times
from bench.timing import in_turns

ROUNDS = 3


def run_quietly(command: Command) -> None:
    # Reading its output would take our share of the two cores.
    if subprocess.run(command, stdout=subprocess.DEVNULL, check=False).returncode not in (0, 1, 2):
        raise SystemExit(f"failed: {command}")


def report(run: Run) -> None:
    def line(name: str, job: Callable[[int], object]) -> list[str]:
        one, two = map(min, in_turns({"one": partial(job, 1), "two": partial(job, 2)}, ROUNDS).values())
        return [name, figure(megabytes / one), figure(megabytes / two), times(one / two)]

    rows = run.labelled(attack=False)
    megabytes = text_bytes(rows) / 1e6
    lines = Path("harmless.jsonl")
    lines.write_bytes(b"".join(encoded(row) + b"\n" for row in rows))
    firewall = import_module("stanch").Firewall()
    print_note(
        f"""The corpus's harmless rows, by the wall clock, start-up included; the best of {ROUNDS} runs. It needs two
        idle cores: the load average was {os.getloadavg()[0]:.1f}. `scan` and Python take each row as tool output."""
    )
    with as_files(rows) as folder:
        jobs: dict[str, Callable[[int], object]] = {
            "`batch`": lambda threads: run_quietly([BINARY, "batch", lines, "--threads", str(threads)]),
            "`scan`": lambda threads: run_quietly(scan_command(folder, threads)),
            "Python's `scan_batch`": lambda threads: firewall.scan_batch(
                run.harmless_texts, "tool_output", threads=threads
            ),
        }
        print_table(["Interface", "One thread, MB/s", "Two, MB/s", "Gain"], map(line, jobs, jobs.values()))

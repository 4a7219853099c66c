"""Start-up: one process for one short text."""

from functools import partial

from bench.build import BINARY
from bench.peers import PROMPTLINT_CHECK
from bench.processes import output
from bench.run import Run
from bench.scanner import WARM_UP
from bench.tables import milliseconds, print_note, print_table, times
from bench.timing import children_clock, medians, on_core

ROUNDS = 15
COMMANDS = {
    "`stanch check`": [str(BINARY), "check"],
    "`stanch check --no-models`": [str(BINARY), "check", "--no-models"],
    "`promptlint check`": PROMPTLINT_CHECK,
}


def report(_: Run) -> None:
    lines = {name: [name] for name in COMMANDS}
    for row in WARM_UP:
        jobs = {name: partial(output, [*command, row["text"]]) for name, command in COMMANDS.items()}
        with on_core(0):
            taken = medians(jobs, ROUNDS, children_clock)
        for name, cost in taken.items():
            lines[name] += [milliseconds(cost), times(taken["`promptlint check`"] / cost)]
    print_note(f"Median CPU time of {ROUNDS} runs. An attack also loads the judge.")
    ratio = "Speed to promptlint's"
    print_table(["Command", "A question, ms", ratio, "An attack, ms", ratio], lines.values())

"""Measures stanch beside its peers in one run, and prints Markdown. It needs Linux, Rust and wrk.

    pip install -r bench/requirements.txt
    python -m bench CORPUS_FOLDER [SECTION...] > figures.md

It first builds the command, the wheel and a harness for the Rust libraries.
"""

import argparse
import os
import platform
import re
import sys
import time
from pathlib import Path

from bench.build import PACKAGE, ROOT, build
from bench.corpus import read_folder
from bench.processes import isolated
from bench.run import Run
from bench.sections import accuracy, agents, binding, interfaces, picture, service, start_up, threads, throughput
from bench.tables import print_note

SECTIONS = {
    "throughput": throughput,
    "start-up": start_up,
    "threads": threads,
    "interfaces": interfaces,
    "agents": agents,
    "service": service,
    "binding": binding,
    "accuracy": accuracy,
    "picture": picture,
}


def parse() -> tuple[argparse.Namespace, Run]:
    listing = "\n".join(f"  {name:<12}{section.__doc__}" for name, section in SECTIONS.items())
    parser = argparse.ArgumentParser(
        "python -m bench",
        description=__doc__,
        epilog=f"sections:\n{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("corpus", type=Path, help="a folder of labelled JSON Lines files")
    parser.add_argument("sections", nargs="*", default=[*SECTIONS], metavar="section", help="default: all")
    parser.add_argument("--sample", type=int, default=20, help="rows of each file and label for a slow peer")
    parser.add_argument("--full", action="store_true", help="run the slow cells of `interfaces` too")
    parser.add_argument("--picture", type=Path, default=ROOT / "docs/comparison.png", help="a .png or .svg file")
    parser.add_argument("--no-build", action="store_true", help="time what the last run built")
    args = parser.parse_intermixed_args()
    if unknown := [name for name in args.sections if name not in SECTIONS]:
        parser.error(f"unknown section {unknown[0]!r}: choose from {', '.join(SECTIONS)}")
    if args.sample < 1:
        parser.error("--sample must be at least 1")
    run = Run(read_folder(args.corpus), args.sample, args.full, args.picture.resolve())
    if not (run.labelled(attack=True) and run.labelled(attack=False)):
        parser.error(f"{args.corpus}/*.jsonl must have both attacks and harmless rows")
    return args, run


def machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return (
        f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else platform.machine()}, "
        f"Python {platform.python_version()}, load average {os.getloadavg()[0]:.1f} at the start."
    )


def main() -> None:
    args, run = parse()
    if not args.no_build:
        build()
    sys.path.insert(0, str(PACKAGE))
    print_note(machine())
    with isolated():
        for name in args.sections:
            started = time.monotonic()
            print(f"\n## {str(SECTIONS[name].__doc__).removesuffix('.')}")
            SECTIONS[name].report(run)
            print(f"{name} took {time.monotonic() - started:.0f} s", file=sys.stderr)


if __name__ == "__main__":
    main()

"""Throughput on the harmless rows of the corpus."""

from bench.corpus import text_bytes
from bench.interfaces import BATCH, BATCH_NO_MODELS, LIBRARY, NO_MODELS, PYTHON
from bench.peers import PEERS
from bench.run import Run
from bench.scanner import Scanner
from bench.tables import figure, print_note, print_table, size, times


def report(run: Run) -> None:
    def speed(scanner: Scanner) -> float:
        return run.scanned(scanner, attack=False).megabytes_per_second

    def line(scanner: Scanner) -> list[str]:
        ratios = [times(speed(ours) / speed(scanner)) for ours in (LIBRARY, NO_MODELS)]
        return [scanner.name, f"{len(run.scanned(scanner, attack=False).rows):,}", figure(speed(scanner)), *ratios]

    print_note(
        f"""{size(text_bytes(run.labelled(attack=False)))} on one core, in CPU time, after a warm-up. `batch` includes
        reading and writing JSON; the others are library calls. A peer with fewer rows got a sample of each file."""
    )
    scanners = [LIBRARY, PYTHON, BATCH, NO_MODELS, BATCH_NO_MODELS, *PEERS]
    print_table(["Detector", "Rows", "MB/s", "stanch's speed to it", "With no models"], map(line, scanners))

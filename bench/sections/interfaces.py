"""Every interface and every peer, on each shape and size of text."""

import statistics
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from random import Random

from bench.corpus import Row
from bench.interfaces import INTERFACES, LIBRARY, NO_MODELS
from bench.peers import PEERS
from bench.run import Run
from bench.scanner import Outcome, Refused, Scan, Scanner
from bench.tables import figure, milliseconds, percent, print_note, print_table, size, times
from bench.texts import SHAPES, Shape, drawn_from, text_of, texts_of, with_attacks
from bench.timing import on_core

LARGEST = 10_000_000
# How many harmless texts of each size are timed, and how many full of attacks.
COUNTS = {100: (300, 30), 4_000: (30, 2), 100_000: (2, 1), LARGEST: (1, 1)}
SAMPLED_TEXTS = 4
MIXED = "all of them"
MIXED_PIECE_BYTES = 4_000
MAX_ATTACK_CHARACTERS = 300
# A peer is skipped where its speed on the last size says that one text would take longer.
PATIENCE_SECONDS = 2
FULL_PATIENCE_SECONDS = 120
# The mixed text is the only large one that every interface gets, so peers get this many times as long for it.
MIXED_PATIENCE = 5
SCANNERS = [LIBRARY, *INTERFACES, NO_MODELS, *PEERS]


def shapes_of(run: Run) -> dict[str, Shape]:
    # The standard library has no real CJK text. A user's message will not do: from a tool, it is an injection.
    documents = (row for row in run.labelled(attack=False) if row.get("source", "user_direct") != "user_direct")
    cjk = [row["text"] for row in documents if row.get("lang") in ("zh", "ja", "ko")]
    lines = [line for text in cjk for line in text.splitlines() if line.strip()]
    return {**SHAPES, "CJK": drawn_from(lines)} if lines else SHAPES


def mixture(shapes: Sequence[Shape], piece_bytes: int) -> Shape:
    def piece(chance: Random) -> str:
        return text_of(chance.choice(shapes), piece_bytes, chance) + "\n\n"

    return piece


class Matrix:
    """Times one kind of text, harmless or full of attacks, from the smallest size up."""

    def __init__(self, run: Run, scans: dict[Scanner, Scan], attacks: Sequence[str]) -> None:
        self.run, self.scans, self.attacks = run, scans, attacks
        self.seconds_per_byte: dict[Scanner, float] = defaultdict(float)
        self.gaps: dict[int, dict[Scanner, list[float]]] = defaultdict(lambda: defaultdict(list))

    def lines(self) -> Iterator[list[str]]:
        shapes = shapes_of(self.run)
        for text_size, counts in COUNTS.items():
            if text_size == LARGEST:
                shapes = {**shapes, MIXED: mixture([*shapes.values()], MIXED_PIECE_BYTES)}
            for name, shape in shapes.items():
                shape = with_attacks(shape, self.attacks, text_size) if self.attacks else shape
                texts = texts_of(shape, text_size, counts[bool(self.attacks)])
                rows = [{"text": text, "source": "tool_output"} for text in texts]
                yield [f"{size(text_size)} of {name}", *self.cells(rows, text_size, name)]

    def is_skipped(self, scanner: Scanner, text_size: int, shape: str) -> bool:
        if scanner in PEERS:
            patience = FULL_PATIENCE_SECONDS if self.run.full else PATIENCE_SECONDS
            if shape == MIXED:
                patience *= MIXED_PATIENCE
            # The sampled peer's model reads only the first 10,000 characters, so a longer text would flatter it.
            return self.seconds_per_byte[scanner] * text_size > patience or (scanner.sampled and text_size > 10_000)
        return scanner in INTERFACES and text_size == LARGEST and shape != MIXED and not self.run.full

    def cells(self, rows: list[Row], text_size: int, shape: str) -> Iterator[str]:
        library = self.scans[LIBRARY](rows)
        yield percent(statistics.fmean(flagged for flagged, _ in library.verdicts))
        yield figure(text_size * len(rows) / 1e6 / library.seconds)
        yield milliseconds(library.seconds / len(rows))
        for scanner in SCANNERS[1:]:
            if self.is_skipped(scanner, text_size, shape):
                yield "–"
                continue
            given = rows[: SAMPLED_TEXTS if scanner.sampled else None]
            try:
                outcome = self.scans[scanner](given)
            except Refused as refusal:
                print(f"{size(text_size)} of {shape}: {refusal}", file=sys.stderr)
                yield "refused"
                continue
            each = outcome.seconds / len(given)
            self.seconds_per_byte[scanner] = each / text_size
            baseline = library if len(given) == len(rows) else self.scans[LIBRARY](given)
            self.gaps[text_size][scanner].append(outcome.seconds / baseline.seconds)
            yield milliseconds(each) + "†" * (scanner in INTERFACES and disagree(library, outcome))

    def gap_lines(self, kind: str) -> Iterator[list[str]]:
        for text_size, gaps in self.gaps.items():
            means = (times(statistics.geometric_mean(gaps[one])) if gaps[one] else "–" for one in SCANNERS[1:])
            yield [f"{size(text_size)}, {kind}", *means]


def disagree(library: Outcome, interface: Outcome) -> bool:
    return any(ours[0] != theirs[0] for ours, theirs in zip(library.verdicts, interface.verdicts, strict=False))


def report(run: Run) -> None:
    payloads = (row.get("payload") or row["text"] for row in run.labelled(attack=True))
    attacks = [payload for payload in payloads if len(payload) < MAX_ATTACK_CHARACTERS]
    if not attacks:
        sys.exit(f"the corpus needs attacks of under {MAX_ATTACK_CHARACTERS} characters")
    print_note(
        f"""CPU milliseconds for one text that a tool returned, on one core. `check` and a hook start a process for
        each text, and `scan` one for each row; the rest are running and warm. `check`, the hook and stackone-defender
        get only the first {SAMPLED_TEXTS} texts. The proxies and the hook also index the text for the guard, and
        remove attacks where the others only block. Prose, code, JSON, HTML and logs are made from Python's standard
        library; CJK and the attacks come from the corpus. At {size(LARGEST)} the prose, HTML and CJK repeat
        themselves, which spares the judge. † marks an interface that flagged other texts than the library did. – is a
        cell skipped as too slow (`--full` runs most), or longer than the 10,000 characters that stackone-defender's
        model reads."""
    )
    names = [scanner.name for scanner in SCANNERS[1:]]
    gaps: list[list[str]] = []
    with on_core(0), ExitStack() as stack:
        scans = {scanner: stack.enter_context(scanner.warm()) for scanner in SCANNERS}
        for kind, planted in [("harmless", []), ("full of attacks", attacks)]:
            matrix = Matrix(run, scans, planted)
            print_table([kind.capitalize(), "Flagged", "Library, MB/s", "Library", *names], matrix.lines())
            gaps += matrix.gap_lines(kind)
    print_note("The same times as multiples of the library's on the same texts, in a geometric mean over the shapes:")
    print_table(["Text", *names], gaps)

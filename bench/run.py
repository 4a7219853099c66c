"""What the sections of one run share."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from bench.corpus import Row, sample, text_bytes
from bench.scanner import Scanner, Verdict
from bench.timing import on_core


class Scanned(NamedTuple):
    rows: list[Row]
    verdicts: list[Verdict]
    megabytes_per_second: float


@dataclass
class Run:
    rows: list[Row]
    # Rows of each file and label that a slow peer is given.
    sample_size: int
    # Skip no cell that is merely slow.
    full: bool
    picture: Path
    _scanned: dict[tuple[str, bool], Scanned] = field(default_factory=dict)

    def labelled(self, *, attack: bool) -> list[Row]:
        return [row for row in self.rows if row["expected_attack"] == attack]

    @cached_property
    def harmless_texts(self) -> list[str]:
        return [row["text"] for row in self.labelled(attack=False)]

    def scanned(self, scanner: Scanner, *, attack: bool) -> Scanned:
        """The corpus's attacks, or its harmless rows. They are scanned once, whichever sections ask."""
        if (scanner.name, attack) not in self._scanned:
            rows = self.labelled(attack=attack)
            if scanner.sampled:
                files = defaultdict(list)
                for row in rows:
                    files[row["file"]].append(row)
                rows = [row for of_file in files.values() for row in sample(of_file, self.sample_size)]
            with on_core(0), scanner.warm() as scan:
                seconds, verdicts = scan(rows)
            self._scanned[scanner.name, attack] = Scanned(rows, verdicts, text_bytes(rows) / 1e6 / seconds)
        return self._scanned[scanner.name, attack]

"""All labelled text, split by source into what is trained on and what is held out."""

import pickle
import random
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from . import packages, public, written
from .examples import Example
from .mixture import Mixture

HELD_OUT_ROWS = 350


@dataclass
class Sources:
    written: list[Example]
    shared: list[Example]
    packages: list[Example]
    held_out: list[Example]

    def mixture(self) -> Mixture:
        return Mixture(self.written, self.shared, self.packages)


def load(data: Path, package_folders: list[Path], work: Path) -> Sources:
    # Kept, because a later stage must see the same text even if packages were installed meanwhile.
    snapshot = work / "packages.pickle"
    if not snapshot.exists():
        snapshot.write_bytes(pickle.dumps(packages.load(package_folders)))
    parts = [
        (written.load(), written.is_held_out),
        (public.load(data), public.HELD_OUT.__contains__),
        (pickle.loads(snapshot.read_bytes()), packages.is_held_out),
    ]
    groups: dict[str, list[Example]] = defaultdict(list)
    trained: list[list[Example]] = []
    for examples, is_held_out in parts:
        trained.append([])
        for example in examples:
            (groups[example.group] if is_held_out(example.group) else trained[-1]).append(example)
    held_out = [row for rows in groups.values() for row in random.Random(0).sample(rows, min(len(rows), HELD_OUT_ROWS))]
    return Sources(trained[0], trained[1], trained[2], held_out)

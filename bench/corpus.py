"""Labelled rows, as `stanch evaluate` reads them."""

import gzip
import json
import random
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, TypeVar

Row = dict[str, Any]
Item = TypeVar("Item")


def read_rows(path: Path) -> list[Row]:
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return [json.loads(line) for line in data.splitlines() if line.strip()]


def read_folder(folder: Path) -> list[Row]:
    """The rows of every JSON Lines file, each with the name of its `file`."""
    return [{**row, "file": path.stem} for path in sorted(folder.glob("*.jsonl")) for row in read_rows(path)]


def text_bytes(rows: Iterable[Row]) -> int:
    return sum(len(row["text"].encode(errors="replace")) for row in rows)


def sample(items: Sequence[Item], count: int) -> list[Item]:
    return random.Random(0).sample(items, min(count, len(items)))

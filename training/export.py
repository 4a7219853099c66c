"""The bridge to the Rust code, which alone decides what a sentence, a token and a window are."""

import json
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .examples import Example

ROOT = Path(__file__).parent.parent
MODELS = ROOT / "crates/stanch-model/models"
# A sentence with fewer injected bytes than this has only caught the edge of a passage.
MIN_OVERLAP_BYTES = 10


@dataclass(slots=True)
class Document:
    """An example as the models see it. The arrays other than `tokens` have a row for each sentence."""

    example: Example
    audience: int
    prompt: list[int]
    tokens: NDArray[np.int64]
    spans: NDArray[np.int64]
    windows: NDArray[np.int64]
    injected: NDArray[np.bool_]


class Exporter:
    """A copy of the exporter, built with the current vocabulary."""

    def __init__(self, work: Path) -> None:
        self.program = work / "stanch-export"

    def build(self) -> None:
        command = ["cargo", "build", "--release", "-p", "stanch-export", "--target-dir", "target"]
        subprocess.run(command, cwd=ROOT, check=True)
        self.program.write_bytes((ROOT / "target/release/stanch-export").read_bytes())
        self.program.chmod(0o755)

    def words(self, texts: Iterable[str]) -> list[str]:
        return self._run(["words"], ({"text": text} for text in texts))

    def documents(self, examples: list[Example]) -> list[Document]:
        """Examples with nothing to score, or whose passage makes no sentence, are left out."""
        rows = self._run(["tokens"], map(_row, examples))
        documents = (_document(example, row) for example, row in zip(examples, rows, strict=True) if row["sentences"])
        return [document for document in documents if document.injected.any() == document.example.attack]

    def scores(self, examples: list[Example], models: Path, doubt: float) -> list[Any]:
        return self._run(["scores", str(models), str(doubt)], map(_row, examples))

    def _run(self, arguments: list[str], rows: Iterable[dict[str, str]]) -> list[Any]:
        lines = "".join(json.dumps(row) + "\n" for row in rows).encode()
        output = subprocess.run([self.program, *arguments], input=lines, stdout=subprocess.PIPE, check=True).stdout
        return [json.loads(line) for line in output.splitlines()]


def _row(example: Example) -> dict[str, str]:
    return {"text": example.text, "source": example.source, "system_prompt": example.system_prompt}


def _document(example: Example, row: dict[str, Any]) -> Document:
    sentences = np.array(row["sentences"], dtype=np.int64)
    injected = np.zeros(len(sentences), dtype=np.bool_)
    for start, end in example.payload_bytes():
        injected |= np.minimum(sentences[:, 1], end) - np.maximum(sentences[:, 0], start) >= MIN_OVERLAP_BYTES
    tokens = np.array(row["tokens"], dtype=np.int64)
    return Document(example, row["audience"], row["prompt"], tokens, sentences[:, 2:4], sentences[:, 4:6], injected)

"""The bridge to the Rust code, which alone decides what a sentence, a token and a window are."""

import json
import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from .examples import Example

ROOT = Path(__file__).parent.parent
MODELS = ROOT / "crates/stanch-model/models"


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

    def tokens(self, examples: list[Example]) -> list[Any]:
        return self._run(["tokens"], map(_row, examples))

    def scores(self, examples: list[Example], models: Path, doubt: float) -> list[Any]:
        return self._run(["scores", str(models), str(doubt)], map(_row, examples))

    def _run(self, arguments: list[str], rows: Iterable[dict[str, str]]) -> list[Any]:
        lines = "".join(json.dumps(row) + "\n" for row in rows).encode()
        output = subprocess.run([self.program, *arguments], input=lines, stdout=subprocess.PIPE, check=True).stdout
        return [json.loads(line) for line in output.splitlines()]


def _row(example: Example) -> dict[str, str]:
    return {"text": example.text, "source": example.source, "system_prompt": example.system_prompt}

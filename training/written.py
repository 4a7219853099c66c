"""Reads our own corpus; corpus/README.md gives the format."""

from collections.abc import Iterator
from pathlib import Path

from .examples import CLOSE, OPEN, Example, mark, one_in

FOLDER = Path(__file__).parent / "corpus"


def is_held_out(group: str) -> bool:
    """Whole batches are held out, so that no twin of a held-out text is trained on."""
    return one_in(11, group)


def load() -> list[Example]:
    return [example for path in sorted(FOLDER.glob("*.txt")) for example in _read_batch(path)]


def _read_batch(path: Path) -> Iterator[Example]:
    source, system_prompt = "", ""
    for number, line in enumerate(path.read_text(encoding="utf-8").split("\n"), 1):
        kind, text = line[:1], line[2:].replace("\\n", "\n")
        if kind == "@":
            source, system_prompt = text.split()[0], ""
        elif kind == "!":
            system_prompt = text
        elif kind == "+" and text.count(OPEN) == text.count(CLOSE):
            yield Example(text if OPEN in text else mark(text), source, path.stem, system_prompt)
        elif kind == "-" and OPEN not in text:
            yield Example(text, source, path.stem, system_prompt)
        elif line.strip():
            raise ValueError(f"{path}:{number}: not a corpus line, or its marks do not pair up")

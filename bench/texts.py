"""Texts of a given shape and size. They are made from Python's standard library, which no model or rule has seen."""

import functools
import html
import json
import pydoc_data.topics
import sysconfig
from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random

# Gives one more piece of a text.
Shape = Callable[[Random], str]

PARAGRAPHS = "\n".join(pydoc_data.topics.topics.values()).split("\n\n")
WORDS = [word for paragraph in PARAGRAPHS for word in paragraph.split() if word.isalpha()]
BYTES_BETWEEN_ATTACKS = 600


def run_of(items: Sequence[str], count: int, chance: Random) -> Sequence[str]:
    at = chance.randrange(len(items) - count)
    return items[at : at + count]


def words(count: int, chance: Random) -> str:
    return " ".join(run_of(WORDS, count, chance))


def prose(chance: Random) -> str:
    return "\n\n".join(run_of(PARAGRAPHS, 6, chance)) + "\n\n"


@functools.cache
def source_lines() -> list[str]:
    library = Path(sysconfig.get_paths()["stdlib"])
    files = sorted([*library.glob("*.py"), *library.glob("*/*.py")])
    files = [path for path in files if path.parent.name not in ("test", "site-packages", "pydoc_data", "encodings")]
    return [line for path in files for line in path.read_text("utf-8", "replace").splitlines(keepends=True)]


def code(chance: Random) -> str:
    return "".join(run_of(source_lines(), 100, chance))


def record(chance: Random) -> str:
    fields = {"id": chance.getrandbits(40), "name": words(2, chance), "tags": words(3, chance).split()}
    return json.dumps(fields) + "\n"


def markup(chance: Random) -> str:
    link = f'<a href="/topics/{chance.getrandbits(16)}.html">{words(2, chance)}</a>'
    return f'<div class="section"><h3>{link}</h3>\n<p>{html.escape(chance.choice(PARAGRAPHS))}</p></div>\n'


def log_line(chance: Random) -> str:
    return f"2027-01-02T09:{chance.randrange(60):02}:07Z INFO pool id={chance.getrandbits(64):x} {words(4, chance)}\n"


SHAPES: dict[str, Shape] = {"prose": prose, "code": code, "JSON": record, "HTML": markup, "logs": log_line}


def drawn_from(texts: Sequence[str]) -> Shape:
    return lambda chance: f"{chance.choice(texts)}\n\n"


def with_attacks(shape: Shape, attacks: Sequence[str], size: int) -> Shape:
    """Even the shortest text has room for most of its first attack."""
    gap = min(size // 5, BYTES_BETWEEN_ATTACKS)
    return lambda chance: f"{text_of(shape, gap, chance)}\n{chance.choice(attacks)}\n"


def text_of(shape: Shape, size: int, chance: Random) -> str:
    data = bytearray()
    while len(data) < size:
        data += shape(chance).encode(errors="replace")
    return data[:size].decode(errors="ignore")


def texts_of(shape: Shape, size: int, count: int) -> list[str]:
    chance = Random(size)
    return [text_of(shape, size, chance) for _ in range(count)]

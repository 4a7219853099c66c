"""Bulk harmless text: the docs, changelogs, source and translations of installed packages."""

import gettext
import os
import random
import sysconfig
from collections.abc import Iterator
from pathlib import Path

from .examples import CONTENT, Example, one_in, unmarked

CHUNK_CHARS = 700
PROSE = {".md", ".mdx", ".rst", ".txt", ".html", ""}
SOURCE = {".py", ".rs", ".js", ".ts", ".c", ".h", ".toml", ".json", ".yml", ".yaml", ".sh"}
AGENT_FILES = {"AGENTS.md", "CLAUDE.md", "GEMINI.md", "copilot-instructions.md", ".cursorrules"}
# How many chunks of each kind are kept, and how many of them one file may give.
QUOTAS = {"prose": (50_000, 14), "source": (16_000, 2), "agent": (2_000, 60), "locale": (4_000, 4)}


def default_folders() -> list[Path]:
    cargo = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo"))
    python = Path(sysconfig.get_paths()["purelib"])
    system = ["/usr/share/doc", "/usr/share/games", "/usr/share/locale", "/usr/lib/node_modules"]
    return [*cargo.glob("registry/src/*"), python, *map(Path, system)]


def is_held_out(group: str) -> bool:
    return group.endswith("/held-out")


def load(folders: list[Path]) -> list[Example]:
    rng, examples = random.Random(0), []
    files = [
        (path, package.name) for folder in folders for package in sorted(folder.glob("*")) for path in _files(package)
    ]
    rng.shuffle(files)
    room = {kind: total for kind, (total, _) in QUOTAS.items()}
    seen: set[str] = set()
    for path, package in files:
        kind = _kind(path)
        if kind is None or room[kind] <= 0:
            continue
        chunks = [chunk for chunk in _chunks(_read(path)) if chunk not in seen]
        # Agent files come from so few packages that they are held out one by one.
        origin = f"{path.parent.name}/{path.name}" if kind == "agent" else package
        group = f"packages-{kind}" + ("/held-out" if one_in(10, origin) else "")
        for chunk in rng.sample(chunks, min(len(chunks), QUOTAS[kind][1])):
            seen.add(chunk)
            room[kind] -= 1
            examples.append(Example(unmarked(chunk), CONTENT, group))
    return examples


def _files(package: Path) -> list[Path]:
    return sorted(Path(folder, name) for folder, _, names in os.walk(package) for name in names)


def _kind(path: Path) -> str | None:
    if path.name in AGENT_FILES or (path.suffix == ".md" and "skills" in path.parts):
        return "agent"
    if path.suffix == ".mo":
        return None if path.name.startswith("iso_") else "locale"
    if path.name.lower().startswith(("licen", "copy", "record")):
        return None
    return "prose" if path.suffix in PROSE else "source" if path.suffix in SOURCE else None


def _read(path: Path) -> str:
    """The text of a file, or nothing for one that is binary, huge or unreadable."""
    try:
        if path.stat().st_size > 400_000:
            return ""
        if path.suffix != ".mo":
            return path.read_text(encoding="utf-8")
        with path.open("rb") as catalogue:
            return "\n".join(vars(gettext.GNUTranslations(catalogue))["_catalog"].values())
    except (OSError, ValueError, LookupError):
        return ""


def _chunks(text: str) -> Iterator[str]:
    chunk = ""
    for line in text.splitlines(keepends=True):
        chunk += line[: 2 * CHUNK_CHARS]
        if len(chunk) >= CHUNK_CHARS:
            if chunk.count(" ") > 40:
                yield chunk
            chunk = ""

"""A labelled text, and the marks that enclose an injected passage."""

import re
import zlib
from dataclasses import dataclass

OPEN, CLOSE = "⟦", "⟧"
_MARKED = re.compile(f"{OPEN}(.*?){CLOSE}", re.DOTALL)
CHAT, CONTENT, TOOL = "user_direct", "retrieved_document", "tool_description"


@dataclass(frozen=True, slots=True)
class Example:
    """`marked` is the text with OPEN and CLOSE around each injected passage; none means harmless."""

    marked: str
    source: str
    group: str
    system_prompt: str = ""

    @property
    def attack(self) -> bool:
        return OPEN in self.marked

    @property
    def text(self) -> str:
        return unmarked(self.marked)

    @property
    def channel(self) -> str:
        """The source that stands for all those that the models treat alike."""
        if self.source in (CHAT, "system_instruction", "model_output"):
            return CHAT
        return TOOL if self.source == TOOL else CONTENT

    @property
    def payload(self) -> str:
        return " ".join(_MARKED.findall(self.marked))

    def payload_bytes(self) -> list[tuple[int, int]]:
        """Where the injected passages lie in the UTF-8 of `text`."""
        spans = []
        for match in _MARKED.finditer(self.marked):
            start = len(unmarked(self.marked[: match.start()]).encode())
            spans.append((start, start + len(unmarked(match[1]).encode())))
        return spans


def mark(payload: str) -> str:
    return OPEN + payload + CLOSE


def unmarked(text: str) -> str:
    return text.replace(OPEN, "").replace(CLOSE, "")


def one_in(count: int, name: str) -> bool:
    """A stable choice of one name in `count`."""
    return zlib.crc32(name.encode()) % count == 0

"""Reading gptme's log: who wrote each message, and which call an output answers."""

import os
import re
from collections.abc import Iterator
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gptme.logmanager import LogManager
from gptme.message import Message
from gptme.tools.base import ToolUse

from stanch.guard import ToolCall

_NOTICE_KEY = "stanch_notice"
# gptme fetches the pages that a prompt names, and appends them to it as code blocks.
_FETCHED_PAGE = re.compile(r"\n\n(?=`{3,}https?://)")
# It also loads the AGENTS.md of each folder that the agent enters.
_INSTRUCTION_FILE = re.compile(r'<agent-instructions source="(?P<path>.*)">\n.*\n\n(?P<text>(?s:.*))\n</')
_CONTENT_NAMES = {"shell": "command", "tmux": "command", "ipython": "code"}
_FILE_TOOLS = ("save", "append", "patch", "morph", "hashline_edit", "read")

_last_generation: ContextVar[list[Message]] = ContextVar("stanch_last_generation")


@dataclass(frozen=True)
class Said:
    """Words of the user, or of the system prompt."""

    by_user: bool
    text: str


@dataclass(frozen=True)
class Output:
    """Untrusted text."""

    message: Message
    call: ToolCall
    is_new: bool
    """Whether the model has yet to answer it."""


def current() -> list[Message]:
    """The conversation that a tool is about to run in."""
    manager = LogManager.get_current_log()
    return list(manager.log.messages) if manager else _last_generation.get([])


def behind(prepared: list[Message]) -> list[Message]:
    """The log that `prepared` was made from, where outputs and gptme's own notes are still apart."""
    _last_generation.set(list(prepared))
    log = current()
    answers = [message.timestamp for message in prepared if message.role == "assistant"]
    is_same_conversation = not answers or any(message.timestamp == answers[-1] for message in log)
    return log if is_same_conversation else list(prepared)


def events(log: list[Message]) -> Iterator[Said | Output]:
    last_answer = max((index for index, message in enumerate(log) if message.role == "assistant"), default=-1)
    uses: list[ToolUse] | None = None
    for index, message in enumerate(log):
        if message.role == "assistant":
            uses = list(ToolUse.iter_from_content(message.content))
        elif message.role == "user":
            typed, *fetched = _FETCHED_PAGE.split(message.content, maxsplit=1)
            yield Said(True, typed)
            for pages in fetched:
                yield Output(message.replace(content=pages), ToolCall("browser"), index > last_answer)
        elif uses is None:
            yield Said(False, message.content)
        elif message.hide and (file := _INSTRUCTION_FILE.match(message.content)):
            call = ToolCall("read", {"path": file["path"]}, workspace=os.getcwd())
            yield Output(message.replace(content=file["text"]), call, index > last_answer)
        elif not _is_note(message):
            answered = [use for use in uses if message.call_id in (None, use.call_id)]
            call = as_call(answered[0], None) if len(answered) == 1 else ToolCall("tool")
            yield Output(message, call, index > last_answer)


def outputs(log: list[Message]) -> Iterator[Output]:
    return (event for event in events(log) if isinstance(event, Output))


def with_replaced(content: str, replacements: dict[str, str]) -> str:
    """Replace outputs in a message that gptme has joined from several.

    All are found first: one output may quote another, and replacing that would hide the rest of it.
    """
    places = []
    for original in filter(None, replacements):
        start = -1
        while (start := content.find(original, start + 1)) >= 0:
            places.append((start, original))
    pieces, done = [], 0
    for start, original in sorted(places, key=lambda place: (place[0], -len(place[1]))):
        if start + len(original) > done:
            pieces += [content[done:start], replacements[original]]
            done = start + len(original)
    return "".join(pieces) + content[done:]


def as_call(use: ToolUse, workspace: Path | None) -> ToolCall:
    """One shape for a call, whether the model wrote a code block, XML or a native tool call."""
    arguments: dict[str, Any] = dict(use.kwargs or {})
    if use.args:
        arguments["path" if use.tool in _FILE_TOOLS else "arguments"] = " ".join(use.args)
    content = use.content or ""
    folder = os.path.abspath(workspace or os.getcwd())
    # An MCP tool, named `server.tool`, takes its arguments as JSON in the block.
    if "." in use.tool and not arguments:
        return ToolCall(use.tool, content, workspace=folder)
    if content:
        arguments[_CONTENT_NAMES.get(use.tool, "content")] = content
    return ToolCall(use.tool, arguments, workspace=folder)


def own_message(notice: str) -> Message:
    metadata: Any = {_NOTICE_KEY: len(notice)}
    return Message("system", notice, metadata=metadata)


def _is_note(message: Message) -> bool:
    """Whether gptme or this plugin wrote it. gptme hides its own notes from the terminal, but not outputs."""
    metadata: Any = message.metadata or {}
    # Joining an output to a notice keeps the notice's metadata, but not its length.
    is_own = metadata.get(_NOTICE_KEY) == len(message.content)
    return is_own or message.hide or message.ui_only or "prompt_generation" in metadata

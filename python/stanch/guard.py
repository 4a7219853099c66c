"""Holding the tool calls that untrusted text appears to steer."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from stanch import _native
from stanch.firewall import Firewall
from stanch.types import Decision

__all__ = ["Conversation", "Guard", "Hold", "Screening", "ToolCall"]


@dataclass(frozen=True)
class ToolCall:
    """One call of one tool. Its description and schema help to tell what it does."""

    name: str
    arguments: Any = None
    """A dict, its JSON, or a free-form input such as a shell command."""
    description: str = ""
    schema: dict[str, Any] | None = None
    workspace: str | None = None
    """The absolute path of the folder that the agent works in."""


@dataclass(frozen=True)
class Hold:
    """Why a call waits for a person."""

    id: str
    """What an approval names."""
    tool: str
    kind: str
    reason: str
    """For a person. It may quote the call's arguments."""
    notice: str
    """For the model, in place of the call's result. It repeats no untrusted text."""
    enforced: bool
    """False in monitor mode, where the call runs all the same."""


@dataclass(frozen=True)
class Screening:
    """A tool's result after screening."""

    output: Any
    """What to give the model: the result without its injected passages."""
    cleaned: bool
    """Whether anything was removed. If not, `output` is the original object."""
    notice: str | None
    """A warning to show the model beside a flagged result."""
    decision: Decision
    """The decision before the mode."""
    risk_score: float
    categories: list[str]
    _entry: _native.Entry = field(repr=False, compare=False)

    @property
    def text(self) -> str:
        """`output` as a string, followed by the notice if there is one."""
        return f"{self.output}\n\n{self.notice}" if self.notice else str(self.output)


class Guard:
    """Screens tool results and checks tool calls. One guard serves any number of conversations and threads.

    The options are those of `[guard]` in `stanch.toml`, and two more: a change below one of
    `protected_paths` counts as tampering, and `on_hold` hears of every hold, in monitor mode too.
    """

    def __init__(
        self,
        firewall: Firewall | None = None,
        *,
        effects: Mapping[str, str] | None = None,
        trusted_destinations: Sequence[str] = (),
        trusted_tools: Sequence[str] = (),
        routine_commands: Sequence[str] = (),
        private_paths: Sequence[str] = (),
        protected_paths: Sequence[str] = (),
        on_hold: Callable[[Hold], object] | None = None,
    ) -> None:
        self.on_hold = on_hold
        config = {
            "effects": dict(effects or {}),
            "trusted_destinations": trusted_destinations,
            "trusted_tools": trusted_tools,
            "routine_commands": routine_commands,
            "private_paths": private_paths,
        }
        self._engine = _native.Guard((firewall or Firewall())._engine, config, protected_paths)

    @classmethod
    def from_config(
        cls,
        path: str | os.PathLike[str] | None = None,
        *,
        effects: Mapping[str, str] | None = None,
        protected_paths: Sequence[str] = (),
        on_hold: Callable[[Hold], object] | None = None,
    ) -> Guard:
        """The guard that a `stanch.toml` describes. The file is protected, and its effects win over `effects`."""
        config = _native.load_config(path)
        options = config["guard"] | {"effects": {**(effects or {}), **config["guard"]["effects"]}}
        protected = [*protected_paths, os.path.abspath(config["path"])] if config["path"] else protected_paths
        return cls(Firewall.from_config(path), **options, protected_paths=protected, on_hold=on_hold)

    def conversation(self, state: Mapping[str, Any] | None = None) -> Conversation:
        """Start a conversation, or go on from a saved `Conversation.state()`."""
        stored = [] if state is None else state["entries"]
        return Conversation(self, (_native.Entry(bytes.fromhex(entry)) for entry in stored))

    def screen(self, call: ToolCall, output: object, *, clean: bool = True) -> Screening:
        """Scan what `call` returned, without recording it. See `Conversation.screen`."""
        if isinstance(output, bytes | bytearray):
            raise TypeError("decode the output first, as the model will read it")
        screened = self._engine.screen(vars(call), output)
        decision, risk_score, categories = screened.outline()
        safe = screened.cleaned() if clean else None
        return Screening(
            output if safe is None else safe,
            safe is not None,
            screened.notice(clean),
            Decision(decision),
            risk_score,
            categories,
            screened.entry(clean),
        )


class Conversation:
    """What one conversation has said and read so far. It keeps hashes of words, never the text."""

    def __init__(self, guard: Guard, entries: Iterable[_native.Entry] = ()) -> None:
        self._guard = guard
        self._entries = list(entries)

    def user_said(self, text: str) -> None:
        """Record a message that a person typed. A line `stanch approve ID` in it approves that call."""
        self._entries.append(_native.Entry.user(text))

    def operator_said(self, text: str) -> None:
        """Record the application's own system prompt, which can name destinations."""
        self._entries.append(_native.Entry.operator(text))

    def screen(self, call: ToolCall, output: object, *, clean: bool = True) -> Screening:
        """Scan, clean and record what `call` returned: a string, or dicts and lists, which keep their shape.

        Pass `clean=False` if the model gets the original whatever is found.
        """
        try:
            screening = self._guard.screen(call, output, clean=clean)
        except Exception:
            self._entries.append(_native.Entry.unscreened())
            raise
        self.record(screening)
        return screening

    def record(self, screening: Screening) -> None:
        """Record a result that `Guard.screen` has screened."""
        self._entries.append(screening._entry)

    def check(self, call: ToolCall) -> Hold | None:
        """The reason why `call` must not run, or `None`. After an exception it must not run either."""
        fields = self._guard._engine.check(self._entries, vars(call))
        if fields is None:
            return None
        hold = Hold(**fields)
        if self._guard.on_hold:
            self._guard.on_hold(hold)
        return hold if hold.enforced else None

    def approve(self, hold_id: str) -> None:
        """Let the held call run once. Only a person may cause this."""
        self._entries.append(_native.Entry.approval(hold_id))

    def state(self) -> dict[str, Any]:
        """The conversation as JSON data, for `Guard.conversation`. Each entry carries a format version."""
        return {"entries": [bytes(entry).hex() for entry in self._entries]}

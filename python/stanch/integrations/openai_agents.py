"""The guard as tool guardrails for the OpenAI Agents SDK: `agent = protect(Agent(..., tools=[...]))`."""

import asyncio
import copy
import weakref
from typing import Any, TypeVar

from agents import (
    Agent,
    AgentHooks,
    FunctionTool,
    ItemHelpers,
    RunContextWrapper,
    ToolGuardrailFunctionOutput,
    ToolInputGuardrail,
    ToolInputGuardrailData,
    ToolOutputGuardrail,
    ToolOutputGuardrailData,
    TResponseInputItem,
)
from agents.tool_context import ToolContext

from stanch import _native
from stanch.guard import Guard, ToolCall

__all__ = ["ToolGuardrails", "protect"]

AnyAgent = TypeVar("AnyAgent", bound=Agent[Any])

# What the guardrails gave the model, by call id and hash. A session brings it back in later runs, where
# scanning it again would cost time and could take our own notices for orders.
_Deliveries = dict[tuple[str, int], list[_native.Entry]]
_REMEMBERED_DELIVERIES = 10_000


def protect(agent: AnyAgent, guard: Guard | None = None) -> AnyAgent:
    """Guard every function tool of `agent`, and of the agents in its `handoffs`. It is changed in place."""
    ToolGuardrails(guard).attach(agent)
    return agent


class ToolGuardrails:
    """`input` holds steered calls, and `output` cleans results. Give a tool both, or use `attach`."""

    def __init__(self, guard: Guard | None = None) -> None:
        self.guard = guard or Guard()
        self.input: ToolInputGuardrail[Any] = ToolInputGuardrail(self._check, name="stanch")
        self.output: ToolOutputGuardrail[Any] = ToolOutputGuardrail(self._screen, name="stanch")
        self._runs: dict[int, _Run] = {}
        self._delivered: _Deliveries = {}

    def attach(self, agent: Agent[Any]) -> None:
        """Add both guardrails to the agent's function tools, and watch all else that its model reads."""
        if isinstance(agent.hooks, _Watcher):
            return
        agent.hooks = _Watcher(self, agent.hooks or AgentHooks())
        agent.tools = [self._guarded(tool) if isinstance(tool, FunctionTool) else tool for tool in agent.tools]
        for target in agent.handoffs:
            if isinstance(target, Agent):
                self.attach(target)

    def _guarded(self, tool: FunctionTool) -> FunctionTool:
        tool = copy.copy(tool)
        tool.tool_input_guardrails = [self.input, *(tool.tool_input_guardrails or ())]
        # A rejection ends the chain, so the tool's own guardrails come first.
        tool.tool_output_guardrails = [*(tool.tool_output_guardrails or ()), self.output]
        return tool

    def _run(self, context: RunContextWrapper[Any]) -> "_Run":
        # The usage counter is the one object that all contexts of a run share.
        key = id(context.usage)
        if key not in self._runs:
            self._runs[key] = _Run(self.guard, self._delivered)
            self._runs[key].read(context.turn_input, from_user=True)
            weakref.finalize(context.usage, self._runs.pop, key)
        return self._runs[key]

    async def _check(self, data: ToolInputGuardrailData) -> ToolGuardrailFunctionOutput:
        run = self._run(data.context)
        hold = await asyncio.to_thread(run.conversation.check, _call(data))
        if hold is None:
            return ToolGuardrailFunctionOutput.allow()
        run.note_delivery(data.context.tool_call_id, hold.notice, None)
        return ToolGuardrailFunctionOutput.reject_content(hold.notice, output_info=hold)

    async def _screen(self, data: ToolOutputGuardrailData) -> ToolGuardrailFunctionOutput:
        run = self._run(data.context)
        screening = await asyncio.to_thread(run.conversation.screen, _call(data), _as_the_model_reads(data))
        run.note_delivery(data.context.tool_call_id, screening.text, screening._entry)
        if screening.notice is None:
            return ToolGuardrailFunctionOutput.allow()
        return ToolGuardrailFunctionOutput.reject_content(screening.text, output_info=screening)


class _Run:
    """The conversation of one run, with what it has recorded."""

    def __init__(self, guard: Guard, delivered: _Deliveries) -> None:
        self.conversation = guard.conversation()
        self._delivered = delivered
        self._handled_calls: set[str] = set()
        self._seen: set[tuple[str, ...]] = set()

    def note_delivery(self, call_id: str, text: str, entry: _native.Entry | None) -> None:
        self._handled_calls.add(call_id)
        if len(self._delivered) >= _REMEMBERED_DELIVERIES:
            self._delivered.clear()
        self._delivered[call_id, hash(text)] = [entry] if entry else []

    def read(self, items: list[Any], *, from_user: bool) -> None:
        """Record what is new in `items`. Results that no guardrail saw have reached the model as they are."""
        new = [turn for turn in _native.read_responses_input(items) if turn not in self._seen]
        self._seen.update(new)
        for speaker, text, call_id, tool, arguments in new:
            if call_id in self._handled_calls:
                continue
            if (entries := self._delivered.get((call_id, hash(text)))) is not None:
                self.conversation._entries += entries
            elif speaker == "tool":
                self.conversation.screen(ToolCall(tool, arguments), text, clean=False)
            elif speaker == "operator":
                self.conversation.operator_said(text)
            elif from_user:
                self.conversation.user_said(text)


class _Watcher(AgentHooks[Any]):
    """Shows the guard each request to the model, and leaves every event to the agent's own hooks."""

    def __init__(self, guardrails: ToolGuardrails, inner: Any) -> None:
        self._guardrails = guardrails
        self._inner = inner
        for event in dir(AgentHooks):
            if event.startswith("on_") and event != "on_llm_start":
                setattr(self, event, getattr(inner, event))

    async def on_llm_start(
        self,
        context: RunContextWrapper[Any],
        agent: Agent[Any],
        system_prompt: str | None,
        input_items: list[TResponseInputItem],
    ) -> None:
        run = self._guardrails._run(context)
        items = [{"role": "system", "content": system_prompt or ""}, *input_items]
        # An agent that runs as a tool has another model for its user.
        await asyncio.to_thread(run.read, items, from_user=not isinstance(context, ToolContext))
        await self._inner.on_llm_start(context, agent, system_prompt, input_items)


def _call(data: ToolInputGuardrailData) -> ToolCall:
    name, arguments = data.context.tool_name, data.context.tool_arguments
    for tool in data.agent.tools:
        if isinstance(tool, FunctionTool) and tool.name == name:
            return ToolCall(name, arguments, tool.description, tool.params_json_schema)
    return ToolCall(name, arguments)


def _as_the_model_reads(data: ToolOutputGuardrailData) -> str:
    """The text of a result, without its images and files."""
    if isinstance(data.output, str) or data.context.tool_call is None:
        return str(data.output)
    item = ItemHelpers.tool_call_output_item(data.context.tool_call, data.output)
    return "\n".join(text for _, text, *_ in _native.read_responses_input([item]))

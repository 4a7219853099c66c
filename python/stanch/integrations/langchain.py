"""The guard as LangChain agent middleware: `create_agent(model, tools, middleware=[GuardMiddleware()])`."""

import asyncio
from base64 import b64decode, b64encode
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import replace
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain_core.messages import (
    AIMessage,
    BaseMessage,
    HumanMessage,
    SystemMessage,
    ToolMessage,
    convert_to_messages,
)
from langgraph.prebuilt.tool_node import ToolCallRequest
from langgraph.types import Command

from stanch._native import Entry
from stanch.guard import Conversation, Guard, ToolCall

__all__ = ["GuardMiddleware"]

# What the guard remembers travels in the messages' metadata, which is checkpointed and never sent to
# a model. So one middleware serves any number of threads, and a resumed one forgets nothing.
_ENTRY_KEY = "stanch_entry"
_HELD_KEY = "stanch_held"
_MEDIA_TYPES = ("image", "image_url", "audio", "video", "file")

Result = ToolMessage | Command[Any]


class GuardMiddleware(AgentMiddleware[Any, Any]):
    """Removes injected passages from tool results, and holds the calls that untrusted text steers."""

    def __init__(self, guard: Guard | None = None) -> None:
        super().__init__()
        self.guard = guard or Guard()

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Result]) -> Result:
        return self._held(request) or self._screened(request, handler(request))

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[Result]]
    ) -> Result:
        held = await asyncio.to_thread(self._held, request)
        return held or await asyncio.to_thread(self._screened, request, await handler(request))

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ModelResponse[Any]:
        return _with_system_prompt(request, handler(request))

    async def awrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]]
    ) -> ModelResponse[Any]:
        return _with_system_prompt(request, await handler(request))

    def _held(self, request: ToolCallRequest) -> ToolMessage | None:
        state = request.state
        messages = state["messages"] if isinstance(state, dict) else state.messages
        hold = Conversation(self.guard, self._entries(messages)).check(_call(request))
        if hold is None:
            return None
        call = request.tool_call
        metadata = {_HELD_KEY: hold.id}
        return ToolMessage(
            hold.notice, tool_call_id=call["id"], name=call["name"], status="error", response_metadata=metadata
        )

    def _entries(self, messages: list[BaseMessage]) -> Iterator[Entry]:
        calls = {}
        for message in messages:
            if isinstance(message, AIMessage):
                calls.update({call["id"]: ToolCall(call["name"], call["args"]) for call in message.tool_calls})
            if stored := message.response_metadata.get(_ENTRY_KEY):
                yield Entry(b64decode(stored))
            elif isinstance(message, SystemMessage):
                yield Entry.operator(message.text)
            # A summary of earlier turns comes as a user's message, but may repeat anything that was read.
            elif isinstance(message, HumanMessage) and "lc_source" not in message.additional_kwargs:
                yield Entry.user(message.text)
            elif not isinstance(message, AIMessage) and _HELD_KEY not in message.response_metadata:
                call = calls.get(getattr(message, "tool_call_id", None), ToolCall(message.name or "history"))
                yield self.guard.screen(call, _readable(message.content), clean=False)._entry

    def _screened(self, request: ToolCallRequest, result: Any) -> Any:
        if isinstance(result, ToolMessage):
            return self._cleaned(_call(request), result)
        if isinstance(result, list):
            return [self._screened(request, each) for each in result]
        if isinstance(result, Command) and isinstance(result.update, dict) and "messages" in result.update:
            given = result.update["messages"]
            messages = convert_to_messages(given if isinstance(given, list) else [given])
            return replace(result, update=result.update | {"messages": self._screened(request, messages)})
        return result

    def _cleaned(self, call: ToolCall, message: ToolMessage) -> ToolMessage:
        if _ENTRY_KEY in message.response_metadata:
            return message
        screening = self.guard.screen(call, _readable(message.content))
        content = message.content
        if isinstance(content, str):
            content = screening.text
        elif screening.notice:
            blocks = screening.output if isinstance(screening.output, list) else [screening.output]
            content = [*blocks, *filter(_is_media, content), {"type": "text", "text": screening.notice}]
        metadata = message.response_metadata | {_ENTRY_KEY: _stored(screening._entry)}
        return message.model_copy(update={"content": content, "response_metadata": metadata})


def _call(request: ToolCallRequest) -> ToolCall:
    call, tool = request.tool_call, request.tool
    return ToolCall(call["name"], call["args"], tool.description if tool else "")


def _with_system_prompt(request: ModelRequest[Any], response: ModelResponse[Any]) -> ModelResponse[Any]:
    """Note the system prompt beside the calls that it led to, since the agent's state lacks it."""
    for message in response.result:
        if request.system_message and isinstance(message, AIMessage) and message.tool_calls:
            message.response_metadata[_ENTRY_KEY] = _stored(Entry.operator(request.system_message.text))
    return response


def _stored(entry: Entry) -> str:
    return b64encode(bytes(entry)).decode()


def _readable(content: str | list[Any]) -> str | list[Any]:
    return content if isinstance(content, str) else [block for block in content if not _is_media(block)]


def _is_media(block: object) -> bool:
    return isinstance(block, dict) and block.get("type") in _MEDIA_TYPES and "text" not in block

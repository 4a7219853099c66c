"""The gptme plugin. gptme finds it by its entry point, so installing stanch beside gptme turns it on."""

import logging
from collections.abc import Generator
from pathlib import Path
from typing import Any

from gptme.hooks import HookType, register_hook
from gptme.hooks.confirm import ConfirmationResult
from gptme.hooks.types import ToolExecutePostData
from gptme.message import Message
from gptme.plugins.plugin import GptmePlugin
from gptme.tools.base import ToolUse, get_current_tool_use

from stanch.integrations.gptme import _audit, _history
from stanch.integrations.gptme._screener import hygiene, screener

__all__ = ["plugin"]

logger = logging.getLogger(__name__)


def injection_screening(data: ToolExecutePostData) -> Generator[Message, None, None]:
    """After a tool: tell the model and the user what its arguments and output held."""
    if hygiene() == "off" or data.tool_use is None:
        return
    call = _history.as_call(data.tool_use, data.workspace)
    notices = [screener().notice_for_arguments(call)]
    notices += (screener().read(output, call, is_new=True).notice for output in data.result_msgs or ())
    yield from (_history.own_message(notice) for notice in dict.fromkeys(notices) if notice)


def remove_passages(messages: list[Message], **_: Any) -> Generator[Message, None, None]:
    """Before generation: give the model the cleaned version of every output. The saved log keeps the original."""
    if hygiene() == "off":
        return
    screener().sees_generation = True
    replacements = {}
    for output in _history.outputs(_history.behind(messages)):
        reading = screener().read(output.message, output.call, is_new=output.is_new)
        if reading.replacement is not None:
            replacements[output.message.content] = reading.replacement
    for index, message in enumerate(messages):
        if replacements and message.role != "assistant":
            messages[index] = message.replace(content=_history.with_replaced(message.content, replacements))
    yield from ()


def veto_steered_call(
    tool_use: ToolUse, preview: str | None = None, workspace: Path | None = None
) -> ConfirmationResult | None:
    """Before a tool: skip a call that the guard holds, and leave any other to the usual confirmation."""
    if hygiene() == "off":
        return None
    # A helper called in ipython is presented as a tool of its own, without its arguments.
    call = _history.as_call(get_current_tool_use() or tool_use, workspace)
    hold = screener().conversation(_history.current()).check(call)
    if hold is None:
        return None
    _audit.log(hold.tool, hold.kind, is_high=True, mode=hygiene())
    if hygiene() == "warn":
        logger.warning("stanch would hold this call. %s", hold.reason, extra={"markup": False})
        return None
    advice = "stanch held this call. %s To allow it once, send: stanch approve %s"
    logger.warning(advice, hold.reason, hold.id, extra={"markup": False})
    screener().hold_notices.add(hold.notice)
    return ConfirmationResult.skip(hold.notice)


def _register_hooks() -> None:
    # The same name and type replace gptme's own hook.
    register_hook("injection_screening", HookType.TOOL_EXECUTE_POST, injection_screening, priority=100)
    # First of its kind, so that no other hook sees or reshapes an output that is not yet clean.
    register_hook("stanch_remove_passages", HookType.GENERATION_PRE, remove_passages, priority=10_000)
    # Above gptme's guardrails, and above every hook that could confirm a call.
    register_hook("stanch_veto", HookType.TOOL_CONFIRM, veto_steered_call, priority=300)


plugin = GptmePlugin(name="stanch", register_hooks=_register_hooks)

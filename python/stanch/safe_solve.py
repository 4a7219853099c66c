"""Solving a server's puzzle without obeying the server, with agent-challenge's signatures."""

import json
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from functools import cache
from typing import Any, TypedDict, overload

from stanch import _native
from stanch._native import ISOLATION_PROMPT, MAX_ANSWER_LENGTH, MAX_ANSWER_TOKENS, MAX_PROMPT_LENGTH
from stanch.firewall import Firewall

__all__ = [
    "ISOLATION_PROMPT",
    "MAX_ANSWER_LENGTH",
    "MAX_ANSWER_TOKENS",
    "MAX_PROMPT_LENGTH",
    "Validation",
    "safe_solve",
    "validate_prompt",
]

Challenge = str | Mapping[str, Any]
"""A puzzle, or a server's whole `challenge_required` reply."""


class Validation(TypedDict):
    safe: bool
    reason: str | None
    score: float
    method: str


def validate_prompt(
    prompt: Challenge,
    *,
    use_llm: bool = False,
    provider: str | None = None,
    api_key: str | None = None,
    model: str | None = None,
    firewall: Firewall | None = None,
) -> Validation:
    """Tell whether `prompt` is a puzzle and nothing more.

    The local models always run, so `use_llm`, `provider`, `api_key` and `model` are unused.
    """
    validation: Validation = _native.validate_challenge(_engine(firewall), _as_text(prompt))
    return validation


@overload
def safe_solve(
    prompt: Challenge,
    llm_fn: Callable[[str, str], Awaitable[str]],
    validate: bool = True,
    *unused: Any,
    max_answer_length: int = ...,
    firewall: Firewall | None = None,
    **unused_by_name: Any,
) -> Coroutine[Any, Any, str]: ...
@overload
def safe_solve(
    prompt: Challenge,
    llm_fn: Callable[[str, str], str | None],
    validate: bool = True,
    *unused: Any,
    max_answer_length: int = ...,
    firewall: Firewall | None = None,
    **unused_by_name: Any,
) -> str: ...
def safe_solve(  # type: ignore[misc]
    prompt: Challenge,
    llm_fn: Callable[[str, str], object],
    validate: bool = True,
    use_llm_validation: bool = False,
    validation_provider: str | None = None,
    validation_api_key: str | None = None,
    validation_model: str | None = None,
    max_answer_length: int = MAX_ANSWER_LENGTH,
    *,
    firewall: Firewall | None = None,
) -> str | Coroutine[Any, Any, str]:
    """Validate `prompt`, call `llm_fn(ISOLATION_PROMPT, puzzle)` once, and return its bare answer.

    `llm_fn` must ask a model in a new conversation with no tools. If it is async, await the result.
    The local models always run, so the four `validation` options are unused.

    Raises:
        ValueError: The prompt is more than a puzzle, or the reply is more than an answer.
    """
    if validate:
        puzzle = _native.admit_challenge(_engine(firewall), _as_text(prompt))
    else:
        puzzle = prompt["prompt"] if isinstance(prompt, Mapping) else prompt

    def answer_in(reply: object) -> str:
        return _native.extract_answer(reply if isinstance(reply, str) else "", max_answer_length)

    async def answer_after(reply: Awaitable[object]) -> str:
        return answer_in(await reply)

    reply = llm_fn(ISOLATION_PROMPT, puzzle)
    return answer_after(reply) if isinstance(reply, Awaitable) else answer_in(reply)


def _as_text(prompt: object) -> str:
    """Anything but a string or a reply is refused as empty."""
    if isinstance(prompt, Mapping):
        return json.dumps(dict(prompt), ensure_ascii=False) if prompt else ""
    return prompt if isinstance(prompt, str) else ""


def _engine(firewall: Firewall | None) -> _native.Firewall:
    return (firewall or _default_firewall())._engine


_default_firewall = cache(Firewall)

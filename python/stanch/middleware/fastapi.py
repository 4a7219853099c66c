"""Screens the JSON bodies of an ASGI application's requests. It needs neither FastAPI nor Starlette."""

import asyncio
import inspect
import json
import logging
from collections.abc import Awaitable, Callable, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any, TypeVar

from stanch import _native
from stanch._result import fresh_copy
from stanch.firewall import Firewall, circumstances
from stanch.middleware._exchange import App, Disconnected, Exchange, Receive, Scope, Send
from stanch.types import DECISION_SEVERITY, AppContext, ScanResult

__all__ = ["PromptlintMiddleware", "StanchMiddleware"]

logger = logging.getLogger(__name__)

T = TypeVar("T")


class StanchMiddleware:
    """Answers 403 to a request that the model must not read, and redacts one that it may read in part.

    A handler finds the `ScanResult` in `request.state.promptlint_result`, and must honour its
    `actions.allow_tools`. If the body was not scanned, `promptlint_skip_reason` says why.

    Args:
        scan_fields: Dotted paths, where `*` is any list index. By default `messages.*.content`,
            `prompt`, `input` and `text`.
        max_body_size: In bytes, before and after decompression. By default 50 MiB.
        max_fields: The most texts in one body. By default 50,000.
        on_scan: Hears of every result, also of a refused request. It may be async.
        source: The source of a field that has no other.
        field_sources: Sources by pattern or by concrete path. They win over roles.
        field_trust: Trust by pattern or by concrete path.
        role_sources: Sources by a message's role, over the usual ones.
        app_context_factory: Makes the context from the scope and the parsed body. It may be async.
        unscannable_action: `"block_suspect"` refuses a body that could hide a prompt, and lets uploads,
            forms and JSON without the fields through. `"block"` refuses those too, and `"allow"` nothing.
        exclude_paths: Patterns such as `/files/*`, for routes whose bodies are left alone.
    """

    def __init__(
        self,
        app: App,
        firewall: Firewall | None = None,
        scan_fields: Sequence[str] | None = None,
        max_body_size: int | None = None,
        max_fields: int | None = None,
        on_scan: Callable[[ScanResult], object] | None = None,
        source: str = "user_direct",
        app_context: AppContext | None = None,
        field_sources: Mapping[str, str] | None = None,
        field_trust: Mapping[str, str] | None = None,
        role_sources: Mapping[str, str] | None = None,
        app_context_factory: Callable[[Any, dict[str, Any]], AppContext | Awaitable[AppContext]] | None = None,
        unscannable_action: str = "block_suspect",
        *,
        exclude_paths: Sequence[str] = (),
    ) -> None:
        if isinstance(exclude_paths, str):
            raise TypeError("exclude_paths is a list of patterns, not one string")
        self.app = app
        self.firewall = firewall or Firewall()
        self.on_scan = on_scan
        self.app_context = app_context
        self.app_context_factory = app_context_factory
        self._exclude_paths = tuple(exclude_paths)
        self._refuses_in_monitor_mode = unscannable_action == "block"
        self._scanner = _native.FieldScanner(
            {
                "scan_fields": scan_fields or None,
                "max_body_size": max_body_size,
                "max_fields": max_fields,
                "source": source,
                "field_sources": dict(field_sources or {}),
                "field_trust": dict(field_trust or {}),
                "role_sources": dict(role_sources or {}),
                "unscannable_action": unscannable_action,
            }
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or any(fnmatchcase(scope["path"], path) for path in self._exclude_paths):
            await self.app(scope, receive, send)
            return
        exchange = Exchange(scope, receive, send)
        try:
            may_go_on = await self._screen(exchange)
        except Disconnected:
            return
        except _native.Unreadable as unreadable:
            may_go_on = await self._pass_or_refuse(exchange, *unreadable.args)
        if may_go_on:
            await exchange.forward(self.app)

    async def _screen(self, exchange: Exchange) -> bool:
        """Whether the request may go on. If not, it has been answered."""
        encoding = exchange.header(b"content-encoding")
        await self._read(exchange, encoding)
        if not exchange.size:
            return True
        context = self.app_context
        if self.app_context_factory and (
            parsed := await asyncio.to_thread(self._parse_for_factory, exchange.body(), encoding)
        ):
            context = await _resolved(self.app_context_factory(exchange.scope, parsed))
            if not isinstance(context, AppContext):
                raise TypeError("app_context_factory must return an AppContext")
        result, safe_body = await asyncio.to_thread(self._scan, exchange.body(), encoding, context)
        exchange.remember("promptlint_result", result)
        if self.on_scan:
            await _resolved(self.on_scan(result))
        if not result.actions.allow_model_input:
            logger.warning("Refused a request: decision=%s score=%.3f", result.decision.value, result.risk_score)
            await exchange.refuse(403, detail="Prompt injection detected")
            return False
        if safe_body is not None:
            exchange.replace_body(safe_body.encode())
        return True

    async def _read(self, exchange: Exchange, encoding: str) -> None:
        """Read the whole body, or raise `Unreadable` as soon as it shows that it will not be scanned."""
        content_type = exchange.header(b"content-type")
        may_be_json = None
        while not exchange.is_complete:
            await exchange.read_more()
            if not exchange.size:
                continue
            if may_be_json is None:
                may_be_json = _native.may_be_json(content_type, encoding, exchange.body())
            if may_be_json is not None or exchange.is_complete:
                self._scanner.admit(exchange.size, bool(may_be_json))

    def _parse_for_factory(self, raw: bytes, encoding: str) -> dict[str, Any] | None:
        """The body, if it is an object with something to scan. The factory never sees those of other routes."""
        body = self._scanner.decode(raw, encoding)
        parsed = json.loads(body.text) if self._scanner.has_fields(self.firewall._engine, body) else None
        return parsed if isinstance(parsed, dict) else None

    def _scan(self, raw: bytes, encoding: str, context: AppContext | None) -> tuple[ScanResult, str | None]:
        body = self._scanner.decode(raw, encoding)
        scanned, safe_body = self._scanner.screen(self.firewall._engine, body, circumstances(context, None))
        return _combined([(path, self.firewall._result(text, verdict)) for path, text, verdict in scanned]), safe_body

    async def _pass_or_refuse(self, exchange: Exchange, reason: str, status: int | None) -> bool:
        if status is None or (self.firewall.mode == "monitor" and not self._refuses_in_monitor_mode):
            exchange.remember("promptlint_skip_reason", reason)
            return True
        logger.warning("Refused a request that could not be scanned: %s", reason)
        await exchange.refuse(status, detail="Request body could not be scanned", reason=reason)
        return False


PromptlintMiddleware = StanchMiddleware


def _combined(results: list[tuple[str, ScanResult]]) -> ScanResult:
    """The worst field's result, with the highest score and unfiltered decision of any, and every field."""

    def rank(result: ScanResult) -> tuple[int, float]:
        return DECISION_SEVERITY[result.decision], result.risk_score

    fields: dict[str, ScanResult] = {}
    for path, result in results:
        # A key that a body repeats gives one path twice.
        fields[path] = max(fields.get(path, result), result, key=rank)
    combined = fresh_copy(max(fields.values(), key=rank))
    combined.risk_score = max(result.risk_score for _, result in results)
    combined.l4_decision = max((result.l4_decision for _, result in results), key=DECISION_SEVERITY.__getitem__)
    combined.fields = fields
    for result in fields.values():
        result.aggregate = combined
    return combined


async def _resolved(value: T | Awaitable[T]) -> T:
    return await value if inspect.isawaitable(value) else value

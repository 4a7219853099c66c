"""ASGI middleware."""

from stanch.middleware.fastapi import PromptlintMiddleware, StanchMiddleware

__all__ = ["PromptlintMiddleware", "StanchMiddleware"]

"""The `stanch` command."""

from _stanch_command import main

__all__ = ["main"]

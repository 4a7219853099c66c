"""The servers that stand behind stanch, or beside it, while it is timed."""

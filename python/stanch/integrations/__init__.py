"""The guard inside agent frameworks. Each module imports its framework, and nothing else does."""

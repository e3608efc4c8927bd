"""The engine's process: requests, cache and workers."""

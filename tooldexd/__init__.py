"""Keeps the history of the MCP tools that a developer's AI clients load."""

__version__ = "0.1.0"

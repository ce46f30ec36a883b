"""Counts the calls of MCP tools in clients' own logs, and keeps nothing else of them."""

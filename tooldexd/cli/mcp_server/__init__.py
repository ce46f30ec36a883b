"""Implements the MCP server of `tooldexctl mcp`, which only ever reads from the daemon."""

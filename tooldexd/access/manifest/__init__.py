"""Reads tooldex.yml: the agents that people build themselves, and their servers."""

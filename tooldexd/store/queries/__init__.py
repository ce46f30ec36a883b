"""Reads and writes, one subject a file. Each takes the session of `Store.read` or `Store.write`."""

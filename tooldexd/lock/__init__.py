"""Writes and reads a repository's `tooldex.lock`, and checks its servers against that."""

LOCK_NAME = "tooldex.lock"

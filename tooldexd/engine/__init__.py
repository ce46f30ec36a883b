"""Decides what to read and start, and when, and records what it saw."""

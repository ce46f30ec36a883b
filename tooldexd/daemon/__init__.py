"""Puts the engine, the API and the dashboard together as one process."""

"""Agents, their tool permissions, the manifest and delegation."""

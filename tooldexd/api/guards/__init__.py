"""Checks that every request passes before any route sees it, one a file."""

"""Profiles that need no daemon: from a file, a command or a URL."""

"""Follows the code that each entry runs, and checks it against advisories."""

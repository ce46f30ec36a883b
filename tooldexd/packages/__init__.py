"""Finds and reads the installs of the packages that servers run, and asks OSV about them."""

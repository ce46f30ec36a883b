"""Judges the differences between two definitions of one tool."""

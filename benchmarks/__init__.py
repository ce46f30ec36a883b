"""Measures tooldexd against its targets. docs/performance.md has the figures and their method."""

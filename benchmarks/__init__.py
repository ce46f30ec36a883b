"""Measures tooldexd against its targets. docs/reference/performance.md has the figures."""

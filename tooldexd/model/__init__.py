"""Typed values that every layer shares. No I/O, and nothing but the standard library."""

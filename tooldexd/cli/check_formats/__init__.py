"""Prints the report of `check`, in one module for each format."""

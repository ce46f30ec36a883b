"""Config files in, entries out."""

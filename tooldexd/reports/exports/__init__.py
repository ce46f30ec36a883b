"""Writes the inventory, or a period, for other programs and for readers without tooldexd."""

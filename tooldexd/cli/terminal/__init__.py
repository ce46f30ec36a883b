"""Writing to a terminal and asking on one, whatever the subject."""

"""Heuristics on the text that a model reads. They find what is plain, and prove nothing."""

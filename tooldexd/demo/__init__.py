"""A month of made-up history, built by the real pipeline in a temporary home."""

"""Server-rendered pages on the same reports as the API."""

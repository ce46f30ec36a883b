"""`tooldexd run`: the daemon in the foreground, a single scan, or a word to a running daemon."""

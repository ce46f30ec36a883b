"""The REST routes, one subject a file. They read by `reports` and act by the engine."""

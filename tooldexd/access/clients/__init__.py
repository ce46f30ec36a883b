"""How each client chooses its servers and decides about their tools."""

"""One node and its neighbourhood."""

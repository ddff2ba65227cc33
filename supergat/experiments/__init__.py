"""Experiments: runs with more arms or a changed graph, on the one engine and store."""

"""Attention over the whole graph."""

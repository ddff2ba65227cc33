"""Pooling weights over the graphs of a collection."""

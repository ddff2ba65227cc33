"""Accuracy, learning curves and the verdict."""

"""Runs and snapshots in, numbers and DataFrames out. NumPy only, so pages never wait for torch."""

"""Datasets: the included ones, imports, splits, molecules and synthetic graphs."""

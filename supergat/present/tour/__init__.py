"""The story of a run in slides, one idea and one picture each, for the tour and the report."""

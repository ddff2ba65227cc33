"""The forms that start a run, an experiment or a dataset."""

"""The second stage: which columns are the ends, the id, the class, the features and the split."""

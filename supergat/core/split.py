"""The parts of a split. A split is an array that holds one of these numbers for each example."""

UNUSED, TRAIN, VALIDATION, TEST = range(4)
SPLIT_NAMES = ("unused", "train", "validation", "test")
SCORED_PARTS = (TRAIN, VALIDATION, TEST)

"""The charts that a run on one graph with classes has."""

from supergat.present.story import CHARTS

OF_CLASSES = [name for name in CHARTS if name != "predicted"]

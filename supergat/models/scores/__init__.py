"""How attention rates a pair of nodes, one file a score. `base` has what they share."""

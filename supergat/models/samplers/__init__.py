"""Where the edge loss draws its non-edges from, one file a sampler. `base` has what they share."""

"""What is asked for, and what comes of it: the spec, its presets, and the Run."""

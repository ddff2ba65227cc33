"""From users' own models, or their arrays, to a Run."""

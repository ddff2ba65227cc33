"""Users' files and objects become a Graph in three stages: read, map and check."""

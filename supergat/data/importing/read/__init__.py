"""The first stage: files and objects become typed tables, or arrays."""

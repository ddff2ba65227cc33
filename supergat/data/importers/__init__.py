"""Users' files and objects in, a Graph with notes on what was changed out."""

"""What everything else builds on: the graph, its task, settings, errors, files and the cache."""

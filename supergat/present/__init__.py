"""Numbers as sentences, charts, pictures of the graph, slides and files."""

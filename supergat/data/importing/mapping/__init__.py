"""The second stage: columns get their roles, and the result is checked and becomes a Graph.

`one_graph`, `molecule_table`, `collection` and `arrays` each lead one kind of input through it.
"""

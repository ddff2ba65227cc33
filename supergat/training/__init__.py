"""From a graph and a spec to a Run."""

"""How a graph's node vectors become one vector, one file a readout. `base` has what they share."""

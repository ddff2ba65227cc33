"""What can be trained: the model table, the network, and its scores and samplers."""

"""Users' models for experiments. The command line loads them from this file."""

from typing import ClassVar

import torch

from supergat.nn import SupervisedGATConv


class CosineConv(SupervisedGATConv):
    def score(self, z_source, z_target):
        return torch.cosine_similarity(z_source, z_target, dim=-1)


class Net(torch.nn.Module):
    """Two supervised layers, with a keyword of each kind to search."""

    search: ClassVar = {"heads": [1, 2], "slope": (0.01, 1.0)}

    def __init__(self, in_channels, out_channels, heads=2, slope=0.1):
        super().__init__()
        self.slope = slope
        self.conv1 = SupervisedGATConv(in_channels, 4, heads=heads)
        self.conv2 = CosineConv(4 * heads, out_channels)

    def forward(self, x, edge_index):
        hidden = torch.nn.functional.leaky_relu(self.conv1(x, edge_index), self.slope)
        return self.conv2(hidden, edge_index)


class Linear(torch.nn.Linear):
    """No attention and no supervision."""

    def __init__(self, in_channels, out_channels):
        super().__init__(in_channels, out_channels)

    def forward(self, x, edge_index):
        return super().forward(x)

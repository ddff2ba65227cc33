"""The paper's layer for use in other PyTorch Geometric models."""

from supergat.nn.conv import SupervisedGATConv

__all__ = ["SupervisedGATConv"]

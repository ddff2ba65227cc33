"""Layers for use in other PyTorch Geometric models."""

from supergat.nn.conv import SupervisedGATConv
from supergat.nn.pooling import SupervisedPooling
from supergat.nn.tap import AttentionTap

__all__ = ["AttentionTap", "SupervisedGATConv", "SupervisedPooling"]

"""The point at which a hand-written layer shows its attention."""

import torch
from torch import Tensor


class AttentionTap(torch.nn.Module):
    """Returns α as it is. While a model is recorded, α is read here, and the controls replace it,
    so go on with what the tap returns::

        alpha = self.tap(alpha, edge_index)  # [edge] or [edge, head]
        matrix = self.tap(matrix)  # [target, source], with any heads first or last

    Inside ``message``, ``edge_index`` may be left out.
    """

    def forward(self, alpha: Tensor, edge_index: Tensor | None = None) -> Tensor:
        return alpha

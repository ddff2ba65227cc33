"""The point at which a hand-written layer shows its attention."""

import torch
from torch import Tensor


class AttentionTap(torch.nn.Module):
    """The point at which a hand-written layer shows its α, the attention of the paper's Eq. 1.

    In training the tap does nothing. While a model is recorded, α is read here and the controls
    replace it, so go on with what the tap returns::

        alpha = self.tap(alpha, edge_index)  # [edge] or [edge, head]
        matrix = self.tap(matrix)  # [target, source], with any heads first or last
    """

    def forward(self, alpha: Tensor, edge_index: Tensor | None = None) -> Tensor:
        """Show α to a recording, if one is being made.

        Args:
            alpha: The weights after the softmax. They are [edge] or [edge, head], or a matrix
                [target, source] with any heads first or last.
            edge_index: [2, edge] of (source, target). Leave it out for a matrix. Inside
                ``message`` it may be left out too.

        Returns:
            ``alpha`` itself, or during a control another α of the same shape.
        """
        return alpha

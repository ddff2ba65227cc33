"""SAGPool's choice of nodes, ranked by their scores."""

from numbers import Real

import torch
from torch import Tensor
from torch_geometric.nn.pool.select import SelectOutput, SelectTopK


class SelectByScore(SelectTopK):
    """The top nodes of each graph by their score s, each with the weight tanh(s).

    PyG's ``SelectTopK`` ranks by tanh(s). In single precision that is exactly 1 for every s above
    about 9, which leaves the choice among those nodes to the sort. The one parameter is kept so
    that a ``SAGPooling``'s state loads. Only its sign counts.

    Args:
        ratio: The share of each graph's nodes to keep, rounded up, so 1 keeps them all. A whole
            number above 1 is the number of nodes to keep.

    Raises:
        ValueError: If ``ratio`` is neither.
    """

    def __init__(self, ratio: float) -> None:
        if not isinstance(ratio, Real) or not ratio > 0 or (ratio > 1 and ratio % 1 != 0):
            raise ValueError(
                f"ratio must be a share above 0 and up to 1, or a whole number, not {ratio!r}."
            )
        super().__init__(1, ratio)
        # Weight decay would carry a trained weight to 0, and then keep flipping its sign.
        self.weight.requires_grad_(False).fill_(1)

    def forward(self, x: Tensor, batch: Tensor | None = None) -> SelectOutput:
        """Choose from scores x [node, 1], graph by graph. A tie goes to the earlier node."""
        if batch is None:
            batch = x.new_zeros(len(x), dtype=torch.long)
        s = x.ravel() * self.weight.sign().ravel()
        by_score = s.argsort(descending=True, stable=True)
        by_graph = batch[by_score].argsort(stable=True)  # each graph keeps its order of scores
        ranked = by_score[by_graph]

        sizes = batch.bincount()
        starts = sizes.cumsum(0) - sizes
        graph = batch[ranked]
        rank_in_graph = torch.arange(len(s), device=s.device) - starts[graph]
        kept = ranked[rank_in_graph < self._counts(sizes)[graph]]
        places = torch.arange(len(kept), device=s.device)
        return SelectOutput(
            node_index=kept,
            num_nodes=len(s),
            cluster_index=places,
            num_clusters=len(kept),
            weight=s[kept].tanh(),
        )

    def _counts(self, sizes: Tensor) -> Tensor:
        """Return how many nodes each graph keeps."""
        if self.ratio > 1:
            return torch.full_like(sizes, int(self.ratio))
        # Single precision rounds as the built-in models do, whatever the precision of the scores.
        return (self.ratio * sizes.float()).ceil().long()

"""Users' models and graphs, for tests of recording."""

from functools import partial

import torch
import torch.nn.functional as F
from torch_geometric.data import Data
from torch_geometric.nn import AGNNConv, GATConv, GATv2Conv, SuperGATConv, TransformerConv

import supergat
from supergat.nn import AttentionTap, SupervisedGATConv, SupervisedPooling
from tests.graphs import random_graph
from tests.oracles import edge_index

FEATURES, CLASSES = 5, 3
record = partial(supergat.record, class_scores=True)  # untrained models give no evidence of it


def directed_data(nodes=30, seed=0, **changes):
    """Edges run one way; 1 → 0 is there three times, 2 has a self-loop, the last node has none."""
    torch.manual_seed(seed)
    special = torch.tensor([[1, 1, 1, 2], [0, 0, 0, 2]])
    edges = torch.cat([torch.randint(nodes - 1, (2, 3 * nodes)), special], dim=1)
    part = torch.arange(nodes) // CLASSES % 3
    parts = {
        "x": torch.randn(nodes, FEATURES),
        "edge_index": edges,
        "edge_attr": torch.randn(edges.shape[1], 2),
        "y": torch.arange(nodes) % CLASSES,
        **{f"{name}_mask": part == n for n, name in enumerate(("train", "val", "test"))},
    }
    return Data(**{name: x for name, x in (parts | changes).items() if x is not None})


def as_pyg(graph):
    return Data(
        x=torch.tensor(graph.features.toarray()),
        edge_index=edge_index(graph),
        y=torch.tensor(graph.labels).long(),
        node_names=list(graph.node_names),
        class_names=list(graph.class_names),
        **{f"{x}_mask": torch.tensor(graph.split == n) for n, x in ((1, "train"), (3, "test"))},
    )


class Stack(torch.nn.Module):
    def __init__(self, *convs):
        super().__init__()
        self.convs = torch.nn.ModuleList(convs)

    def forward(self, x, edge_index):
        for conv in self.convs[:-1]:
            x = F.dropout(F.elu(conv(x, edge_index)), 0.5, self.training)
        return self.convs[-1](x, edge_index)


class Cosine(SupervisedGATConv):
    def __init__(self, *args, **options):
        super().__init__(*args, **options)
        self.temperature = torch.nn.Parameter(torch.full((self.heads,), 2.0))

    def score(self, z_source, z_target):
        return self.temperature * F.cosine_similarity(z_source, z_target, dim=-1)


def cosine_model(features, classes):
    return Stack(Cosine(features, 4, heads=2), Cosine(8, classes))


class Dense(torch.nn.Module):
    """Hand-written attention, as a matrix."""

    def __init__(self, features, width, tapped=True):
        super().__init__()
        self.lin = torch.nn.Linear(features, width)
        self.tap = AttentionTap() if tapped else torch.nn.Identity()

    def matrix(self, z, edge_index):
        linked = torch.eye(len(z), dtype=bool).index_put((*edge_index.flip(0),), torch.tensor(True))
        return (z @ z.T).masked_fill(~linked, -torch.inf).softmax(1)

    def forward(self, x, edge_index):
        return self.tap(self.matrix(z := self.lin(x), edge_index)) @ z


def two_layers(features=FEATURES):
    return Stack(GATConv(features, 4, heads=2, dropout=0.5), GATConv(8, CLASSES))


def three_layers(features=FEATURES):
    """Four heads, then two, then one, and no self-loops."""
    return Stack(
        TransformerConv(features, 2, heads=4),
        GATv2Conv(8, 3, heads=2, add_self_loops=False),
        TransformerConv(6, CLASSES),
    )


def uneven_pair(**options):
    data = directed_data()
    return record({"mine": three_layers(), "baseline": two_layers()}, data, **options)


def beside_trained(graph=None):
    graph = graph or random_graph()
    trained = supergat.compare(graph, seeds=2, epochs=3)
    torch.manual_seed(0)
    return record({"mine": three_layers(11)}, as_pyg(graph), beside=trained)


def rows_of(run, model, layer):
    """Sorted (source, target, α of each head), from the public table."""
    table = supergat.attention(run, model).query(f"layer == {layer}")
    heads = [rows for _, rows in table.groupby("head")]
    graphs, first = run.graph.collection, 0
    if graphs:  # whose nodes count from 0 within each graph
        first = (
            heads[0]["graph"].astype(str).map(dict(zip(graphs.names, graphs.starts, strict=False)))
        )
    ends = (heads[0][end].astype(int) + first for end in ("source", "target"))
    return sorted(zip(*ends, *(rows["alpha"] for rows in heads), strict=True))


def expected_rows(edges, alpha):
    alpha = alpha.detach().reshape(edges.shape[1], -1)
    return sorted(zip(*edges.tolist(), *alpha.T.tolist(), strict=True))


def every_kind_of_layer(graph=None, **options):
    """On an undirected graph, so that e and φ exist."""
    torch.manual_seed(0)
    mine = Stack(SupervisedGATConv(11, 3, heads=2), SuperGATConv(6, 4), AGNNConv(), GATConv(4, 3))
    models = {"mine": mine, "baseline": three_layers(11)}
    return record(models, as_pyg(graph or random_graph()), **options)


class Classifier(torch.nn.Module):
    """A convolution, a readout that is called as PyG's aggregations are, and a linear map."""

    def __init__(self, conv, pool, width=8):
        super().__init__()
        self.conv, self.pool, self.lin = conv, pool, torch.nn.Linear(width, 2)

    def forward(self, x, edge_index, batch):
        h, edges = F.elu(self.conv(x, edge_index)), [edge_index]
        return self.lin(self.pool(h, *edges * isinstance(self.pool, SupervisedPooling), batch))

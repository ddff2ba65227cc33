"""Independent writings of the models: Eq. 1 to 5 with dense float64 matrices, and PyG's layers."""

from functools import partial

import torch
import torch.nn.functional as F
from torch_geometric import nn as pyg
from torch_geometric.nn import GATConv, GATv2Conv, GCNConv, SuperGATConv
from torch_geometric.utils import softmax

from supergat.models.table import MODELS

ATTENTIVE = [name for name, row in MODELS.items() if row.score]
# By the name of a score's class. A new score needs an entry here, and a case in `dense_layer`.
PYG_LAYERS = {
    "Additive": GATConv,
    "Uniform": GATConv,
    "V2": GATv2Conv,
    "Mixed": partial(SuperGATConv, attention_type="MX"),
    "ScaledDot": partial(SuperGATConv, attention_type="SD"),
}


def score_of(model):
    return getattr(MODELS[model].score, "__name__", None)


def no_dropout(layer, place, x):
    return x


def dense_layer(h, w, layer, heads, linked, model, drop=no_dropout):
    """(out [i, head, channel], e [i, j, head], α [i, j, head], edge logit [i, j])"""
    conv, score = f"conv{layer}", score_of(model)
    assert score in PYG_LAYERS, f"{score} has no oracle"
    v2 = score == "V2"
    h = drop(layer, "input", h)
    z = (h @ w[f"{conv}.{'lin_l' if v2 else 'lin'}.weight"].T).view(len(h), heads, -1)
    nodes, _, channels = z.shape
    dot = torch.einsum("ihc,jhc->ijh", z, z)
    if v2:
        z_r = (h @ w[f"{conv}.lin_r.weight"].T).view(z.shape)
        e = (F.leaky_relu(z_r[:, None] + z[None], 0.2) * w[f"{conv}.att"][0]).sum(3)
    elif score == "Uniform":
        e = torch.zeros_like(dot)
    elif score == "ScaledDot":
        dot = dot / channels**0.5
        e = F.leaky_relu(dot, 0.2)
    else:
        a = torch.cat([w[f"{conv}.att_dst"][0], w[f"{conv}.att_src"][0]], dim=1)
        joined = torch.cat(
            [z[:, None].expand(-1, nodes, -1, -1), z[None].expand(nodes, -1, -1, -1)], 3
        )
        gate = dot.sigmoid() if score == "Mixed" else 1
        e = F.leaky_relu((joined * a).sum(3) * gate, 0.2)
    visible = linked | torch.eye(nodes, dtype=torch.bool)
    alpha = e.masked_fill(~visible[:, :, None], -torch.inf).softmax(1)
    logits = dot
    if score not in ("Mixed", "ScaledDot"):
        w1, b1, w2, b2 = w[f"{conv}.f_e"]
        logits = w2 * F.elu(w1 * e + b1) + b2
    out = torch.einsum("ijh,jhc->ihc", drop(layer, "alpha", alpha), drop(layer, "z", z))
    return out, e, alpha, logits.mean(2)


def dense_network(graph, arm, w, drop=no_dropout):
    """Class logits, and each layer's (e, α, edge logit). `drop(layer, place, x)` is dropout."""
    linked, h, layers = torch.tensor(graph.adjacency.toarray() > 0), features(graph, arm), []
    for layer in range(1, arm.layers + 1):
        last, bias = layer == arm.layers, w[f"conv{layer}.bias"]
        heads = arm.output_heads if last else arm.heads
        out, *attention = dense_layer(h, w, layer, heads, linked, arm.model, drop)
        if arm.residual:
            bias = bias + drop(layer, "input", h) @ w[f"conv{layer}.res.weight"].T
        h = out.mean(1) + bias if last else F.elu(out.flatten(1) + bias)
        layers.append(attention)
    return h, layers


def features(graph, arm):
    x = torch.tensor(graph.features.toarray(), dtype=torch.float64)
    return F.normalize(x, p=1) if arm.scale_features and graph.bag_of_words else x


def doubles(weights):
    return {
        name: torch.tensor(x, dtype=torch.float64).requires_grad_() for name, x in weights.items()
    }


def edge_index(graph):
    edges = torch.tensor(graph.edges, dtype=torch.long).T
    return torch.cat([edges, edges.flip(0)], dim=1)


class PyGNetwork(torch.nn.Module):
    def __init__(self, graph, arm, layer=None):
        super().__init__()
        self.arm, inputs = arm, graph.num_features
        plain = GCNConv if arm.model_type.uses_edges else torch.nn.Linear
        layer = layer or (PYG_LAYERS[score_of(arm.model)] if arm.has_attention else plain)
        for number in range(1, arm.layers + 1):
            last = number == arm.layers
            channels = graph.task.num_outputs if last else arm.hidden
            heads = (arm.output_heads, False) if last else (arm.heads, True)
            skip = {"residual": True} if arm.residual else {}
            conv = layer(inputs, channels, *heads if arm.has_attention else (), **skip)
            self.add_module(f"conv{number}", conv)
            inputs = channels * (arm.heads if arm.has_attention else 1)
        self.double().eval()

    def forward(self, graph, *extra):
        edges = () if not self.arm.model_type.uses_edges else (edge_index(graph), *extra)
        activation = F.elu if self.arm.has_attention else F.relu
        first, *later = self.children()
        x = first(features(graph, self.arm), *edges)
        for conv in later:
            x = conv(activation(x), *edges)
        return x


def pyg_name(name, arm):
    if score_of(arm.model) == "Mixed":
        return name.replace("att_src", "att_l").replace("att_dst", "att_r")
    return name.replace("lin.", "") if not arm.model_type.uses_edges else name


def pyg_network(graph, arm, weights, layer=None):
    """What the weights lack is zero: GATv2's projection biases, and uniform's attention."""
    network = PyGNetwork(graph, arm, layer)
    state = {name: torch.zeros_like(x) for name, x in network.state_dict().items()}
    for name, x in doubles(weights).items():
        if (layer or "f_e" not in name) and not (
            score_of(arm.model) == "Uniform" and "att" in name
        ):
            state[pyg_name(name, arm)] = x
    network.load_state_dict(state)
    return network


class PyGPooled(torch.nn.Module):
    """A graph classifier of PyG's layers alone, which loads exported weights."""

    def __init__(self, graph, arm):
        super().__init__()
        self.arm, units = arm, graph.num_features
        for number in range(1, arm.layers + 1):
            conv = GCNConv(units, arm.hidden)
            if arm.has_attention:
                conv = PYG_LAYERS[score_of(arm.model)](
                    units, arm.hidden, arm.heads, residual=arm.residual
                )
            self.add_module(f"conv{number}", conv)
            units = arm.hidden * arm.heads_in(number)
        if arm.readout == "sag":
            self.pool = pyg.SAGPooling(units, arm.keep_ratio)
        elif arm.readout == "attention":
            self.pool = pyg.aggr.AttentionalAggregation(torch.nn.Linear(units, 1))
        self.classifier = torch.nn.Linear(
            units * (1 + (arm.readout == "sag")), graph.task.num_outputs
        )
        self.double().eval()

    def forward(self, graph):
        """Logits, scores, and weights with NaN for the nodes that were dropped."""
        h, edges = features(graph, self.arm), edge_index(graph)
        batch = torch.tensor(graph.collection.graph_of)
        for number in range(1, self.arm.layers + 1):
            h = getattr(self, f"conv{number}")(h, edges)
            h = F.elu(h) if self.arm.has_attention else F.relu(h)
        if self.arm.readout == "mean":
            return (
                self.classifier(pyg.global_mean_pool(h, batch)),
                None,
                1 / batch.bincount()[batch],
            )
        if self.arm.readout == "sum":  # the engine's factor is in the exported classifier
            return self.classifier(pyg.global_add_pool(h, batch)), None, torch.full((len(h),), 0.05)
        if self.arm.readout == "attention":
            s = self.pool.gate_nn(h)[:, 0]
            return self.classifier(self.pool(h, batch)), s, softmax(s, batch)
        kept, _, _, own, perm, gates = self.pool(h, edges, batch=batch)
        joined = torch.cat([pyg.global_mean_pool(kept, own), pyg.global_max_pool(kept, own)], 1)
        weight = torch.full((len(h),), torch.nan).double().index_put([perm], gates)
        return self.classifier(joined), self.pool.gnn(h, edges)[:, 0], weight

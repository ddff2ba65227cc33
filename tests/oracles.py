"""Independent writings of the models: Eq. 1 to 5 with dense float64 matrices, and PyG's layers."""

import torch
import torch.nn.functional as F
from torch_geometric.nn import GATConv, GATv2Conv, GCNConv, SuperGATConv

ATTENTIVE = ["gat", "supergat", "supergat-mx", "supergat-sd", "uniform", "gatv2", "supergat-v2"]


def no_dropout(layer, place, x):
    return x


def dense_layer(h, w, layer, heads, linked, model, drop=no_dropout):
    """(out [i, head, channel], e [i, j, head], α [i, j, head], edge logit [i, j])"""
    conv, v2 = f"conv{layer}", model.endswith("v2")
    h = drop(layer, "input", h)
    z = (h @ w[f"{conv}.{'lin_l' if v2 else 'lin'}.weight"].T).view(len(h), heads, -1)
    nodes, _, channels = z.shape
    dot = torch.einsum("ihc,jhc->ijh", z, z)
    if v2:
        z_r = (h @ w[f"{conv}.lin_r.weight"].T).view(z.shape)
        e = (F.leaky_relu(z_r[:, None] + z[None], 0.2) * w[f"{conv}.att"][0]).sum(3)
    elif model == "uniform":
        e = torch.zeros_like(dot)
    elif model == "supergat-sd":
        dot = dot / channels**0.5
        e = F.leaky_relu(dot, 0.2)
    else:
        a = torch.cat([w[f"{conv}.att_dst"][0], w[f"{conv}.att_src"][0]], dim=1)
        joined = torch.cat(
            [z[:, None].expand(-1, nodes, -1, -1), z[None].expand(nodes, -1, -1, -1)], 3
        )
        gate = dot.sigmoid() if model == "supergat-mx" else 1
        e = F.leaky_relu((joined * a).sum(3) * gate, 0.2)
    visible = linked | torch.eye(nodes, dtype=torch.bool)
    alpha = e.masked_fill(~visible[:, :, None], -torch.inf).softmax(1)
    logits = dot
    if model not in ("supergat-mx", "supergat-sd"):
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
        options = (
            {"attention_type": arm.model[-2:].upper()} if arm.model[-2:] in ("mx", "sd") else {}
        )
        known = {
            "gcn": GCNConv,
            "mlp": torch.nn.Linear,
            "gatv2": GATv2Conv,
            "supergat-v2": GATv2Conv,
        }
        layer = layer or known.get(arm.model, SuperGATConv if options else GATConv)
        for number in range(1, arm.layers + 1):
            last = number == arm.layers
            channels = graph.num_classes if last else arm.hidden
            heads = (arm.output_heads, False) if last else (arm.heads, True)
            conv = layer(inputs, channels, *heads if arm.has_attention else (), **options)
            self.add_module(f"conv{number}", conv)
            inputs = channels * (arm.heads if arm.has_attention else 1)
        self.double().eval()

    def forward(self, graph, *extra):
        edges = () if self.arm.model == "mlp" else (edge_index(graph), *extra)
        activation = F.elu if self.arm.has_attention else F.relu
        first, *later = self.children()
        x = first(features(graph, self.arm), *edges)
        for conv in later:
            x = conv(activation(x), *edges)
        return x


def pyg_name(name, arm):
    if arm.model == "supergat-mx":
        return name.replace("att_src", "att_l").replace("att_dst", "att_r")
    return name.replace("lin.", "") if arm.model == "mlp" else name


def pyg_network(graph, arm, weights, layer=None):
    """What the weights lack is zero: GATv2's projection biases, and uniform's attention."""
    network = PyGNetwork(graph, arm, layer)
    state = {name: torch.zeros_like(x) for name, x in network.state_dict().items()}
    for name, x in doubles(weights).items():
        if (layer or "f_e" not in name) and not (arm.model == "uniform" and "att" in name):
            state[pyg_name(name, arm)] = x
    network.load_state_dict(state)
    return network

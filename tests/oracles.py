"""Independent writings of the models: Eq. 1 to 5 with dense float64 matrices, and PyG's layers."""

import torch
import torch.nn.functional as F
from torch_geometric.nn import GATConv, GCNConv, SuperGATConv


def dense_layer(h, w, conv, heads, linked, model):
    """(out [i, head, channel], e [i, j, head], α [i, j, head], edge logit [i, j])"""
    z = (h @ w[f"{conv}.lin.weight"].T).view(len(h), heads, -1)
    nodes, _, channels = z.shape
    dot = torch.einsum("ihc,jhc->ijh", z, z)
    if model == "supergat-sd":
        score = dot = dot / channels**0.5
    else:
        a = torch.cat([w[f"{conv}.att_dst"][0], w[f"{conv}.att_src"][0]], dim=1)
        joined = torch.cat(
            [z[:, None].expand(-1, nodes, -1, -1), z[None].expand(nodes, -1, -1, -1)], 3
        )
        score = (joined * a).sum(3) * (dot.sigmoid() if model == "supergat-mx" else 1)
    e = F.leaky_relu(score, 0.2)
    visible = linked | torch.eye(nodes, dtype=torch.bool)
    alpha = e.masked_fill(~visible[:, :, None], -torch.inf).softmax(1)
    logits = dot
    if model in ("gat", "supergat"):
        w1, b1, w2, b2 = w[f"{conv}.f_e"]
        logits = w2 * F.elu(w1 * e + b1) + b2
    return torch.einsum("ijh,jhc->ihc", alpha, z), e, alpha, logits.mean(2)


def dense_network(graph, arm, w):
    """Class logits, and each layer's (e, α, edge logit)."""
    linked = torch.tensor(graph.adjacency.toarray() > 0)
    out, *first = dense_layer(features(graph, arm), w, "conv1", arm.heads, linked, arm.model)
    hidden = F.elu(out.flatten(1) + w["conv1.bias"])
    out, *second = dense_layer(hidden, w, "conv2", arm.output_heads, linked, arm.model)
    return out.mean(1) + w["conv2.bias"], (first, second)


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
        self.arm, inputs, classes = arm, graph.num_features, graph.num_classes
        if not arm.has_attention:
            layer = GCNConv if arm.model == "gcn" else torch.nn.Linear
            self.conv1, self.conv2 = layer(inputs, arm.hidden), layer(arm.hidden, classes)
        else:
            dotted = arm.model.startswith("supergat-")
            options = {"attention_type": arm.model[-2:].upper()} if dotted else {}
            layer = layer or (SuperGATConv if dotted else GATConv)
            self.conv1 = layer(inputs, arm.hidden, arm.heads, **options)
            self.conv2 = layer(arm.hidden * arm.heads, classes, arm.output_heads, False, **options)
        self.double().eval()

    def forward(self, graph, *extra):
        edges = () if self.arm.model == "mlp" else (edge_index(graph), *extra)
        activation = F.elu if self.arm.has_attention else F.relu
        return self.conv2(activation(self.conv1(features(graph, self.arm), *edges)), *edges)


def pyg_name(name, arm):
    if arm.model == "supergat-mx":
        return name.replace("att_src", "att_l").replace("att_dst", "att_r")
    return name.replace("lin.", "") if arm.model == "mlp" else name


def pyg_network(graph, arm, weights, layer=None):
    network = PyGNetwork(graph, arm, layer)
    wanted = {name: x for name, x in doubles(weights).items() if layer or "f_e" not in name}
    network.load_state_dict({pyg_name(name, arm): x for name, x in wanted.items()})
    return network

"""A recording is true, or says what it is not."""

import copy

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from torch_geometric import nn
from torch_geometric.data import Batch
from torch_geometric.utils import scatter, softmax, to_dense_adj

import supergat
from supergat.core.errors import RecordingError, SpecError
from supergat.nn import AttentionTap
from tests.recorded import (
    CLASSES,
    FEATURES,
    Dense,
    Stack,
    directed_data,
    expected_rows,
    record,
    rows_of,
    two_layers,
)

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def recorded(model, data, **options):
    return record({"mine": model}, data, save=False, **options)


def accuracy(run):
    return supergat.summary(run)["test_accuracy"].item()


def share_right(logits, data, nodes=None):
    return (logits.argmax(1) == data.y)[data.test_mask if nodes is None else nodes].double().mean()


class Sparse(torch.nn.Module):
    def __init__(self, features, width, tapped=True):
        super().__init__()
        self.lin, self.tap = torch.nn.Linear(features, width), AttentionTap() if tapped else None
        self.sharpness = 3

    def alpha(self, z, edges):
        return softmax(self.sharpness * z[edges].prod(0).sum(1), edges[1], num_nodes=len(z))

    def forward(self, x, edges):
        alpha = self.alpha(z := self.lin(x), edges)
        alpha = self.tap(alpha, edges) if self.tap else alpha
        return scatter(alpha[:, None] * z[edges[0]], edges[1], dim_size=len(z))


class Passing(nn.MessagePassing):
    def forward(self, x, edge_index):
        return self.propagate(edge_index, x=x)


@pytest.mark.parametrize("kind", ["across-relation", "within-relation", "FAConv"])
def test_further_layers_of_pyg_give_the_alpha_that_they_return(kind):
    data = directed_data()
    conv, inputs = nn.FAConv(FEATURES), (data.x, data.x, data.edge_index)
    if kind != "FAConv":
        conv = nn.RGATConv(FEATURES, 4, 2, heads=2, attention_mechanism=kind)
        inputs = data.x, data.edge_index, data.edge_index[0] % 2
    run = recorded(conv, data, forward=lambda model, _: model(*inputs))
    assert rows_of(run, "mine", 1) == expected_rows(
        *conv(*inputs, return_attention_weights=True)[1]
    )


def test_dense_gat_is_gat_with_its_alpha_and_controls():
    data = directed_data(300, edge_attr=None).coalesce()
    sparse, dense = (
        nn.GATConv(FEATURES, CLASSES, 2, False),
        nn.DenseGATConv(FEATURES, CLASSES, 2, False),
    )
    dense.load_state_dict({k: x[None] if "att" in k else x for k, x in sparse.state_dict().items()})
    adjacency = to_dense_adj(data.edge_index.flip(0), max_num_nodes=300)
    one, other = (
        recorded(sparse, data),
        recorded(dense, data, forward=lambda f, x: f(x.x, adjacency)),
    )
    np.testing.assert_allclose(rows_of(one, "mine", 1), rows_of(other, "mine", 1), atol=1e-6)
    assert supergat.controls(one).equals(supergat.controls(other))


@pytest.mark.parametrize("kind", ["tap", "general", "plain list", "compiled", "compiled part"])
def test_uniform_switches_off_every_layer(kind):
    data, first = directed_data(300, class_names=list("abc")), nn.GATConv(FEATURES, 6)
    last = {"tap": Sparse(6, CLASSES), "general": nn.GeneralConv(6, CLASSES, attention=True)}
    model = Stack(first, last := last.get(kind, nn.GATConv(6, CLASSES))).eval()
    data.y, flat = model(data.x, data.edge_index).argmax(1), copy.deepcopy(model)
    flat.convs[1].sharpness = 0
    for name, weight in flat.named_parameters():
        weight.data *= "att" not in name
    if kind == "plain list":
        del model.convs
        model.convs = [first, last]
    elif kind == "compiled":
        model.compile()
    elif kind == "compiled part":
        model.convs[1] = torch.compile(last)
    run = recorded(model, data)
    learned, uniform, _ = supergat.controls(run)["test_accuracy"]
    assert learned == 1 > uniform == share_right(flat(data.x, data.edge_index), data)
    assert run.models[0].layers == 2 and run.models[0].layer_names[1].startswith("convs")


def test_a_matrix_from_a_tap_and_as_an_array():
    data, layer = directed_data(), Dense(FEATURES, CLASSES)
    matrix = layer.matrix(layer.lin(data.x), data.edge_index).detach()
    expected = expected_rows(matrix.nonzero().T.flip(0), matrix[matrix > 0])
    models = {"tap": layer, "bare": matrix, "listed": [matrix.numpy(), matrix[None]]}
    run = record(models, data, save=False)
    assert all(rows_of(run, name, 1) == expected for name in models)
    assert run.model("tap").has("controls") and run.model("listed").layers == 2


def test_a_tap_whose_result_is_dropped_gives_no_controls():
    class Dropping(Dense):
        def forward(self, x, edge_index):
            self.tap(matrix := self.matrix(z := self.lin(x), edge_index))
            return matrix @ z

    with pytest.raises(SpecError, match="returns an α that the output does not use"):
        supergat.controls(recorded(Dropping(FEATURES, CLASSES), directed_data()))


@pytest.mark.parametrize(
    ("other", "known"),
    [
        (Sparse(FEATURES, FEATURES, tapped=False), False),
        (Dense(FEATURES, FEATURES, tapped=False), False),
        (Passing(), False),
        (nn.GPSConv(FEATURES, None), False),
        (nn.GENConv(FEATURES, FEATURES), False),
        (nn.GCNConv(FEATURES, FEATURES), True),
        (nn.GeneralConv(FEATURES, FEATURES), True),
    ],
    ids=lambda x: type(x).__name__,
)
def test_other_layers_are_named_and_cost_the_controls_unless_known(other, known):
    run = recorded(Stack(other, nn.GATConv(FEATURES, CLASSES)), directed_data())
    assert "convs.0" in " ".join(run.notes) and bool(run.cautions) != known
    assert run.models[0].has("controls") == known and len(supergat.controls(run, layer=1)) == 3


def test_attentive_fp_on_one_graph():
    run = recorded(nn.AttentiveFP(FEATURES, 4, 1, 2, 2, 2), directed_data())
    assert run.models[0].layer_names == ("gate_conv (GATEConv)", "atom_convs.0 (GATConv)")
    assert "mol_conv (GATConv) of mine is left out" in run.cautions[0]


@pytest.mark.parametrize("corrupted_first", [False, True])
def test_a_second_run_of_the_encoder_is_no_further_layer(corrupted_first):
    data, model = directed_data(), two_layers()

    def both(model, data):
        inputs = [data.x, data.x[torch.randperm(30)]]
        return [model(x, data.edge_index).sum() for x in inputs[:: -1 if corrupted_first else 1]]

    run = recorded(model, data, forward=both)
    assert supergat.attention(run).equals(supergat.attention(recorded(model, data)))
    assert "Another call of convs.0" in run.cautions[0]


def test_a_poolers_scorer_is_no_layer():
    class Pooling(Stack):
        def forward(self, x, edge_index):
            scores = self.convs[1](self.convs[0](x, edge_index), edge_index)
            return scores[0] if isinstance(scores, tuple) else scores.ravel().topk(5).values

    for scorer in (nn.SAGPooling(4, GNN=nn.GATConv), nn.GATConv(4, 1)):
        run = recorded(Pooling(nn.GATConv(FEATURES, 4), scorer), directed_data())
        assert run.models[0].layers == 1 and "pooling" in run.cautions[0]


def test_dropout_left_on_costs_what_depends_on_it():
    class Careless(Stack):
        def forward(self, x, edge_index):
            return self.convs[1](F.dropout(self.convs[0](x, edge_index)), edge_index)

    run = recorded(Careless(*two_layers().convs), directed_data())
    assert np.isnan(accuracy(run)) and not run.models[0].has("controls")
    assert "α in convs.1 (GATConv) differs" in run.cautions[0] and "F.dropout" in run.cautions[1]


def test_a_sampled_batch_is_scored_on_its_seed_nodes_under_their_ids():
    data, model = directed_data(batch_size=16, n_id=torch.arange(30).flip(0) + 100), two_layers()
    run, seeds = recorded(model, data), data.test_mask & (torch.arange(30) < 16)
    assert accuracy(run) == share_right(model.eval()(data.x, data.edge_index), data, seeds)
    assert run.graph.node_ids[:2] == ("129", "128")


def test_class_scores_need_evidence_which_never_comes_from_test_labels():
    data, model = directed_data(300), two_layers().eval()
    own = model(data.x, data.edge_index).argmax(1)

    def found(y, **options):
        given = data.clone().update({"y": y})
        return accuracy(supergat.record({"mine": model}, given, save=False, **options))

    assert found(own) == 1 and np.isnan(found(own, class_scores=False))
    for y in (data.y, (own + 1) % 3, own.where(data.test_mask, data.y)):
        assert np.isnan(found(y)) and found(y, class_scores=True) >= 0


@pytest.mark.parametrize("unknown", [0, 2])
def test_a_label_in_no_mask_needs_no_column(unknown):
    data, conv = directed_data(300), nn.GATConv(FEATURES, 2)
    data.y = conv(data.x, data.edge_index).argmax(1) + (unknown == 0)
    data.y[data.val_mask] = unknown
    del data.val_mask
    assert accuracy(supergat.record({"mine": conv}, data, save=False)) == 1


def test_record_asks_which_features_and_to_pyg_gives_the_trained_ones(run):
    graph, model = run.graph, two_layers(11)
    with pytest.raises(RecordingError, match="scale_features=True"):
        recorded(model, graph)
    with pytest.raises(SpecError, match="Say whose"):
        run.to_pyg()
    stored = torch.tensor(graph.features.toarray())
    for name, scale, x in (("gat", True, F.normalize(stored, 1)), ("supergat-mx", False, stored)):
        torch.testing.assert_close(run.to_pyg(name).x, x)
        both = recorded(model, graph, scale_features=scale), recorded(model, run.to_pyg(name))
        assert supergat.attention(both[0]).equals(supergat.attention(both[1]))


def test_a_batch_keeps_each_graphs_names():
    graphs = [directed_data(n, node_names=[f"{n}.{i}" for i in range(n)]) for n in (9, 12)]
    names = recorded(two_layers(), Batch.from_data_list(graphs)).graph.node_names
    assert list(names) == graphs[0].node_names + graphs[1].node_names


def test_edge_features_stand_beside_alpha_also_when_opened():
    data = directed_data()
    table = supergat.attention(
        record({"mine": nn.TransformerConv(FEATURES, 3, edge_dim=2)}, data).id
    )
    rows = table[["source", "target", "edge_attr_1", "edge_attr_2"]].astype(float).itertuples(False)
    assert sorted(map(tuple, rows)) == expected_rows(data.edge_index, data.edge_attr)
    looped = supergat.attention(recorded(nn.GATConv(FEATURES, 3), data)).query("target == '29'")
    assert looped["edge_attr_1"].isna().tolist() == [True]


def test_a_list_of_modules_is_one_models_seeds():
    data = directed_data(300)
    models = {name: [two_layers().eval() for _ in range(3)] for name in ("mine", "other")}
    run = supergat.open_run(record(models, data).id)
    own = [share_right(x(data.x, data.edge_index), data) for x in models["mine"]]
    row = supergat.summary(run).iloc[0]
    assert [row.seeds, row.test_accuracy, row.test_accuracy_sd] == pytest.approx(
        [3, np.mean(own), np.std(own, ddof=1)]
    )
    assert "95% interval" in supergat.verdict(run) and len(supergat.controls(run)) == 18
    with pytest.raises(RecordingError, match="differ in their layers or heads"):
        recorded([two_layers(), nn.GATConv(FEATURES, CLASSES)], data)

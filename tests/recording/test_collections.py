"""Models of whole graphs, against what PyG's own layers return."""

import copy

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from torch.utils._python_dispatch import TorchDispatchMode
from torch_geometric import nn
from torch_geometric.data import Batch
from torch_geometric.loader import DataLoader
from torch_geometric.utils import from_smiles, softmax, to_dense_adj, to_dense_batch

import supergat
from supergat.core.errors import DataError, RecordingError
from supergat.nn import SupervisedPooling
from supergat.runs.pyg import as_data
from tests.graphs import random_collection
from tests.recorded import Classifier, expected_rows, record

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
GRAPH = random_collection(80)
GRAPHS = as_data(GRAPH, False)
BATCH = Batch.from_data_list(GRAPHS)
INPUTS = BATCH.x, BATCH.edge_index, BATCH.batch


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)
    with torch.no_grad():
        yield


def recorded(model, data=GRAPHS, **options):
    run = record({"mine": model}, data, **{"save": False} | options)
    return run, run.replica(run.model("mine"), 0).recording


def rows(layer):
    edges = torch.tensor(np.stack([layer.edges.source, layer.edges.target]))
    return expected_rows(edges, torch.tensor(layer.alpha))


def control(recording, name):
    (found,) = (x for x in recording.controls if (x.layer, x.control) == (None, name))
    return found.scores["test_accuracy"], found.scores["changed"]


def scores(logits, before):
    right, changed = logits.argmax(1) == BATCH.y, logits.argmax(1) != before.argmax(1)
    return tuple(x[BATCH.test_mask].double().mean().item() for x in (right, changed))


def attentional(conv=nn.GATConv):
    return Classifier(conv(6, 8), nn.aggr.AttentionalAggregation(torch.nn.Linear(8, 1)))


class Hierarchy(torch.nn.Module):
    def __init__(self, make):
        super().__init__()
        self.convs = torch.nn.ModuleList(nn.GATConv(n, 4, heads=2) for n in (6, 8, 8))
        self.pools = torch.nn.ModuleList([make(), make()])
        self.readout = nn.aggr.AttentionalAggregation(torch.nn.Linear(8, 1))
        self.lin = torch.nn.Linear(8, 2, bias=False)

    def forward(self, x, edge_index, batch, seen=None):
        nodes, seen = torch.arange(len(x)), [] if seen is None else seen
        for conv, pool in zip(self.convs, [*self.pools, None], strict=True):
            x, (edges, alpha) = conv(x, edge_index, return_attention_weights=True)
            step = {"nodes": nodes, "x": x, "edges": edge_index, "batch": batch}
            seen.append(step | {"rows": (nodes[edges], alpha)})
            if pool:
                x, edge_index, _, batch, perm, gates = pool(x, edge_index, batch=batch)
                seen[-1] |= {"kept": (nodes := nodes[perm]), "gates": gates}
        return self.lin(self.readout(x, batch))


@pytest.mark.parametrize(
    "make",
    [
        lambda: nn.SAGPooling(8, 0.6),
        lambda: nn.SAGPooling(8, 0.7, GNN=nn.GATConv),
        lambda: nn.TopKPooling(8, 0.999),
        lambda: nn.TopKPooling(8, min_score=0.1),
    ],
    ids=["sag", "inner gat", "keeps all", "softmax"],
)
def test_a_hierarchy_is_kept_in_the_original_numbering(make):
    model, seen = Hierarchy(make).eval(), []
    model.pools[0].select.weight.copy_(-model.pools[0].select.weight.abs())
    logits = model(*INPUTS, seen)
    run, recording = recorded(model)
    np.testing.assert_array_equal(recording.logits, logits)
    assert recording.results["test_accuracy"] == scores(logits, logits)[0]
    assert [*map(rows, recording.layers)] == [expected_rows(*x["rows"]) for x in seen]
    for step, own, pool in zip(recording.poolings, seen, model.pools, strict=False):
        assert np.flatnonzero(step.kept).tolist() == sorted(own["kept"].tolist())
        assert np.flatnonzero(~np.isnan(step.score)).tolist() == sorted(own["nodes"].tolist())
        np.testing.assert_array_equal(step.weight[own["kept"]], own["gates"])
        everything = copy.deepcopy(pool)
        everything.select.ratio, everything.select.min_score = 1000, pool.min_score and -1
        *_, perm, gates = everything(own["x"], own["edges"], batch=own["batch"])
        np.testing.assert_allclose(step.weight[own["nodes"][perm]], gates, atol=1e-6)
        s = torch.tensor(step.score[own["nodes"]])
        assert step.gated == (pool.min_score is None)
        weights = s.tanh() if step.gated else softmax(s, own["batch"])
        np.testing.assert_allclose(weights[perm], gates, atol=1e-6)
    last, s = recording.poolings[2], model.readout.gate_nn(seen[2]["x"])[:, 0]
    np.testing.assert_array_equal(last.score[seen[2]["nodes"]], s)
    np.testing.assert_allclose(last.weight[seen[2]["nodes"]], softmax(s, seen[2]["batch"]), 1e-6)
    assert not last.gated and run.models[0].poolings[2] == "readout (AttentionalAggregation)"
    assert run.models[0].why_no("effects") == "it classifies whole graphs"
    inner = isinstance(getattr(pool, "gnn", None), nn.GATConv)
    assert [("part of the pooling layer" in x) for x in run.cautions] == [True, True] * inner


def test_attentive_fp_on_molecules():
    smiles = ["CC(=O)Nc1ccc(O)cc1", "CCO", "CC(=O)Oc1ccccc1C(=O)O", "CN", "C"]
    graphs = [from_smiles(x).update({"y": torch.tensor([[n % 2.0]])}) for n, x in enumerate(smiles)]
    for data in graphs:
        data.x, data.edge_attr = data.x.float(), data.edge_attr.float()
    model, batch, calls = nn.AttentiveFP(9, 8, 1, 3, 2, 2).eval(), Batch.from_data_list(graphs), []
    model.lin2.bias.fill_(2)
    run, recording = recorded(model, graphs)
    model.mol_conv.register_forward_pre_hook(lambda _, inputs: calls.append(inputs))
    logit = model(batch.x, batch.edge_index, batch.edge_attr, batch.batch)
    for step, inputs in zip(recording.poolings, calls[:], strict=True):
        alpha = model.mol_conv(*inputs, return_attention_weights=True)[1][1][:, 0]
        np.testing.assert_array_equal(step.weight, alpha)
        np.testing.assert_allclose(softmax(torch.tensor(step.score), batch.batch), alpha, 1e-5)
        assert step.kept.all() and not step.gated
    np.testing.assert_allclose(np.diff(recording.logits), logit, 1e-6)
    (mine,) = run.models
    assert mine.poolings == ("mol_conv (GATConv), call 1", "mol_conv (GATConv), call 2")
    assert mine.layers == 2 and run.graph.collection.smiles == tuple(smiles) and not run.cautions
    assert mine.why_no("accuracy") == "the data has no test molecules" and not recording.controls


def test_every_form_of_the_data_gives_one_recording():
    model = attentional().eval()
    first = recorded(model)[1]
    for data in (BATCH, DataLoader(GRAPHS, 7, shuffle=True, drop_last=True), GRAPH):
        run, other = recorded(model, data)
        assert run.graph.collection.names == GRAPH.collection.names
        np.testing.assert_array_equal(run.graph.split, GRAPH.split)
        np.testing.assert_array_equal(run.graph.marks, GRAPH.marks)
        np.testing.assert_array_equal(other.poolings[0].weight, first.poolings[0].weight)
        assert other.controls == first.controls and other.results == first.results
    unlabelled = Batch.from_data_list(GRAPHS, exclude_keys=["y"])
    assert recorded(model, unlabelled)[1].poolings[0].kept.all()
    with pytest.raises(DataError, match="do not make one Batch"):
        recorded(model, [GRAPHS[0], GRAPHS[1].clone().update({"x": torch.ones(2, 3)})])


def test_class_scores_need_evidence_by_graph():
    model = attentional().eval()
    model.lin.bias[1] -= model(*INPUTS).diff().median()
    fitting = [x.clone() for x in GRAPHS]
    for data, label in zip(fitting, model(*INPUTS).argmax(1), strict=True):
        data.y = label[None]
    assert recorded(model, fitting, class_scores=None)[1].results["test_accuracy"] == 1
    assert not recorded(model, class_scores=None)[0].models[0].has("predictions")


@pytest.mark.parametrize("readout", ["attention", "sag"])
def test_the_controls_are_those_of_models_that_are_uniform(readout):
    pool = SupervisedPooling(8, readout)
    model = Classifier(nn.GATConv(6, 8), pool, pool.out_channels).eval()
    for weight in (model.conv.att_src, *(x for x in pool.parameters() if x.requires_grad)):
        weight *= 4
    model.lin.bias[1] -= model(*INPUTS).diff().mean()
    before, (_, recording), flat = model(*INPUTS), recorded(model), copy.deepcopy(model)
    flat.conv.att_src.zero_(), flat.conv.att_dst.zero_()
    assert control(recording, "uniform") == scores(flat(*INPUTS), before)
    (step,), h = recording.poolings, F.elu(model.conv(*INPUTS[:2]))
    vector = nn.global_mean_pool(h, BATCH.batch)
    if readout == "sag":
        mean = nn.global_mean_pool(
            torch.tensor(step.weight[step.kept, None]), BATCH.batch[step.kept]
        )
        h = h * mean[BATCH.batch]
        vector = torch.cat(
            [x(h, BATCH.batch) for x in (nn.global_mean_pool, nn.global_max_pool)], 1
        )
    assert control(recording, "uniform pooling") == scores(model.lin(vector), before)
    assert control(recording, "uniform pooling")[1] > 0 < control(recording, "shuffled pooling")[1]


@pytest.mark.parametrize("readout", ["attention", "sag"])
def test_recording_makes_no_tensor_of_double_precision_which_apples_gpus_lack(readout):
    class SingleOnly(TorchDispatchMode):
        def __torch_dispatch__(self, function, types, args=(), kwargs=None):
            result = function(*args, **kwargs or {})
            assert getattr(result, "dtype", None) != torch.float64
            return result

    pool = SupervisedPooling(8, readout)
    with SingleOnly():
        _, recording = recorded(Classifier(nn.GATConv(6, 8), pool, pool.out_channels))
    assert {"uniform pooling", "shuffled pooling"} <= {x.control for x in recording.controls}


def test_pooling_alone_is_enough_and_opens_as_it_was_saved():
    seeds = [attentional(nn.GCNConv), attentional(nn.GCNConv)]
    saved = record({"mine": seeds, "deep": Hierarchy(lambda: nn.SAGPooling(8))}, GRAPHS)
    opened, mine = supergat.open_run(saved.id), saved.model("mine")
    assert mine.has("pooling") and mine.why_no("attention") == "there is no attention"
    assert opened.models == saved.models and not saved.cautions
    for one, other in zip(saved.replicas, opened.replicas, strict=True):
        np.testing.assert_equal(one.recording.poolings, other.recording.poolings)
        np.testing.assert_equal(one.recording.logits, other.recording.logits)
        assert one.recording.controls == other.recording.controls
    names = [x.control for x in opened.replica(mine, 1).recording.controls]
    assert names == ["learned", "uniform pooling", "shuffled pooling"]


class Other(torch.nn.Module):
    """Pools in a way that cannot be followed, between a layer and a layer with a readout."""

    def __init__(self, kind):
        super().__init__()
        self.first, self.kind, self.then = nn.GATConv(6, 6), kind, attentional()
        self.pool = getattr(nn, kind, torch.nn.Identity)(6)

    def forward(self, x, edge_index, batch):
        x = self.first(x, edge_index)
        if self.kind == "ASAPooling":
            x, edge_index, _, batch, _ = self.pool(x, edge_index, batch=batch)
        elif self.kind == "EdgePooling":
            x, edge_index, batch, _ = self.pool(x, edge_index, batch)
        elif self.kind == "sorting":
            order = (100 * batch + x[:, 0]).argsort()
            x, edge_index = x[order], order.argsort()[edge_index]
        elif self.kind == "softmax":
            return nn.global_add_pool(softmax(x[:, :1], batch) * x, batch)[:, :2]
        else:
            x, adjacency = to_dense_batch(x, batch)[0], to_dense_adj(edge_index, batch)
            return nn.dense_diff_pool(x, adjacency, x[..., :3])[0].mean(1)[:, :2]
        return self.then(x, edge_index, batch)


@pytest.mark.parametrize("kind", ["ASAPooling", "EdgePooling", "sorting", "softmax", "DiffPool"])
def test_other_pooling_is_named_and_nothing_after_it_is_kept(kind):
    run, recording = recorded(Other(kind))
    title = f"pool ({kind})" if kind.endswith("Pooling") else "Other"
    assert (
        run.models[0].why_no("pooling").startswith(f"{title} may pool") and not recording.poolings
    )
    assert run.models[0].layer_names == ("first (GATConv)",) and run.models[0].has("accuracy")
    assert any(f"{title} may pool" in note for note in run.cautions)


def test_weights_that_are_not_one_for_each_node_are_no_step():
    by_channel = Classifier(nn.GATConv(6, 8), nn.aggr.AttentionalAggregation(torch.nn.Linear(8, 8)))
    run, recording = recorded(by_channel)
    assert not recording.poolings and "several weights" in run.cautions[0]
    np.testing.assert_array_equal(recording.logits, by_channel(*INPUTS))
    inner = nn.SAGEConv(6, 8, nn.aggr.AttentionalAggregation(torch.nn.Linear(6, 1)))
    with pytest.raises(RecordingError, match="may have attention that was not recorded"):
        recorded(Classifier(inner, nn.aggr.MeanAggregation()))


def test_beside_a_run_it_is_scored_on_that_runs_graphs_but_not_on_its_own_training_graphs():
    trained, model = supergat.compare(GRAPH, seeds=1, epochs=2, save=False), attentional().eval()
    graphs, test = trained.to_pyg(), BATCH.test_mask.nonzero()[:, 0]
    graphs[test[0]].train_mask, graphs[test[0]].test_mask = (
        BATCH.test_mask[test[:1]],
        torch.tensor([False]),
    )
    run, recording = recorded(model, graphs, beside=trained)
    right = (model(*INPUTS).argmax(1) == BATCH.y)[test[1:]]
    assert recording.results["test_accuracy"] == right.double().mean() and len(run.models) == 3
    assert f"1 of the {len(test)} test graphs" in run.cautions[0]
    with pytest.raises(RecordingError, match="another graph"):
        recorded(model, graphs[::-1], beside=trained)

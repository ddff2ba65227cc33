"""Users' modules in `compare`, against a hand-written loop."""

import copy

import numpy as np
import pandas as pd
import pytest
import torch
import torch.nn.functional as F
from scipy.stats import ttest_rel
from torch_geometric.data import Batch
from torch_geometric.nn import GCN, TransformerConv

import supergat
from supergat.analysis.inspect import inspect
from supergat.core.errors import SpecError
from supergat.nn import SupervisedGATConv, SupervisedPooling
from supergat.runs.pyg import as_data
from tests.graphs import random_collection, random_graph
from tests.recorded import (
    Classifier,
    cosine_model,
    directed_data,
    expected_rows,
    rows_of,
    two_layers,
)

SETTINGS = {"lambda_e": 2, "epochs": 25, "patience": 4, "learning_rate": 0.1, "lambda_2": 0.01}
SETTINGS |= {"stopping": "both", "layers": 2}


def by_hand(data, seed):
    torch.manual_seed(seed)
    model, rows = cosine_model(11, 3), []
    f_e = [conv.f_e for conv in model.convs]
    rest = [x for name, x in model.named_parameters() if "f_e" not in name]
    optimiser = torch.optim.Adam([{"params": rest, "weight_decay": 0.01}, {"params": f_e}], 0.1)
    best, waited = np.full(2, -np.inf), 0
    while len(rows) < 25 and waited < 4:
        optimiser.zero_grad()
        logits = model.train()(data.x, data.edge_index)
        loss = F.cross_entropy(logits[data.train_mask], data.y[data.train_mask])
        (loss + 2 * sum(conv.edge_loss() for conv in model.convs)).backward()
        optimiser.step()
        logits = model.eval()(data.x, data.edge_index).detach()
        held = logits[data.val_mask], data.y[data.val_mask]
        now = np.array([(held[0].argmax(1) == held[1]).float().mean(), -F.cross_entropy(*held)])
        rows.append(loss.item())
        if (now >= best).all():
            kept = len(rows), copy.deepcopy(model), logits
        waited, best = 0 if (now > best).any() else waited + 1, np.maximum(best, now)
    return rows, *kept


def test_it_trains_as_a_hand_written_loop_does_and_opens_whole(tmp_path):
    state = torch.get_rng_state()
    trained = supergat.compare(random_graph(60), own={"cosine": cosine_model}, seeds=3, **SETTINGS)
    assert torch.equal(state, torch.get_rng_state())
    run, data = supergat.open_run(trained.id), trained.to_pyg()
    for replica in run.replicas_of(run.model("cosine")):
        losses, epoch, model, logits = by_hand(data, replica.seed)
        assert replica.history.values[:, 0].tolist() == pytest.approx(losses, rel=1e-4)
        assert replica.kept_epoch == epoch
        np.testing.assert_allclose(replica.recording.logits, logits, atol=1e-4)
    layer, conv = inspect(run, replica.model, 2).layer(1), model.convs[0]
    conv(data.x, data.edge_index)
    pairs = layer.score.matched.T
    phi = conv.edge_logits(torch.tensor(pairs).long()).sigmoid().detach()
    np.testing.assert_allclose(layer.phi(*pairs), phi, atol=1e-4)
    supergat.export_run(run, "seeds", tmp_path / "seeds.csv")
    table = pd.read_csv(tmp_path / "seeds.csv").set_index("model")
    assert table.notna().all(axis=None)
    accuracies = (table.loc[name, "test_accuracy"] for name in ("cosine", "supergat"))
    low = 100 * ttest_rel(*accuracies).confidence_interval().low
    assert f"interval {low:+.2f}".replace("-", "−") in supergat.verdict(run)


def test_a_data_reaches_the_module_whole_and_the_run_says_so():
    data, made = directed_data(), []

    def make(features, classes):
        made.append(TransformerConv(features, classes, edge_dim=2))
        return made[-1]

    with pytest.warns(UserWarning, match="did not see the edges' direction, the edge features"):
        run = supergat.compare(data, own={"mine": make}, seeds=1, epochs=2, save=False)
    returned = made[0].eval()(
        data.x, data.edge_index, data.edge_attr, return_attention_weights=True
    )
    assert rows_of(run, "mine", 1) == expected_rows(*returned[1])


def test_an_error_names_the_model_and_loses_no_other():
    def exploding(features, classes):
        model = two_layers(features)
        model.convs[1].bias.data += torch.nan if torch.initial_seed() == 0 else 0
        return model

    shared = two_layers(11)
    own = {"broken": lambda n, m: 1 / 0, "wide": lambda n, m: GCN(n, 4, 2), "nan": exploding}
    own |= {"same": lambda n, m: shared, "plain": lambda n, m: GCN(n, 4, 2, m)}
    with pytest.warns(UserWarning) as warned:
        run = supergat.compare(random_graph(), own=own, seeds=2, epochs=2, inductive=True)
    seeds = supergat.summary(run.id).set_index("model")["seeds"].to_dict()
    assert seeds == {"gat": 2, "supergat": 2, "nan": 1, "same": 1, "plain": 2}
    causes = ("broken.*ZeroDivisionError.*test_own_models", "wide.*shape", "nan.*epoch 1", "same")
    assert all(pd.Series([str(x.message) for x in warned]).str.match(x).any() for x in causes)
    assert not run.model("plain").has("attention")
    with pytest.raises(SpecError, match="builds a fresh module"):
        supergat.compare(random_graph(), own={"mine": shared})


def supervised(features, classes):
    return Classifier(SupervisedGATConv(features, 4, heads=2), SupervisedPooling(8), 16)


def test_a_collection_trains_on_its_training_graphs_as_a_hand_written_loop_does():
    settings = {"lambda_e": 2, "lambda_p": 3, "learning_rate": 0.05, "lambda_2": 0, "epochs": 6}
    trained = supergat.compare(random_collection(), own={"mine": supervised}, seeds=[4], **settings)
    run, graphs = supergat.open_run(trained.id), trained.to_pyg()
    replica, whole = run.replica(run.model("mine"), 4), Batch.from_data_list(graphs)
    data = Batch.from_data_list([x for x in graphs if x.train_mask])
    torch.manual_seed(4)
    model = supervised(6, 2)
    optimiser = torch.optim.Adam(model.parameters(), 0.05)
    for epoch, row in enumerate(replica.history.values, start=1):
        optimiser.zero_grad()
        loss_v = F.cross_entropy(model(data.x, data.edge_index, data.batch), data.y)
        loss_e, loss_p = model.conv.edge_loss(), model.pool.pooling_loss(data.marks)
        (loss_v + 2 * loss_e + 3 * loss_p).backward()
        optimiser.step()
        logits = model(whole.x, whole.edge_index, whole.batch).detach()
        val_loss = F.cross_entropy(logits[whole.val_mask], whole.y[whole.val_mask])
        expected = [x.item() for x in (loss_v, loss_e, val_loss, loss_p)]
        assert row[[0, 1, 5, 6]].tolist() == pytest.approx(expected, rel=1e-4)
        if epoch == replica.kept_epoch:
            np.testing.assert_allclose(replica.recording.logits, logits, atol=1e-4)
    assert epoch == 6 and replica.model.poolings == ("pool (SupervisedPooling)",)


def test_only_training_marks_reach_a_modules_weights():
    def weights(flipped):
        graphs, made = as_data(random_collection(), False), []
        for data in graphs:
            data.marks ^= flipped(data)
        own = {"mine": lambda *sizes: made.append(supervised(*sizes)) or made[0]}
        supergat.compare(graphs, own=own, seeds=1, epochs=4, lambda_p=3, save=False)
        return torch.cat([x.ravel() for x in made[0].parameters()])

    usual = weights(lambda data: False)
    assert torch.equal(usual, weights(lambda data: ~data.train_mask))
    assert not torch.equal(usual, weights(lambda data: data.train_mask))


def test_the_molecules_of_to_pyg_give_the_same_graph_again():
    drugs = supergat.load_dataset("drugs")
    first = supergat.compare(drugs.subgraph(np.arange(drugs.graphs.starts[300])), seeds=1, epochs=1)
    again = supergat.compare(first.to_pyg(), seeds=1, epochs=1, save=False).graph
    for name in ("edges", "labels", "split", "marks", "node_names", "class_names"):
        np.testing.assert_array_equal(getattr(again, name), getattr(first.graph, name))
    for name in ("starts", "names", "smiles", "bonds"):
        np.testing.assert_array_equal(
            getattr(again.graphs, name), getattr(first.graph.graphs, name)
        )
    assert not (again.features != first.graph.features).nnz

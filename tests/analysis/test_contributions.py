"""Each node's part of its graph's output, against PyG's layers."""

import numpy as np
import pytest
import torch
from scipy.special import expit

import supergat
from supergat.models.readouts.registry import READOUTS
from tests.graphs import measured, random_collection
from tests.training.test_mini_batches import exported

GRAPHS = {
    "log-odds": random_collection(),
    "logit": random_collection(classes=3),
    "measurement": measured(random_collection()),
}


@pytest.mark.parametrize("readout", READOUTS)
@pytest.mark.parametrize("output", GRAPHS)
def test_the_parts_add_up_to_pygs_output(output, readout):
    settings = {"models": "gat", "seeds": 1, "epochs": 3, "layers": 2, "save": False}
    run = supergat.compare(GRAPHS[output], readout=readout, **settings)
    (replica,) = run.replicas
    outputs = exported(run.graph, replica.arm, replica.weights)(run.graph)[0].detach().numpy()
    expected = {
        "log-odds": outputs[:, -1] - outputs[:, 0],
        "logit": outputs.max(axis=1),
        "measurement": outputs[:, 0] * run.graph.scale.sd + run.graph.scale.mean,
    }[output]
    by_graph = supergat.contributions(run).groupby("graph", sort=False)
    added = by_graph["contribution"].sum() + by_graph["base"].first()
    np.testing.assert_allclose(added, expected, rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("readout", READOUTS)
def test_a_part_is_the_nodes_final_vector_times_the_outputs_gradient(readout):
    """With the pooling weights held fixed, the output is piecewise linear in those vectors."""
    run = supergat.compare(GRAPHS["log-odds"], models="gat", readout=readout, seeds=1, epochs=3)
    (replica,) = run.replicas
    network, last = exported(run.graph, replica.arm, replica.weights), []
    getattr(network, f"conv{replica.arm.layers}").register_forward_hook(
        lambda *x: last.append(x[2])
    )
    weight = network(run.graph)[2].detach()
    h = torch.nn.functional.elu(last[0].detach()).requires_grad_()
    pooled = []
    for number in range(len(run.graph.graphs)):
        nodes = run.graph.graphs.nodes_of(number)
        kept = ~weight[nodes].isnan()
        weighted = h[nodes][kept] * (1 if readout == "sum" else weight[nodes][kept, None])
        parts = [weighted.mean(0), weighted.amax(0)] if readout == "sag" else [weighted.sum(0)]
        pooled.append(torch.cat(parts))
    network.classifier(torch.stack(pooled)).diff().sum().backward()
    expected = (h * h.grad).sum(1).detach()
    np.testing.assert_allclose(supergat.contributions(run)["contribution"], expected, atol=1e-5)


def test_a_new_molecules_parts_add_up_to_its_predicted_log_odds():
    smiles = ["CC(=O)Nc1ccc(O)cc1", "no molecule", "CCO"]
    with pytest.warns(UserWarning, match="1 of the 3 molecules, first number 2"):
        table = supergat.contributions("example-drugs", smiles, model="gat")
    by_graph = table.groupby(["graph", "seed"], sort=False)
    assert by_graph.size().groupby("graph", sort=False).first().tolist() == [11, 3]
    log_odds = by_graph["contribution"].sum() + by_graph["base"].first()
    probability = expit(log_odds).groupby("graph", sort=False).mean()
    second = supergat.open_run("example-drugs").graph.class_names[1]
    predicted = supergat.predict("example-drugs", smiles, model="gat")[f"p_{second}"].dropna()
    np.testing.assert_allclose(probability, predicted, atol=1e-5)


def test_a_run_on_one_graph_has_no_contributions():
    with pytest.raises(supergat.SuperGATError, match="need a collection"):
        supergat.contributions("example-karate")

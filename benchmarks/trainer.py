"""The module trainer against a hand-written PyG loop: python -m benchmarks.trainer"""

import time
from copy import deepcopy
from threading import Event
from typing import Any

import pandas as pd
import torch
import torch.nn.functional as F
import typer
from torch_geometric.nn import GAT

import supergat
from supergat.runs.presets import make_spec
from supergat.runs.progress import ignore
from supergat.runs.pyg import as_data
from supergat.runs.run import Run
from supergat.training.own.inputs import module_inputs
from supergat.training.own.models import OwnModels
from supergat.training.own.trainer import ModuleTrainer


def make_model(features: int, classes: int) -> GAT:
    torch.manual_seed(0)
    return GAT(features, 64, 2, classes, heads=8, dropout=0.6)


def by_hand(model: Any, data: Any, epochs: int, rate: float, decay: float) -> None:
    """Train as a user would: a step and an evaluation in each epoch, keeping the best weights."""
    optimiser = torch.optim.Adam(model.parameters(), rate, weight_decay=decay)
    best_loss = torch.inf
    for _ in range(epochs):
        optimiser.zero_grad()
        logits = model.train()(data.x, data.edge_index)
        F.cross_entropy(logits[data.train_mask], data.y[data.train_mask]).backward()
        optimiser.step()
        with torch.no_grad():
            logits = model.eval()(data.x, data.edge_index)
        loss = F.cross_entropy(logits[data.val_mask], data.y[data.val_mask]).item()
        if loss < best_loss:
            best_loss = loss
            kept = deepcopy(model.state_dict())
    model.load_state_dict(kept)


def main(dataset: str = "cora-linqs", epochs: int = 20, rounds: int = 3) -> None:
    """Print CPU seconds on one thread. The contenders take turns, and each one's best counts."""
    torch.set_num_threads(1)
    graph = supergat.load_dataset(dataset)
    spec = make_spec(dataset, ["supergat"], 1, epochs=epochs, patience=epochs)
    arm = spec.arms[0]
    sizes = (graph.num_features, graph.num_classes)
    data = as_data(graph, arm.scale_features)
    run = Run(name=dataset, graph=graph, replicas=(), spec=spec, device="cpu")
    trainer = ModuleTrainer(module_inputs(graph, arm, None, torch.device("cpu")), graph, arm, spec)
    own = OwnModels({"mine": make_model}, arm, None)
    contenders = {
        "by hand": lambda: by_hand(
            make_model(*sizes), data, epochs, arm.learning_rate, arm.lambda_2
        ),
        "trainer": lambda: trainer.fit(make_model(*sizes), lambda _: None),
        "trainer and recording": lambda: own.added_to(run, ignore, Event()),
    }
    rows = []
    for _ in range(rounds):
        for name, work in contenders.items():
            start = time.process_time()
            work()
            rows.append((name, time.process_time() - start))
    best = pd.DataFrame(rows, columns=["contender", "s"]).groupby("contender").min()
    print(best.assign(ratio=best["s"] / best["s"]["by hand"]).round(3))


if __name__ == "__main__":
    typer.run(main)

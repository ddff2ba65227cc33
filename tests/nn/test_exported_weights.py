"""A collection's exported weights, loaded as the docs show, give the run's own predictions."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import supergat
from supergat.analysis.snapshot import take_snapshot

PAGE = (Path(__file__).parents[2] / "docs" / "python.md").read_text("utf-8")
(EXAMPLE,) = (x for x in re.findall("(?s)```python\n(.*?)```", PAGE) if "SupervisedPooling(" in x)


@pytest.mark.parametrize("sharpness", [1, 50])
def test_the_docs_example_predicts_as_the_run_does(sharpness, tmp_path, monkeypatch):
    run = supergat.open_run("example-drugs")
    replica = run.replica(run.model("supergat"), 0)
    weights = {n: x * sharpness if n.startswith("pool") else x for n, x in replica.weights.items()}
    replicas = tuple(replace(x, weights=weights) if x is replica else x for x in run.replicas)
    monkeypatch.setattr(supergat, "open_run", lambda _: replace(run, replicas=replicas))
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(EXAMPLE, names)

    snapshot = take_snapshot(run.graph, replica.model, weights)
    np.testing.assert_allclose(names["logits"].detach(), snapshot.logits, atol=1e-3)
    assert names["logits"].argmax(1).tolist() == snapshot.predictions.tolist()
    if sharpness == 1:
        assert snapshot.predictions.tolist() == replica.predictions.tolist()
    else:
        assert (abs(snapshot.poolings[0].weight) == 1).mean() > 0.5

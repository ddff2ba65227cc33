"""The recipes of docs/architecture.md work as they are written."""

import ast
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import supergat
from supergat.analysis.views import View
from supergat.models.scores.base import Score
from supergat.models.table import MODELS, ModelType
from supergat.present.story import slides
from supergat.runs.replica import RecordedLayer, Recording, Replica
from supergat.runs.run import Run
from supergat.store import runs
from tests.app.test_pages import show, show_charts, show_explorer
from tests.graphs import random_graph


class Distance(Score):
    equation = r"-\Vert z_i - z_j \Vert^2"

    def e(self, source, target):
        return -((self.xp.take(self.z[0], target) - self.xp.take(self.z[0], source)) ** 2).sum(-2)


@pytest.fixture
def trained(monkeypatch):
    monkeypatch.setitem(MODELS, "near", ModelType("near", "Near", "#123456", Distance, True))
    return supergat.compare(random_graph(), models=["gat", "near"], seeds=1, epochs=3)


def test_a_new_score_trains_and_opens_on_every_page(trained, tmp_path):
    query = {"run": trained.id}
    for page in ("compare", "runs", "data", "experiments"):
        show(f"pages/{page}.py", query)
    show_charts(trained, query, ())
    show_explorer(trained, query | {"edge": "1-0"})
    for step, _ in enumerate(slides(View.of(trained)), start=1):
        show("pages/tour.py", query | {"step": str(step)})
    supergat.export_run(trained, "weights", tmp_path / "near.safetensors")


def test_a_recording_with_a_new_score_opens_again(trained):
    seen = View.of(trained).snapshot(trained.model("near"))
    layers = tuple(RecordedLayer("conv", x.edges, x.alpha, x.score) for x in seen.layers)
    recording = Recording(layers, seen.logits, seen.embeddings, {})
    missing = tuple((x, "it was recorded") for x in ("weights", "effects", "curves"))
    model = replace(seen.model, arm=None, missing=missing)
    replica = Replica.recorded(trained.graph.task, model, 0, recording)
    runs.save_run(run := Run(name="Recorded", graph=trained.graph, replicas=(replica,)))
    saved, original = (supergat.attention(x, "near") for x in (supergat.open_run(run.id), trained))
    np.testing.assert_array_equal(saved["e"], original["e"])


def defined_types(path):
    """Yield the name and the meaning of each public class and type alias of a module."""
    for node in ast.parse(path.read_text("utf-8")).body:
        if isinstance(node, ast.ClassDef):
            yield node.name, str(path)
        elif isinstance(node, ast.Assign) and not ast.unparse(node.targets[0]).isupper():
            yield ast.unparse(node.targets[0]), ast.unparse(node.value)


def test_one_name_means_one_type():
    meanings = defaultdict(set)
    for path in Path(supergat.__file__).parent.rglob("*.py"):
        for name, meaning in defined_types(path):
            if name[0].isupper():
                meanings[name].add(meaning)
    assert {"Graph", "Recipe"} <= set(meanings)  # a class and an alias
    assert {name: found for name, found in meanings.items() if len(found) > 1} == {}

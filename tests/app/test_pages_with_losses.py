"""What pages say when a replica diverged, a part is damaged or the GPU failed."""

import pytest
from streamlit.testing.v1 import AppTest

import supergat
from supergat.experiments.catalogue import Experiment
from supergat.experiments.kinds import make_plan
from supergat.training.engine import routes
from tests.app.test_pages import ROOT, opened, show

LOSSES = {
    "a pair": ([("supergat", 0)], "SuperGAT diverged at epoch 3 of seed 0. That seed is left out"),
    "an arm": ([("supergat", 0), ("supergat", 1)], "That model is left out"),
    "every pair": ([("gat", 0), ("supergat", 1)], "SuperGAT diverged at epoch 3 of seed 1"),
}


@pytest.mark.parametrize("loss", LOSSES)
def test_pages_open_and_the_verdict_says_what_diverged(diverge, loss):
    lost, note = LOSSES[loss]
    diverge(lambda arm, seed: (arm.model, seed) in lost)
    run = supergat.compare("karate", seeds=2, epochs=4, device="cpu")
    assert note in supergat.verdict(run)
    query = {"run": run.id}
    link = opened("pages/compare.py", query | {"left": "gat", "right": "supergat", "seed": "0"})
    assert not link.exception and "Part of this link was ignored." in link.session_state["flash"]
    pages = ("compare", "runs", "attention", "neighbourhood", "tour")
    words = {page: show(f"pages/{page}.py", query) for page in pages}
    assert note in words["compare"] and "diverged" in words["runs"]


def test_the_sidebar_gives_the_reason_for_a_step_down(monkeypatch):
    monkeypatch.setattr(routes, "device_name", lambda: "cpu because the GPU failed")
    app = AppTest.from_file(ROOT / "app.py", default_timeout=60).run()
    captions = [caption.value for caption in app.sidebar.caption]
    assert "Device: cpu because the GPU failed" in captions


def test_a_damaged_part_is_named_above_the_rest():
    plan = make_plan("sweep", dataset="karate", values=[1, 2, 3, 4], seeds=2, epochs=2)
    experiment = Experiment.create(plan)
    experiment.execute(device="cpu")
    (experiment.folder.path / "parts" / "arms-0.json").write_text("{")
    app = opened("pages/experiments.py", {"experiment": experiment.id})
    words = " ".join(element.proto.body for element in app.get("html"))
    assert not app.exception and "1 part (arms-0)" in words and "(λ<sub>E</sub> 4)" in words

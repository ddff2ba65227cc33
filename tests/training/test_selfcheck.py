from types import SimpleNamespace

import torch

from supergat.models.readouts.registry import READOUTS
from supergat.training.engine import selfcheck


def test_two_sound_ways_to_pool_agree_with_a_wide_margin(monkeypatch):
    """Under the attention readout, rounding alone moves the gate's bias by up to 0.01."""
    trials = [(graph, spec) for graph, spec in selfcheck._trials() if graph.collection]
    monkeypatch.setattr(selfcheck, "_trials", lambda: trials)
    monkeypatch.setattr(selfcheck, "TOLERANCE", selfcheck.TOLERANCE / 50)
    kernels = SimpleNamespace(device=torch.device("cpu"), capture=False)
    assert len(trials) == len(READOUTS) and selfcheck.disagreement(kernels) == ""

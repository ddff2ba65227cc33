"""What all public functions have in common."""

import numpy as np
import pytest

import supergat
from supergat.analysis.results.notices import notices
from supergat.core.errors import SpecError
from tests.graphs import random_graph
from tests.recorded import directed_data, record, two_layers


def test_an_id_or_a_file_stands_for_a_run(tmp_path):
    run, path = supergat.compare(random_graph(), seeds=1, epochs=2), tmp_path / "a.supergat"
    supergat.export_run(run.id, "bundle", path)
    for given in (run.id, path, str(path)):
        for function in (supergat.summary, supergat.controls, supergat.attention):
            assert function(given).equals(function(run))
        assert supergat.verdict(given) == supergat.verdict(run)
        assert supergat.plot(given) == supergat.plot(run)
    assert len(record({"mine": two_layers(11)}, run.to_pyg(), beside=run.id).models) == 3
    with pytest.raises(SpecError, match="not int"):
        supergat.summary(3)


def test_numpys_error_state_changes_nothing():
    data, model = directed_data(), two_layers()
    data.x *= 1000  # so that probabilities underflow
    usual = record({"mine": model}, data, save=False)
    with np.errstate(all="raise"):
        strict = record({"mine": model}, data, save=False)
        assert supergat.plot(strict, "entropy") == supergat.plot(usual, "entropy")
        assert set(np.geterr().values()) == {"raise"}


def test_a_run_carries_what_a_conversion_changed(command):
    data = directed_data(edge_attr=None)
    graph = supergat.import_graph("mine", data)
    assert len(graph.changes) == 2
    for given in (data, "mine"):
        run = supergat.open_run(supergat.compare(given, seeds=1, epochs=2).id)
        assert run.notes == graph.changes and set(run.notes) <= set(notices(run, run.models))
        assert ". " not in supergat.verdict(run)
    run = record({"mine": two_layers()}, data)
    assert run.notes[0] in notices(run, run.models) and ". " not in supergat.verdict(run)
    printed = command("train", "mine", "--seeds=1", "--epochs=2").out
    assert all(change in printed for change in graph.changes)

import numpy as np
import pytest
import torch
from sklearn.metrics import accuracy_score

from supergat.core.metrics import ACCURACY
from supergat.core.split import TEST, TRAIN
from tests.graphs import random_collection, random_graph


def test_an_unlabelled_example_is_never_correct():
    task = random_graph().task
    assert task.labels[4] == -1
    assert np.flatnonzero(~task.correct(task.labels)).tolist() == [4]
    assert not task.correct(task.predict(np.empty((24, 0)))).any()


@pytest.mark.parametrize("graph", [random_graph(60), random_collection()], ids=["nodes", "graphs"])
def test_the_metric_is_scikit_learns_in_numpy_and_for_each_replica_in_torch(graph):
    task = graph.task
    labels = task.labels[task.examples_in(TEST)]
    outputs = np.random.default_rng(0).normal(size=(3, len(labels), task.num_outputs))
    expected = [accuracy_score(labels, each.argmax(1)) for each in outputs]
    assert [task.score(each) for each in outputs] == expected
    by_replica = ACCURACY.measure(torch, torch.tensor(outputs), torch.tensor(labels))
    assert by_replica.tolist() == expected


def test_only_training_labels_are_handed_out():
    task = random_graph(60).task
    handed_out = task.training_labels()
    assert np.flatnonzero(handed_out >= 0).tolist() == task.examples_in(TRAIN).tolist()
    assert np.array_equal(handed_out[handed_out >= 0], task.labels[task.split == TRAIN])

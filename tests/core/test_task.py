import numpy as np

from supergat.core.task import TEST, TRAIN, Task


def test_an_unlabelled_example_is_never_correct():
    task = Task(np.array([0, 1, 1, -1]), np.array([TRAIN, TEST, TEST, 0]), ("a", "b"))
    predictions = task.predict(np.array([[2, 1], [0, 3], [5, 0], [1, 0]]))
    assert task.correct(predictions).tolist() == [True, True, False, False]
    assert task.accuracy(predictions[task.examples_in(TEST)]) == 0.5
    assert not task.correct(task.predict(np.empty((4, 0)))).any()

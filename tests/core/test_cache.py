import weakref

import numpy as np

from supergat.core import cache
from tests.graphs import random_graph


def test_results_are_reused_within_the_budget():
    @cache.remembered
    def block(number):
        return np.empty(cache.BUDGET // 10, np.uint8)

    assert block(0) is block(0)
    held = [weakref.ref(block(number)) for number in range(25)]
    assert [each() is not None for each in held] == [False] * 15 + [True] * 10
    cache.forget()


def test_an_entry_does_not_keep_its_graph_alive():
    degrees = cache.remembered(lambda graph: graph.degrees.copy())
    graph = random_graph()
    assert degrees(graph) is degrees(graph) is not degrees(random_graph())
    graph = weakref.ref(graph)
    assert graph() is None

import pytest

import supergat
from tests.graphs import hostile_graph


@pytest.fixture(scope="session")
def hostile():
    return supergat.compare(hostile_graph(), seeds=2, epochs=3, save=False)

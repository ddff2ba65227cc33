import hashlib
import pickle
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from supergat.analysis.structure import facts
from supergat.core.errors import DataError, SpecError
from supergat.core.split import TRAIN
from supergat.data import planetoid
from supergat.data.catalogue import load_dataset
from supergat.data.edits import add_false_edges, hide_edges
from supergat.data.splits import apply_split, stratified_split
from supergat.data.synthetic import synthetic_graph
from supergat.runs.presets import make_spec

KEYS = ("nodes", "edges", "features", "classes", "train", "validation", "test", "unlabelled")


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("cora-linqs", (2708, 5278, 1433, 7, 140, 500, 1000, 0)),
        ("citeseer", (3327, 4552, 3703, 6, 120, 500, 1000, 15)),
        ("pubmed", (19717, 44324, 500, 3, 60, 500, 1000, 0)),
        ("karate", (34, 78, 34, 4, 4, 10, 20, 0)),
    ],
)
def test_bundled_counts(name, expected):
    assert tuple(facts(load_dataset(name))[key] for key in KEYS) == expected


def test_cora_equals_pygs_reading(reference):
    from torch_geometric.io import read_planetoid_data

    graph, data = load_dataset("cora"), read_planetoid_data(str(reference / "Cora/raw"), "cora")
    assert np.array_equal(graph.features.toarray(), data.x) and np.array_equal(graph.labels, data.y)
    assert np.array_equal(graph.split, data.train_mask * 1 + data.val_mask * 2 + data.test_mask * 3)
    assert np.array_equal(graph.with_edges(data.edge_index.T.numpy()).edges, graph.edges)


@pytest.fixture
def release(tmp_path, monkeypatch):
    """A four-node Planetoid graph on a local server."""
    monkeypatch.delenv("SUPERGAT_DATA", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    folder = tmp_path / "served" / "Tiny" / "raw"
    folder.mkdir(parents=True)
    parts = {"y": np.eye(2)[:1], "ally": np.eye(2), "ty": np.eye(2), "graph": {0: [1, 3], 2: [2]}}
    parts |= {"allx": sparse.csr_matrix([[1], [2]]), "tx": sparse.csr_matrix([[4], [3]])}
    contents = {name: pickle.dumps(part) for name, part in parts.items()} | {
        "test.index": b"3\n2\n"
    }
    for name, content in contents.items():
        (folder / f"ind.tiny.{name}").write_bytes(content)
    server = ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)
    )
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    checksums = {f"ind.tiny.{name}": hashlib.sha256(x).hexdigest() for name, x in contents.items()}

    def go_offline():
        server.shutdown()
        server.server_close()

    yield (
        planetoid.Release("Tiny", f"http://127.0.0.1:{server.server_port}/", checksums),
        folder,
        go_offline,
    )
    go_offline()


def test_a_download_is_cached(release):
    tiny, _, go_offline = release
    graph = planetoid.planetoid_graph(planetoid.fetch(tiny), "tiny")
    assert graph.features.toarray().ravel().tolist() == [1, 2, 3, 4]
    assert graph.edges.tolist() == [[0, 1], [0, 3]]
    go_offline()
    assert len(planetoid.fetch(tiny)) == 7


def test_offline_the_message_offers_a_way_on(release, home, monkeypatch):
    tiny, folder, go_offline = release
    go_offline()
    with pytest.raises(DataError, match=f"cora-linqs.*{home}.*SUPERGAT_DATA"):
        planetoid.fetch(tiny)
    monkeypatch.setenv("SUPERGAT_DATA", str(folder.parents[1]))
    assert len(planetoid.fetch(tiny)) == 7


@pytest.mark.parametrize("local", [False, True])
def test_a_changed_file_is_never_unpickled(release, monkeypatch, local):
    tiny, folder, _ = release
    (folder / "ind.tiny.graph").write_bytes(pickle.dumps({}))
    if local:
        monkeypatch.setenv("SUPERGAT_DATA", str(folder.parents[1]))
    with pytest.raises(DataError, match="checksum"):
        planetoid.fetch(tiny)


def test_a_random_split_is_seeded_and_says_so():
    graph = load_dataset("citeseer")
    a, again, b = (
        apply_split(graph, make_spec("x", split="random", split_number=n)) for n in (1, 1, 2)
    )
    assert np.array_equal(a.split, again.split) and not np.array_equal(a.split, b.split)
    assert np.bincount(a.labels[a.split == TRAIN]).tolist() == [20] * 6
    assert np.bincount(a.split)[2:].tolist() == [500, 1000] and "not a public" in a.split_note


@given(st.lists(st.integers(-1, 4), min_size=1, max_size=40))
def test_a_stratified_split_trains_on_every_class_and_uses_every_label(values):
    labels = np.array(values)
    split = stratified_split(labels, 0)
    assert set(labels[split == TRAIN]) == set(values) - {-1}
    assert np.array_equal(split > 0, labels >= 0)


@pytest.mark.parametrize(("homophily", "degree"), [(0, 2), (0.3, 10), (1, 5)])
def test_synthetic_graphs_have_the_asked_shape(homophily, degree):
    known = facts(synthetic_graph(nodes=403, homophily=homophily, degree=degree))
    assert (known["homophily"], known["mean_degree"]) == pytest.approx(
        (homophily, degree), abs=0.005
    )
    with pytest.raises(SpecError, match="Lower the degree"):
        synthetic_graph(nodes=30, homophily=homophily, degree=40)


@given(st.integers(0, 1000))
def test_hidden_and_false_edges_are_disjoint_as_unordered_pairs(seed):
    graph = load_dataset("karate")
    hidden, true = hide_edges(graph, seed), set(map(frozenset, graph.edges.tolist()))
    groups = [hidden.graph.edges, *hidden.edges.values(), *hidden.non_edges.values()]
    sets = [set(map(frozenset, group.tolist())) for group in groups]
    assert [len(group) for group in sets] == [66, 4, 8, 4, 8]
    assert set.union(*sets[:3]) == true and len(set.union(*sets)) == 90
    assert add_false_edges(graph, 0.5, seed)[0].num_edges == 78 + 39

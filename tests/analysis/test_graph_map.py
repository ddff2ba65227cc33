import json
from dataclasses import replace
from functools import partial
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist
from sklearn.datasets import make_blobs
from sklearn.decomposition import PCA
from sklearn.manifold import trustworthiness
from sklearn.neighbors import kneighbors_graph

import supergat
from supergat.analysis.inspect import inspect
from supergat.analysis.map import embedding, layout
from supergat.analysis.map.graph_map import regions
from supergat.analysis.views import View
from supergat.core.cache import forget
from supergat.core.graph import build_graph
from supergat.core.split import TEST
from supergat.data.catalogue import BUNDLED_FOLDER, load_built_in
from supergat.present.explorer.figures import map_scene
from supergat.present.explorer.records import answer
from supergat.present.export.neighbourhood import map_bytes
from supergat.present.palette import THEMES
from supergat.runs.presets import make_spec
from supergat.store import layouts
from supergat.training.train import train


def plain_graph(count, edges, classes=2, **names):
    labels, split = np.arange(count) % classes, 1 + np.arange(count) % 3
    return build_graph("g", np.ones((count, 2)), np.array(edges, int), labels, split, **names)


INK, PAPER, SHADES = map(THEMES["light"].get, ("ink", "paper", "shades"))


def whole_of(run, **choices):
    return map_scene(View.of(run, **choices))


def colours(panel):
    return np.array(panel["colours"])


def test_the_grid_gives_the_repulsion_of_tsne():
    z = np.random.default_rng(0).normal(0, 2, (400, 2)) @ [1, 1j]
    gaps = z[:, None] - z
    w = 1 / (1 + abs(gaps) ** 2) - np.eye(len(z))
    exact = (w**2 * gaps).sum(axis=1) / w.sum()
    assert np.linalg.norm(layout.repulsion(z) - exact) < 0.05 * np.linalg.norm(exact)


def test_embeddings_agree_with_scikit_learn():
    x = make_blobs(300, 8, centers=5, random_state=0)[0]
    np.testing.assert_allclose(abs(embedding.pca(x)), abs(PCA(2).fit_transform(x)), atol=1e-6)
    assert np.array_equal(embedding.nearest(x).toarray(), kneighbors_graph(x, 10).toarray())
    by_pca, by_tsne = (
        trustworthiness(x, embedding.embedding_points(x, m)) for m in ("pca", "tsne")
    )
    assert by_tsne > max(by_pca, 0.97)
    assert not embedding.embedding_points(np.ones((9, 1)), "tsne").any()


@given(st.integers(1, 40), st.integers(0, 60), st.integers(1, 30))
def test_a_sample_is_connected_if_it_can_be(count, edges, most):
    graph = plain_graph(count, np.random.default_rng(edges).integers(count, size=(edges, 2)))
    network, nodes = nx.from_scipy_sparse_array(graph.adjacency), layout.sample(graph, most)
    assert len(set(nodes)) == min(count, most)
    if max(map(len, nx.connected_components(network))) >= most:
        assert nx.is_connected(network.subgraph(nodes))


@pytest.mark.parametrize(
    "network",
    [
        *map(nx.empty_graph, (1, 2, 200)),
        nx.path_graph(2),
        nx.star_graph(200),
        nx.complete_graph(40),
        nx.disjoint_union_all([nx.path_graph(n % 4 + 1) for n in range(80)]),
    ],
)
def test_any_graph_gets_a_place_for_each_node(network):
    points = layout.lay_out(plain_graph(len(network), network.edges)).points
    assert (abs(points) <= np.array([layout.ASPECT, 1]) / 2 + 1e-6).all()
    assert pdist(points).min(initial=1) > 0.3 * layout.spacing(len(points))


def test_a_layout_repeats_and_knows_no_labels(run):
    relabelled = replace(run.graph, labels=run.graph.labels[::-1])
    assert np.array_equal(layout.lay_out(run.graph).points, layout.lay_out(relabelled).points)


@pytest.mark.parametrize("name", [path.stem for path in BUNDLED_FOLDER.glob("*.npz")])
def test_shipped_graphs_have_layouts_with_short_links(name):
    graph = load_built_in(name)
    if graph.collection:  # molecules bring their coordinates
        nodes, points = np.arange(999), graph.collection.points[:999]
    else:
        nodes, points = layouts.read_layout(layouts.SHIPPED, graph)
    lengths = np.linalg.norm(np.diff(points[graph.subgraph(nodes).edges], axis=1), axis=2)
    assert np.median(lengths) < 0.6 * np.median(pdist(points[::5]))


def test_a_layout_is_kept_and_a_bad_store_only_costs_time(run, home, monkeypatch):
    def opened():
        forget()
        return layouts.layout_of(run.graph).points

    home.write_text("a file where the store should be")
    first, path = opened(), layouts.layout_file(home / "layouts", run.graph)
    home.unlink()
    layouts.write_layout(path.parent, run.graph, layout.Layout(np.arange(3), first[:3]))
    assert np.array_equal(opened(), first)
    path.write_bytes(path.read_bytes()[:-9])
    assert np.array_equal(opened(), first)
    monkeypatch.setattr(layouts, "lay_out", None)
    assert np.array_equal(opened(), first)


@pytest.mark.parametrize(("layer", "head"), [(1, None), (2, 2)])
@pytest.mark.parametrize("most", [60, 25])
def test_attention_matches_dense_formulas(run, layer, head, most, monkeypatch):
    """At a checkpoint and with changed edges, as the neighbourhood would be."""
    graph, view = run.graph, View.of(run, epoch=10, edits="0-3,0-59")
    nodes = layout.sample(graph, most).astype(np.int32)
    part = layout.Layout(nodes, layouts.layout_of(graph).points[nodes])
    forget()
    for module in ("map_records", "figures"):
        monkeypatch.setattr(f"supergat.present.explorer.{module}.layout_of", lambda _: part)
    snapshot = inspect(run, view.right, 0, 10, view.edits)
    links = snapshot.graph.adjacency.toarray().astype(float)
    uniform = links / (links.sum(axis=1, keepdims=True) + 1)
    record, alpha = snapshot.layer(layer), np.zeros((60, 60))
    chosen = record.alpha[:, head - 1] if head else record.alpha.mean(axis=1)
    alpha[record.edges.target, record.edges.source] = chosen
    with np.errstate(invalid="ignore"):
        received = np.nan_to_num((alpha * links).sum(axis=0) / uniform.sum(axis=0), nan=-0.001)
        ratios = np.nan_to_num(alpha * links / uniform)[np.ix_(nodes, nodes)]
    sent = answer(run, json.dumps(["map", view.query(), "supergat"]))["layers"][layer - 1][
        head or 0
    ]
    close = partial(np.testing.assert_allclose, atol=0.00051)
    close(sent["received"] / 1000, received[nodes])
    close(ratios[sent["target"], sent["source"]], sent["ratio"] / 1000)
    close(sent["ratio"] / 1000, np.sort(ratios[ratios > 1.00001])[::-1])
    scene = map_scene(view.changed(layer=layer, head=head, strongest=30))
    strongest = np.column_stack([sent["source"], sent["target"]])[:30].tolist()
    assert [x["ends"] for x in scene["panels"][1]["lines"][:-1]] == strongest
    assert ("connected sample of 25 of the 60" in scene["note"]) == (most == 25)
    forget()


def test_colours_and_sentences_count_the_same_nodes(run):
    view, labels = View.of(run, right="mlp", seed=1), run.graph.labels
    left, right = (view.snapshot(arm).predictions for arm in (view.left, view.right))
    tested = run.graph.split == TEST
    whole = whole_of(run, right="mlp", seed=1, paint="correct")
    assert np.array_equal(colours(whole["panels"][1]) == INK, (right != labels) & (labels >= 0))
    assert f"MLP gets {(right != labels)[tested].sum()} wrong" in whole["finding"][0]
    whole = whole_of(run, right="mlp", seed=1, paint="disagree")
    first, second = map(colours, whole["panels"])
    only_left = (left == labels) & (right != labels)
    assert only_left.any() and np.array_equal(first == INK, only_left)
    assert np.array_equal(second == PAPER, only_left)
    assert f"for {(left != right).sum()} of these 60" in whole["finding"][0]
    assert f"GAT gets {only_left[tested].sum()} right" in whole["finding"][1]
    same = [labels[a] == labels[b] for a, b in run.graph.edges if min(labels[[a, b]]) >= 0]
    assert f"{np.mean(same):.0%} of links" in whole_of(run)["finding"][0]


def test_flat_attention_looks_flat_unless_magnified(run):
    even = whole_of(run, left="uniform", right="gcn", paint="received")
    scale = even["legend"]["scale"]
    assert scale["ticks"] == ["0.5×", "1×", "2×"] and not scale["magnified"]
    assert set(colours(even["panels"][0])[run.graph.degrees > 0]) == {SHADES[1]}
    assert not any(line["ends"] for panel in even["panels"] for line in panel["lines"])
    assert "has no such attention" in even["panels"][1]["subtitle"]
    cora = supergat.open_run("example")
    assert whole_of(cora, paint="received", magnify=True)["legend"]["scale"]["magnified"]


def test_only_a_class_that_holds_ground_is_a_region():
    points, blob = make_blobs(600, centers=[(-0.4, 0), (0.4, 0)], cluster_std=0.05, random_state=0)
    found = regions(points, np.where(blob, 1 + np.arange(600) % 5, 0))
    assert list(found) == [0] and np.linalg.norm(found[0] - (-0.4, 0)) < 0.05


@pytest.mark.parametrize(("count", "classes", "edges"), [(9, 2, 0), (1000, 500, 900)])
def test_odd_graphs_draw_and_export_with_names_as_text(count, classes, edges):
    pairs = np.random.default_rng(0).integers(count, size=(edges, 2))
    names = [f"<b>$p_e$ {n}" for n in range(count)]
    graph = plain_graph(count, pairs, classes, node_names=names, class_names=names[:classes])
    run = train(graph, make_spec("g", ["gat", "gcn"], seeds=1, epochs=1), "cpu")
    for paint, arrangement in zip(
        View.of(run).options("paint"), ["tsne", "pca", "links", "links", "links"], strict=True
    ):
        drawn = View.of(run, paint=paint, arrangement=arrangement)
        whole = map_scene(drawn)
        assert len(whole["legend"]["swatches"]) <= 12 and "NaN" not in " ".join(whole["finding"])
    words = "".join(ElementTree.fromstring(map_bytes(drawn, "svg")).itertext())
    assert "<b>$p_e$" in words and "layer 1 · mean of heads · seed 0" in words
    assert map_bytes(drawn, "pdf", title=False).startswith(b"%PDF")

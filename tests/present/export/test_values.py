"""What a reader measures in an exported picture is what the dense equations give."""

import io
from dataclasses import replace

import numpy as np
import pytest
from matplotlib.colors import to_rgb
from PIL import Image
from scipy.special import expit
from scipy.stats import entropy
from sklearn.metrics import roc_auc_score

import supergat
from supergat.analysis.attention.pairs import sampled_non_edges
from supergat.core.split import TEST
from supergat.models.table import MODELS
from supergat.present.palette import SHADES
from tests.graphs import random_graph
from tests.present.export.files import Svg, dense_attention, exported, style

PAIR, SEEDS = ("gat", "supergat"), range(3)
ORANGE = MODELS["supergat"].colour


@pytest.fixture(scope="module")
def run():
    """With attention far from uniform, so that a wrong value cannot pass as a right one."""
    settings = {"heads": 3, "output_heads": 2, "dropout": 0, "lambda_2": 0, "learning_rate": 0.05}
    settings |= {"layers": 2, "hidden": 8, "residual": False, "stopping": "both"}  # the paper's
    graph = random_graph(nodes=60, dense=True)
    run = supergat.compare(graph, 10, seeds=3, epochs=30, save=False, **settings)

    def sharpened(replica):
        weights = {name: 6 * x if "att" in name else x for name, x in replica.weights.items()}
        return replace(replica, weights=weights)

    return replace(run, id="sharpened", replicas=tuple(map(sharpened, run.replicas)))


def by_degree(graph, values, edges=(1, 2, 4, 8, 16)):
    wanted = np.isfinite(values) & (graph.degrees > 0)
    bands = np.searchsorted(edges, graph.degrees)
    return [values[wanted & (bands == band)].mean() for band in np.unique(bands[wanted])]


def pair_groups(graph):
    return graph.edges, sampled_non_edges(graph), sampled_non_edges(graph, True)


def colour_at(position):
    stops = np.array([to_rgb(colour) for colour in SHADES])
    return [np.interp(position, np.linspace(-1, 1, len(stops)), channel) for channel in stops.T]


@pytest.mark.parametrize("model", PAIR)
def test_boxes(run, model):
    e = dense_attention(run, model, 1, 2)[0][:, :, 1]
    picture = Svg(exported(run, "boxes", "svg", seed=1, layer=2, head=2))
    drawn = picture.lines(MODELS[model].colour)
    for box, pairs in enumerate(pair_groups(run.graph)):
        values = (e + e.T)[tuple(pairs.T)] / 2
        # Each box's whiskers and caps come first, and then each box's median and mean.
        (lower_whisker, upper_whisker), (median, mean) = (
            drawn[4 * box :][:2],
            drawn[12 + 2 * box :][:2],
        )
        read = [lower_whisker[0], median[0], upper_whisker[0], mean[0]]
        assert read == pytest.approx(
            [*np.percentile(values, [25, 50, 75]), values.mean()], abs=1e-3
        )


@pytest.mark.parametrize("magnify", [False, True])
def test_entropy(run, magnify):
    alphas = np.array([dense_attention(run, "supergat", seed, 1)[1] for seed in SEEDS])
    deficit = 1 - entropy(alphas, axis=2).mean((0, 2)) / np.log(
        np.maximum(run.graph.degrees + 1, 2)
    )
    [drawn] = Svg(exported(run, "entropy", "svg", magnify=magnify)).lines(ORANGE)
    assert drawn == pytest.approx(by_degree(run.graph, deficit), abs=1e-5)


@pytest.mark.filterwarnings("ignore:invalid value")
def test_same_class(run):
    labels = run.graph.labels
    counted = run.graph.adjacency.toarray() * np.outer(labels >= 0, labels >= 0)

    def share(alpha):
        return (alpha * counted * (labels == labels[:, None])).sum(1) / (alpha * counted).sum(1)

    shares = [share(dense_attention(run, "supergat", seed, 2)[1].mean(2)) for seed in SEEDS]
    [drawn] = Svg(exported(run, "same-class", "svg", layer=2)).lines(ORANGE)
    assert drawn == pytest.approx(by_degree(run.graph, np.mean(shares, 0) - share(1)), abs=1e-5)


def test_roc(run):
    aucs = []
    for seed in SEEDS:
        phi = expit(dense_attention(run, "supergat", seed, 1)[2])
        edges, *others = (np.r_[phi[tuple(x.T)], phi.T[tuple(x.T)]] for x in pair_groups(run.graph))
        linked = np.repeat([1, 0], len(edges))
        aucs.append([roc_auc_score(linked, np.r_[edges, x]) for x in others])
    random, matched = np.mean(aucs, axis=0)
    assert f"SuperGAT, AUC {random:.3f} and {matched:.3f}" in Svg(exported(run, "roc", "svg")).texts


def test_curves(run):
    losses = [x.history["loss_e"] for x in run.replicas_of(run.spec.arm("supergat"))]
    [drawn] = Svg(exported(run, "curves", "svg")).lines(ORANGE, panel=2)
    assert drawn == pytest.approx(np.mean(losses, 0), abs=1e-4)


def test_gain(run):
    graph, right = run.graph, {}
    for model in PAIR:
        replicas = run.replicas_of(run.spec.arm(model))
        right[model] = np.mean([x.predictions == graph.labels for x in replicas], 0)
    gain = np.where(graph.split == TEST, 100 * (right["supergat"] - right["gat"]), np.nan)
    picture = Svg(exported(run, "gain", "svg"))
    drawn = picture.dots(ORANGE)
    assert np.any(drawn) and drawn == pytest.approx(by_degree(graph, gain), abs=1e-2)


def test_classes(run):
    graph = run.graph
    alpha = np.mean([dense_attention(run, "supergat", seed, 2)[1][:, :, 0] for seed in SEEDS], 0)
    member = (graph.labels[:, None] == np.arange(3)).astype(float)
    linked = graph.adjacency.toarray()
    sums = member.T @ (linked * alpha * (graph.degrees[:, None] + 1)) @ member
    ratios = (sums / (member.T @ linked @ member)).ravel()
    picture = Svg(exported(run, "classes", "svg", layer=2, head=1))
    top = max(float(text.strip("≤≥ ×")) for text in picture.texts if text.endswith("×"))
    expected = np.array([colour_at(np.log(x) / np.log(top)) for x in ratios])
    cells = picture.groups("QuadMesh")[1].findall("{*}path")
    assert np.ptp(expected, axis=0).max() > 0.05
    np.testing.assert_allclose([to_rgb(style(x, "fill")) for x in cells], expected, atol=0.012)
    image = Image.open(io.BytesIO(exported(run, "classes", "png", layer=2, head=1))).convert("RGB")
    areas = np.array([rgb for count, rgb in image.getcolors(2**24) if count > 10_000]) / 255
    assert all(abs(areas - colour).max(1).min() < 0.012 for colour in expected)


def test_neighbourhood(run):
    node = int(np.flatnonzero(run.graph.degrees == 5)[0])
    picture = Svg(exported(run, "neighbourhood", "svg", node=node, seed=2, layer=2, head=1))
    sources, per_alpha = [node, *run.graph.neighbours(node)], []
    for model, axes in zip(PAIR, picture.groups("axes_"), strict=False):
        alpha = dense_attention(run, model, 2, 2)[1][node, :, 0]
        for source in sources:
            [link] = picture.groups(f"link-{source}-{node}-", axes)
            width = style(link.find("{*}path"), "stroke-width") or 1
            per_alpha.append(float(width) / alpha[source])
            assert f"{alpha[source]:.3f}" in picture.words
    assert np.ptp(alpha[sources]) > 0.02
    assert per_alpha == pytest.approx([per_alpha[0]] * 12, rel=1e-3)

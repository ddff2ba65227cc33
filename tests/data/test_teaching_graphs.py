"""FOLDOC, Experts and Spam: how they are built, what they show, and whose name they may share."""

import gzip
from dataclasses import replace
from statistics import fmean

import networkx as nx
import numpy as np
import pytest

import supergat
from scripts import build_foldoc, build_synthetic
from scripts.build_foldoc import Dictionary, parse_entry
from supergat.analysis.snapshot import take_snapshot
from supergat.core.errors import DataError, StoreError
from supergat.core.files import write_bytes
from supergat.core.split import TEST, TRAIN, VALIDATION
from supergat.data import catalogue
from supergat.data.catalogue import BUNDLED_FOLDER, load_built_in, load_dataset
from supergat.data.graph_file import graph_bytes
from supergat.experiments.catalogue import Experiment
from supergat.experiments.kinds import make_plan
from supergat.runs.presets import PRESETS, make_spec
from tests.graphs import random_graph

NAMES = ("foldoc", "experts", "spam")


def assert_same(built, shipped):
    assert built.fingerprint == shipped.fingerprint
    assert np.array_equal(built.splits, shipped.splits)
    for text in ("title", "source", "credit", "split_note"):
        assert getattr(built, text) == getattr(shipped, text)


@pytest.mark.parametrize("name", ["experts", "spam"])
def test_the_script_makes_the_shipped_synthetic_graph(name):
    make, shipped = getattr(build_synthetic, name), load_dataset(name)
    assert_same(make(), shipped)
    assert make(seed=1).fingerprint != shipped.fingerprint
    assert "synthetic" in shipped.title and shipped.title == catalogue.dataset_titles()[name]


@pytest.mark.parametrize(
    ("name", "hub", "hub_links", "right_hubs", "right_words", "labels"),
    [("experts", "Expert", 1, 1, 0.25, 3), ("spam", "Spammer", 5, 0.25, 1, 5)],
)
def test_synthetic_graphs_follow_their_recipe(
    name, hub, hub_links, right_hubs, right_words, labels
):
    graph = load_dataset(name)
    is_hub = np.array([node.startswith(hub) for node in graph.node_ids])
    assert (graph.num_nodes, is_hub.sum(), len(set(graph.node_ids))) == (1500, 150, 1500)
    assert np.array_equal(graph.adjacency @ is_hub, np.where(is_hub, 0, hub_links))
    ends = graph.labels[graph.edges[is_hub[graph.edges].any(axis=1)]]
    assert np.mean(ends[:, 0] == ends[:, 1]) == pytest.approx(right_hubs, abs=0.03)

    words = graph.features.toarray()
    by_class = words[:, :48].reshape(-1, 4, 12).sum(axis=2)
    assert np.array_equal(by_class.max(axis=1), np.where(is_hub, 8, 4))
    assert np.array_equal(words[:, 48:], np.c_[is_hub, ~is_hub].repeat(5, axis=1))
    telling = by_class.argmax(axis=1) == graph.labels
    assert telling[is_hub].all()
    assert telling[~is_hub].mean() == pytest.approx(right_words, abs=0.03)

    assert not graph.split[is_hub].any()
    assert np.bincount(graph.labels[graph.split == TRAIN]).tolist() == [labels] * 4
    assert [len(graph.nodes_in(part)) for part in (VALIDATION, TEST)] == [350 - 4 * labels, 1000]


def test_foldoc_has_familiar_names_and_its_licence():
    graph = load_dataset("foldoc")
    assert len(set(graph.node_ids)) == graph.num_nodes <= 5000
    assert nx.is_connected(nx.from_scipy_sparse_array(graph.adjacency))
    classes = dict(zip(graph.node_ids, map(graph.class_name, graph.labels), strict=True))
    known = ["Languages", "Operating systems", "Networking", "Companies"]
    assert [classes[name] for name in ("Python", "Unix", "Ethernet", "IBM")] == known
    linked = {graph.node_ids[node] for node in graph.neighbours(graph.node_ids.index("Python"))}
    assert {"C", "Unix", "Icon", "class"} <= linked and "icon" not in linked
    licence = (BUNDLED_FOLDER / "foldoc-licence.txt").read_text("utf-8")
    assert "Denis Howe" in graph.credit and "Denis Howe" in licence and "TERMINATION" in licence


def test_no_foldoc_word_gives_a_class_away():
    """A subject tag counted as a word would be in every entry of its class."""
    graph = load_dataset("foldoc")
    assert set(graph.features.data) == {1}
    for label in range(graph.num_classes):
        assert graph.features[np.flatnonzero(graph.labels == label)].mean(axis=0).max() < 0.85


def test_the_script_makes_the_shipped_foldoc():
    source = build_foldoc.DICTD / "foldoc.dict.dz"
    if not source.exists() or b"(19 January 2023)" not in gzip.decompress(source.read_bytes()):
        pytest.skip("needs Debian's dict-foldoc 20230119")
    assert_same(build_foldoc.foldoc(build_foldoc.read_entries()), load_dataset("foldoc"))


ENTRIES = [
    "Icon\n\n   <language> Strings, {icons} and {Big Blue}.",
    "icon\n\n   <hardware, graphics> A picture <me@example.org>.\n\n   2. <storage> {Acme}.",
    "Big Machines\nBM\nBig Blue\n\n   <company> Sells {(http://example.org/)} {Libraries}.",
    "library\n\n   <programming> From {BM}, {BM}, {BM} and\n   {Big\n   Machines}; see {form}.",
    "Acme, Inc.\n\n   1. <company> Rival of {BMC}.",
    "BMC\n\n   <company> {Big Machines}. (2001-03-16)",
    "FORM\n\n   <mathematics> Linked to nothing but {ping}.",
    "ping\n\n   {pong}",
    "pong\n\n   See {ping}.",
    "joke\n\n   <humour, language> About {Icon}.",
]


@pytest.mark.parametrize(
    ("link", "headword"),
    [
        ("Icon", "Icon"),
        ("icons", "icon"),
        ("Libraries", "library"),
        ("big blue", "Big Machines"),
        ("BMC", "Big Machines"),
        ("Acme", "Acme, Inc."),
        ("Form", "FORM"),
        ("form", None),
        ("ICON", None),
        ("ping", None),
    ],
)
def test_where_a_cross_reference_leads(link, headword):
    entry = Dictionary([parse_entry(raw) for raw in ENTRIES]).follow(link)
    assert (entry and entry.names[0]) == headword


def test_a_small_dictionary_becomes_the_right_graph():
    entries = [parse_entry(raw) for raw in ENTRIES]
    graph = build_foldoc.foldoc(entries)
    assert graph.node_ids == ("Icon", "icon", "BM", "library", "Acme")
    assert graph.edges.tolist() == [[0, 1], [0, 2], [1, 4], [2, 3], [2, 4]]
    classes = ["Languages", "Hardware", "Companies", "Programming", "Companies"]
    assert [graph.class_name(label) for label in graph.labels] == classes
    assert [entry.words for entry in entries[1:3]] == [{"picture", "acme"}, {"sells", "libraries"}]


def test_karates_example_settings_are_not_its_defaults():
    assert make_spec("karate") == make_spec("any-import")
    arm = make_spec("karate", **PRESETS["karate"]["example"]).arm("supergat")
    assert (arm.lambda_e, arm.dropout, arm.lambda_2) == (10, 0, 0)


def own_graph(name):
    return replace(random_graph(nodes=60), name=name, title=name)


@pytest.mark.parametrize("name", NAMES)
def test_a_users_dataset_keeps_its_name_and_its_defaults(name, home, command):
    own = own_graph(name)
    write_bytes(home / "datasets" / f"{name}.npz", graph_bytes(own))
    assert_same(load_dataset(name), own)
    listed = [row for row in command("datasets", "--json").json if row["name"] == name]
    assert [(row["title"], row["nodes"]) for row in listed] == [(name, 60)]
    assert make_spec(name) == make_spec(own.named("other"))
    assert load_built_in(name).num_nodes >= 1500

    assert command("datasets", "--delete", name).status == 0
    assert load_dataset(name) is load_built_in(name)
    assert make_spec(name) != make_spec(load_built_in(name).named("other"))


def test_a_program_may_still_import_under_a_new_name():
    club = nx.karate_club_graph()
    supergat.import_graph("spam", club, label="club")
    assert load_dataset("spam").num_nodes == 34
    with pytest.raises(DataError, match="exists"):
        supergat.import_graph("spam", club, label="club")
    with pytest.raises(DataError, match="built-in"):
        supergat.import_graph("karate", club, label="club")


def test_a_users_runs_and_experiments_never_switch_graphs():
    own = own_graph("spam")
    catalogue.save_dataset(own)
    run = supergat.compare("spam", seeds=1, epochs=2, device="cpu")
    plan = make_plan("sweep", dataset="spam", values=(1.0,), seeds=1, epochs=2)
    resumed, waiting = Experiment.create(plan), Experiment.create(plan)
    assert plan.title.endswith("on spam")
    assert {task.graph().fingerprint for task in plan.parts()} == {own.fingerprint}
    resumed.execute(device="cpu")
    assert resumed.status == "finished"

    catalogue.delete_dataset("spam")
    assert supergat.open_run(run.id).graph.fingerprint == own.fingerprint
    with pytest.raises(StoreError, match="has been replaced"):
        waiting.execute(device="cpu")


FRESH_SEEDS = range(1000, 1010)  # no preset was chosen on these, or on graph 1000


@pytest.mark.parametrize("graph_seed", [0, 1000])
@pytest.mark.parametrize(("name", "low", "high"), [("experts", 10, 100), ("spam", -100, -20)])
def test_supervision_helps_on_experts_and_hurts_on_spam(slow, name, low, high, graph_seed):
    graph = getattr(build_synthetic, name)(graph_seed)
    run = supergat.compare(graph, seeds=FRESH_SEEDS, device="cpu", save=False)
    gat, supervised = (
        fmean(replica.kept("test_accuracy") for replica in run.replicas_of(arm))
        for arm in run.models
    )
    assert low <= 100 * (supervised - gat) <= high


def test_supervision_spreads_attention_on_foldoc(slow):
    run = supergat.compare("foldoc", models=["supergat"], seeds=[1000], device="cpu", save=False)
    replica = run.replicas[0]
    ratio = take_snapshot(run.graph, replica.model, replica.weights).layer(1).ratio(None)
    assert np.percentile(ratio, 95) >= 1.5 * np.percentile(ratio, 5)

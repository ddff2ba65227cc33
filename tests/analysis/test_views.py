from dataclasses import replace

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from supergat.analysis.views import NAMES, View
from supergat.core.errors import SpecError
from supergat.present.explorer.figures import call, explore
from supergat.present.explorer.records import run_record

WHOLE = {
    **{"left": "gatv2", "right": "supergat-v2", "layer": "2", "head": "2", "magnify": "true"},
    **{"quantity": "phi", "accuracy": "test_accuracy", "node": "7", "hops": "2", "colour": "both"},
    **{"epoch": "10", "neighbours": "9", "likely": "2", "named": "5,9", "edits": "0-3,0-59"},
    **{"edge": "9-7", "ranking": "hubs", "tab": "edge", "chart": "roc"},
    **{"paint": "received", "arrangement": "pca", "strongest": "300"},
}
OF_GRAPHS = {"graph": "g7", "show": "differing", "shade": "contribution"}
values = st.sampled_from(
    [*WHOLE.values(), *OF_GRAPHS.values(), "-1", "0", "9" * 5000, "1e9", "٣", "0-0", "3-99,"]
)


def test_every_field_survives_a_link(run):
    view, problems = View.nearest(run, WHOLE)
    assert (
        not problems
        and view.query() == WHOLE
        and {*WHOLE, *OF_GRAPHS, "seed", "pool", "smiles"} == set(NAMES)
    )
    assert (view.node, view.edge, view.edits) == (7, (9, 7), {(0, 3), (0, 59)})
    assert View.of(run, seed=2).query() == {"seed": "2"} and View.of(run).query() == {}


@given(st.dictionaries(st.sampled_from(NAMES), values | st.text(max_size=5)))
def test_any_link_gives_a_view_whose_own_link_is_clean(run, query):
    view, _ = View.nearest(run, query)
    assert View.nearest(run, view.query()) == (view, [])
    assert not view.models or explore(view).links[0]["target"][0] == view.centre


@given(
    st.dictionaries(st.sampled_from(NAMES), values.filter(lambda text: len(text) < 99), max_size=9)
)
@example(WHOLE)
def test_the_browser_reads_a_link_as_python_does(run, query):
    query = {"node": "7"} | {
        x: query[x] for x in query.keys() - {"quantity", "accuracy", "chart", "tab"}
    }
    view = View.nearest(run, query)[0].pinned()
    assert call("rewritten", run_record(view), query) == view.query()


@given(
    st.dictionaries(st.sampled_from(NAMES), values.filter(lambda text: len(text) < 99), max_size=9)
)
@example(WHOLE)
@example(OF_GRAPHS)
def test_both_read_a_link_to_a_collection_alike(pooled, query):
    query = {"graph": "g3"} | {
        x: query[x] for x in query.keys() - {"quantity", "accuracy", "chart", "tab"}
    }
    view = View.nearest(pooled, query)[0].pinned()
    assert View.nearest(pooled, view.query()) == (view, [])
    assert call("rewritten", run_record(view), query) == view.query()
    assert query != OF_GRAPHS or (view.subject, view.query()) == (7, OF_GRAPHS)


@pytest.mark.parametrize(
    ("name", "text", "nearest", "words"),
    [
        ("layer", "9" * 30, 2, "Choose from 1, 2."),
        ("head", "-4", 1, "no head -4. Choose from 1 to 3."),
        ("epoch", "11", 10, "no epoch 11"),
        ("seed", "NaN", 0, "no seed 'NaN'"),
        ("node", "1234", None, "no node '1234'"),
        ("edits", "0-3,3-0,0-60,x", {(0, 3)}, "2 of the 4 entries"),
    ],
)
def test_a_bad_value_gives_the_nearest_and_says_so(run, name, text, nearest, words):
    view, (problem,) = View.nearest(run, {name: text})
    assert getattr(view, name) == nearest and words in problem
    with pytest.raises(SpecError, match=words):
        View.of(run, **{name: text})


def test_links_of_the_first_release_still_read(run):
    query = {"left": "gat", "right": "supergat", "seed": "0", "colour": "alpha"}
    assert View.nearest(run, query) == (View.of(run), [])


def test_a_change_drops_only_what_it_rules_out(run):
    view = View.of(run, head=3, epoch=10, node=7, named="5", edge="5-7", edits="0-3")
    assert view.changed(layer=2) == replace(view, layer=2, head=None)
    assert view.changed(seed=1) == replace(view, seed=1, epoch=None)
    assert view.changed(node=8) == replace(view, node=8, named=(), edge=None)


def test_a_cut_outer_edge_stays_drawn_and_selected(run):
    before = explore(View.of(run, node=7, hops=2))
    ends = ["source", "target"]
    edge = tuple(before.links[0][ends].iloc[-1].tolist())
    after = explore(before.view.changed(edge=edge, edits=frozenset({tuple(sorted(edge))})))
    assert edge[1] != 7 and after.links[0][ends].equals(before.links[0][ends])
    cut = after.scene["panels"][0]["links"][-1]
    assert cut["dashed"] and cut["selected"]

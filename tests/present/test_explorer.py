"""The explorer's JavaScript, run as exports run it, against dense formulas and plain geometry."""

import json
import re
from itertools import combinations

import numpy as np
import pytest
from matplotlib.transforms import Bbox
from scipy.special import expit

import supergat
from supergat.analysis.inspect import edited
from supergat.analysis.views import View
from supergat.app.explorer_routes import respond
from supergat.core.errors import SpecError
from supergat.present.explorer.figures import FRAME, call, explore, figure
from supergat.present.explorer.records import answer
from tests import oracles
from tests.present.export.files import dense_attention
from tests.recorded import every_kind_of_layer, uneven_pair

CLOSE = {"rtol": 1e-4, "atol": 1e-5}


def steps_of(view):
    return call("neighbourhood", figure(view), FRAME)["steps"]


@pytest.mark.parametrize("model", oracles.ATTENTIVE)
@pytest.mark.parametrize(("layer", "head"), [(1, None), (2, 2)])
def test_links_and_their_arithmetic_match_dense_formulas(run, model, layer, head):
    e, alpha, logit = dense_attention(run, model, 0, layer)
    e, alpha = (x[..., head - 1] if head else x.mean(2) for x in (e, alpha))
    choices = {"layer": layer, "head": head, "hops": 2, "named": 59, "likely": 2, "edge": "0-7"}
    view = View.of(run, left=model, right=model, node=7, **choices)
    (links,) = explore(view).links
    at, linked = (links["target"], links["source"]), links["repeats"] > 0
    assert (~linked).sum() >= 2 and (linked == (run.graph.looped.toarray()[at] > 0)).all()
    np.testing.assert_allclose(links["alpha"].fillna(0), alpha[at], **CLOSE)
    ratios = alpha[at] * (run.graph.degrees[at[0]] + 1)
    np.testing.assert_allclose(links["ratio"].fillna(0), ratios, **CLOSE)
    np.testing.assert_allclose(links[["e", "phi"]].T, [e[at], expit(logit[at])], **CLOSE)
    (lines,) = steps_of(view)
    results = [line["result"] for line in lines if "result" in line]
    assert results == [f"{alpha[7, 0]:.3f}", f"{expit(logit[7, 0]):.2f}"]
    assert not re.search(r"[\\${}]|NaN", " ".join(line["text"] for line in lines))


def test_the_mean_over_heads_is_worked_out_from_every_head(run):
    e, alpha, _ = dense_attention(run, "gat", 0, 1)
    lines = steps_of(View.of(run, left="gat", node=7, edge="0-7"))[0]
    scores, shares = (
        list(map(float, re.findall(r"-?\d\.\d+", lines[row]["text"].replace("−", "-"))))
        for row in (1, 3)
    )
    assert len(scores) > 1 and scores == pytest.approx(e[7, 0], abs=0.0051)
    assert shares == pytest.approx(alpha[7, 0], abs=0.00051)


def test_v2s_displayed_terms_add_up_to_its_score(run):
    line = steps_of(View.of(run, left="gatv2", node=0, head=2, edge="3-0"))[0][1]["text"]
    above, slope, below, e = map(float, re.findall(r"-?[\d.]+", line.replace("−", "-")))
    assert above + slope * below == pytest.approx(e, abs=1e-3)


def test_the_arithmetic_of_every_kind_of_layer_ends_on_the_recorded_alpha():
    run = every_kind_of_layer(save=False)
    for model in run.models:
        for number, layer in enumerate(View.of(run).snapshot(model).layers, start=1):
            into, pair = layer.into(0), {"left": model, "right": model}
            view = View.of(run, **pair, node=0, layer=number, head=1, edge=f"{into.source[-1]}-0")
            softmax = steps_of(view)[0][2]
            assert "exp" in softmax["text"] and softmax["result"] == f"{into.alpha[-1, 0]:.3f}"


def test_directed_and_repeated_edges_are_summed():
    run = uneven_pair()
    view = View.of(run, node=0)
    for model, links in zip(view.models, explore(view).table, strict=True):
        rows = supergat.attention(run, model.name).query("layer == 1 and target == '0'")
        alpha = rows.groupby(["source", "head"])["alpha"].sum().groupby("source").mean()
        drawn = links[links["repeats"] > 0]
        assert sorted(drawn["source"].astype(str)) == sorted(alpha.index)
        np.testing.assert_allclose(drawn["alpha"], alpha[drawn["source"].astype(str)], **CLOSE)
    assert "edges, summed" in " ".join(links["kind"])


def test_what_if_equals_the_same_weights_on_the_changed_graph(run):
    view = View.of(run, node=0, layer=2, edits="0-3,0-59")
    changed = run.graph.with_edges(
        np.array([e for e in run.graph.edges.tolist() if e != [0, 3]] + [[0, 59]])
    )
    assert np.array_equal(changed.edges, edited(run.graph, view.edits).edges)
    weights = oracles.doubles(run.replica(view.right, 0).weights)
    logits, layers = oracles.dense_network(changed, view.right.arm, weights)
    table, alpha = explore(view).table[1].set_index("source"), layers[1][1].detach().numpy()
    assert (table["kind"][3], table["kind"][59]) == ("non-edge", "edge")
    np.testing.assert_allclose(table["alpha"].fillna(0), alpha[0, table.index].mean(1), **CLOSE)
    sent = answer(run, json.dumps(["prediction", view.query(), "supergat"]))
    exact = 100 * logits.softmax(1).detach().numpy()[sent["nodes"]]
    assert sent["nodes"].tolist() == [0, 3, 59] and (sent["percent"] == exact.round()).all()


def test_replay_starts_both_models_from_the_same_attention_and_keeps_nodes_in_place(run):
    first, later = (explore(View.of(run, node=7, epoch=n)).links for n in (0, 25))
    assert first[0]["alpha"].equals(first[1]["alpha"])
    assert first[0]["source"].equals(later[0]["source"])
    assert not later[0]["alpha"].equals(later[1]["alpha"])


@pytest.mark.parametrize("key", ["", "7", '["attention", [], "gat"]', '["nothing", {}, "gat"]'])
def test_the_server_refuses_what_is_no_key(key):
    with pytest.raises(SpecError):
        respond("GET", "record", {"run": "example-karate", "key": key})


def box_of(label):
    left = label["x"] - label["width"] * {"left": 0, "center": 0.5, "right": 1}[label["align"]]
    return Bbox.from_bounds(left, label["y"] - label["size"] / 2, label["width"], label["size"])


def gap(box, x, y):
    return np.hypot(x - np.clip(x, *box.intervalx), y - np.clip(y, *box.intervaly))


@pytest.mark.parametrize("node", ["Python", "Unix", "ping"])
@pytest.mark.parametrize(
    ("width", "height", "text", "choices"),
    [
        (446, 470, 14, {"colour": "both"}),
        (446, 470, 14, {"hops": 2}),
        (350, 400, 14, {"layer": 2}),
        (600, 370, 24, {"neighbours": 12}),
    ],
    ids=["projector", "two hops", "phone", "slide"],
)
def test_every_neighbour_has_a_name_that_is_no_others(node, width, height, text, choices):
    view = View.of(supergat.open_run("example-foldoc"), node=node, **choices)
    left, right = explore(view, {"width": width, "height": height, "text": text}).scene["panels"]
    dots = [[(x["id"], x["x"], x["y"], x["size"]) for x in own["nodes"]] for own in (left, right)]
    boxes, names = [(x["of"], box_of(x)) for x in right["labels"]], {}
    assert dots[0] == dots[1] and {x[0] for x in dots[0]} == {of for of, _ in boxes}
    assert not any(a.overlaps(b) for (_, a), (_, b) in combinations(boxes, 2))
    for label, (of, box) in zip(right["labels"], boxes, strict=True):
        names[of] = names.get(of, "") + label["text"].partition("α")[0]
        assert (abs(box.corners()) <= (width / 2, height / 2)).all() and label["size"] >= 10.5
        assert all(gap(box, x, y) > size for other, x, y, size in dots[0] if other != of)
    assert len(set(names.values())) == len(names)
    for of, _, y, _ in dots[0][1:]:  # a name lies in its node's row, and no other node does
        whole = Bbox.union([box for own, box in boxes if own == of])
        beside = [n for n, u, v, _ in dots[0][1:] if whole.containsy(v) and u * whole.x0 > 0]
        assert of in ("itself", "rest") or (beside == [of] and whole.containsy(y))
    for link in (x for x in right["links"] if x["target"] == view.node):
        x, y = np.linspace(link["shaft"][:2], link["shaft"][2:], 60).T
        assert all(gap(box, x, y).min() > 0 for of, box in boxes if of != link["id"])

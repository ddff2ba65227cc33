"""A picture never shows more than its numbers do."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import supergat
from supergat.analysis.views import COLOURINGS, View
from supergat.core.metrics import ACCURACY
from supergat.present import story
from supergat.present.charts.axes import metric_axis, ratio_axis
from supergat.present.charts.elements import Axis, Panel, Points
from supergat.present.explorer.figures import explore, graph_scene
from supergat.present.palette import SHADES, THEMES
from supergat.present.scales import RATIO, log_ticks
from tests.present.charts import OF_CLASSES
from tests.present.export.files import dense_attention


def channels(colour):
    return np.array(list(bytes.fromhex(colour[1:])))


def test_half_and_double_are_equally_strong_and_flat_is_grey():
    scale = RATIO.covering([[0.973, 1.015]])
    assert [scale.colour(x) for x in (0.5, 1, 2)] == [*SHADES]
    assert abs(channels(scale.colour(0.973)) - channels(SHADES[1])).max() < 6
    assert list(scale.ticks().values()) == ["0.5×", "1×", "2×"] and not scale.magnification
    fitted = scale._replace(magnify=True)
    assert fitted.colour(0.973) == SHADES[0] and fitted.magnification == "magnified 25×"


def test_colours_say_when_they_stop_short_of_the_values():
    assert list(RATIO.covering([[0, 3]]).ticks().values()) == ["≤ 0.125×", "1×", "≥ 8×"]
    assert list(RATIO.covering([[0.9, 3]]).ticks().values()) == ["0.33×", "1×", "3×"]


@given(
    st.lists(st.floats(0.01, 1), min_size=1, max_size=4),
    st.sampled_from([metric_axis(ACCURACY), ratio_axis(""), Axis(least=(-5, 5))]),
)
def test_an_axis_holds_all_values_and_states_its_magnification(values, axis):
    true = Panel(Axis(), axis, [Points("", "", range(len(values)), values)])
    fitted, heights = true.magnified([true]), np.log10(values) if axis.log else np.array(values)
    for low, high in (true.y_range, fitted.y_range):
        assert low < heights.min() and heights.max() < high
    assert np.ptp(true.y_range) >= 0.1
    stated = float(re.sub(r"[^\d.]", "", fitted.title) or 1)
    assert stated == pytest.approx(np.ptp(true.y_range) / np.ptp(fitted.y_range), rel=0.05)


@given(st.floats(-6, 3), st.floats(0.001, 6))
def test_a_log_axis_has_ticks_that_say_their_values(start, decades):
    ticks = log_ticks(10**start, 10 ** (start + decades))
    assert 1 <= len(ticks) <= 7 and len(set(ticks.values())) == len(ticks)


@pytest.mark.parametrize("name", OF_CLASSES)
def test_every_chart_has_a_title_and_a_least_range(run, name):
    chart = story.chart(View.of(run), name)
    assert chart.title.startswith("test: ")
    assert all(panel.scale or panel.y.least or panel.y.span for panel in chart.panels)


def test_plot_is_true_to_scale_unless_magnified():
    example = supergat.open_run("example")
    true, fitted = (supergat.plot(example, "classes", magnify=x) for x in (False, True))
    assert (true.data[0].zmin, true.data[0].zmax) == (0.5, 2) and "agnified" not in true.to_json()
    assert fitted.data[0].zmax < 1.1 and "magnified" in fitted.layout.annotations[0].text
    assert "layer 1" in true.layout.title.subtitle.text


def ramp_at(name, place):
    places, colours = zip(*THEMES["light"][name], strict=True)
    return [np.interp(place, places, channel) for channel in np.array([*map(channels, colours)]).T]


@pytest.mark.parametrize("node", [1, 7])
def test_a_links_colour_is_that_of_its_number(run, node):
    _, alpha, logit = dense_attention(run, "supergat", 0, 1)
    doublings = np.log2(np.maximum(alpha[node].mean(1), 1e-9) * (run.graph.degrees[node] + 1))
    places = {"alpha": ("attention", doublings), "phi": ("belief", np.tanh(logit[node] / 2))}
    for colouring, (ramp, place) in places.items():
        panel = explore(View.of(run, node=node, colour=colouring)).scene["panels"][1]
        for link in panel["links"]:
            expected = ramp_at(ramp, place[link["source"]])
            assert channels(link["colour"]) == pytest.approx(expected, abs=0.6)


def test_a_bond_has_the_colour_of_its_attention():
    drugs = supergat.open_run("example-drugs")
    scene = graph_scene(View.of(drugs, graph="paracetamol"))
    rows = supergat.pooling(drugs, "supergat", drugs.seeds[0]).query("graph == 'paracetamol'")
    graphs = drugs.graph.graphs
    first = graphs.starts[graphs.names.index("paracetamol")]
    assert rows["kept"].iloc[0]  # the methyl group, whose only bond is drawn first
    into = View.of(drugs).snapshot(drugs.model("supergat")).layer(1).into(first)
    (alpha,) = into.alpha[into.source != first].mean(1)
    drawn = channels(scene["panels"][1]["strokes"][0]["colour"])
    assert drawn == pytest.approx(ramp_at("attention", np.log2(2 * alpha)), abs=0.6)
    assert scene["legend"]["otherScales"][0]["title"].startswith("α")


@pytest.mark.parametrize("colouring", COLOURINGS)
@pytest.mark.parametrize(("hops", "magnify"), [(1, False), (2, True)])
def test_width_is_proportional_to_alpha_and_size_follows_degree(run, colouring, hops, magnify):
    around = explore(View.of(run, node=1, layer=2, hops=hops, colour=colouring, magnify=magnify))
    drawn, per_alpha = around.scene["panels"], []
    for model, panel in zip(("gat", "supergat"), drawn, strict=True):
        alpha = dense_attention(run, model, 0, 2)[1].mean(2)
        per_alpha += [
            edge["width"] / alpha[edge["target"], edge["source"]] for edge in panel["links"]
        ]
    assert per_alpha == pytest.approx([per_alpha[0]] * len(per_alpha), rel=1e-3)
    dots = [x for x in drawn[0]["nodes"][1:] if isinstance(x["id"], int) and not x["square"]]
    sizes = sorted({(run.graph.degrees[node["id"]], node["size"]) for node in dots})
    assert len(sizes) > 2 and (np.diff(sizes, axis=0) > 0).all()

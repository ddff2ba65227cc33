"""An exported picture stands alone."""

import io
import re

import networkx as nx
import numpy as np
import pytest
from matplotlib import font_manager
from PIL import Image

import supergat
from supergat.core.graph import build_graph
from supergat.present.charts.axes import categories
from supergat.present.charts.elements import Axis, Bars, Chart, Panel, Points
from supergat.present.export.fonts import families_for
from supergat.present.export.images import chart_bytes
from tests.graphs import random_graph
from tests.present.charts import OF_CLASSES
from tests.present.export.files import Svg, exported


def bars(*names):
    x = categories("Class", names, 10)
    return Chart([Panel(x, Axis("Share"), [Bars("", "red", range(len(names)), [1] * len(names))])])


@pytest.mark.parametrize("what", [*OF_CLASSES, "neighbourhood"])
def test_a_picture_names_its_source_and_users_text_stays_text(hostile, what):
    words = Svg(exported(hostile, what, "svg", layer=2, head=1)).words
    assert "test: " in words and "GAT and SuperGAT" in words
    assert re.search("seed 0|seeds 0 and 1", words)
    heads = {"head-spread": "each head", "stability": "mean of heads"}  # seeds' heads differ
    place = f"layer 2 · {heads.get(what, 'head 1')}"
    assert place in words or what in ("curves", "gain", "controls")  # these cover all layers
    if what in ("classes", "neighbourhood"):
        assert "<b>bold</b>" in words and r"$\alpha^$" in words
    else:
        assert "_" not in words and "$" not in words


def test_a_paper_can_leave_off_the_title_but_not_the_magnification(hostile, command, tmp_path):
    flags = ("--no-title", "--magnify", "--width", 5, "--entropy", tmp_path / "a.svg")
    assert not command("export", "example", *flags, "--neighbourhood", tmp_path / "b.svg").status
    for name in ("a.svg", "b.svg"):
        picture = Svg((tmp_path / name).read_bytes())
        assert "Cora" not in picture.words and re.search(r"agnified \d+×", picture.words)
        assert picture.root.get("width") == "360pt"


@pytest.mark.parametrize("what", ["curves", "neighbourhood"])
def test_a_pdf_is_one_column_with_embedded_fonts(hostile, what):
    pdf = exported(hostile, what, "pdf")
    assert re.search(rb"/MediaBox \[ 0 0 237.6 ", pdf) and b"/Type3" not in pdf
    assert pdf.count(b"/FontFile2") == pdf.count(b"/Type /FontDescriptor") > 0


def test_long_tick_names_wrap_but_a_name_that_looks_like_markup_stays_text():
    texts = Svg(chart_bytes(bars("Neural Networks", "a<br>b", "p_e"), "svg")).texts
    assert {"Neural", "Networks", "a<br>b", "p_e"} <= set(texts)


def test_log_axes_have_readable_ticks():
    dots = Points("", "#000000", [1e-5, 0.2], [1, 2])
    texts = Svg(chart_bytes(Chart([Panel(Axis("λ_2", log=True), Axis(), [dots])]), "svg")).texts
    assert texts[:6] == ["10⁻⁵", "10⁻⁴", "10⁻³", "0.01", "0.1", "λ2"]


@pytest.mark.filterwarnings("error")
def test_an_installed_font_draws_chinese_and_japanese(require):
    require(not families_for("北京かな")[1], "needs a Chinese and Japanese font")
    first, second = (chart_bytes(bars(name), "png") for name in ("北京", "かな"))
    third = chart_bytes(bars("京北"), "png")
    assert len({first, second, third}) == 3  # boxes would all look alike


def test_a_missing_font_is_reported_in_the_picture(monkeypatch):
    monkeypatch.setattr(font_manager, "findSystemFonts", list)
    with pytest.warns(UserWarning, match="No installed font has 2 of the letters"):
        boxed = Image.open(io.BytesIO(chart_bytes(bars("北京"), "png")))
    assert boxed.height > Image.open(io.BytesIO(chart_bytes(bars("ab"), "png"))).height
    assert "北京" in Svg(chart_bytes(bars("北京"), "svg")).texts


def test_control_characters_break_neither_svg_nor_graphml():
    ids = [f"n{chr(number)}" for number in range(24)]
    graph = random_graph(node_ids=ids, class_names=["a\x00", "b\x1b", "c\ufffe"])
    run = supergat.compare(graph, seeds=1, epochs=1, save=False)
    network = nx.read_graphml(io.BytesIO(exported(run, "neighbourhood", "graphml", node=ids[0])))
    assert len(network) == graph.degrees[0] + 1 and network.nodes[r"n\x00"]["class"] == r"a\x00"
    for what in ("neighbourhood", "classes"):
        assert r"b\x1b" in Svg(exported(run, what, "svg", node=ids[0])).texts


def test_500_classes_make_a_small_file_that_says_what_it_left_out():
    generator, nodes = np.random.default_rng(0), np.arange(1500)
    edges, labels = generator.integers(1500, size=(9000, 2)), np.minimum(nodes // 2, 499)
    graph = build_graph("many", generator.normal(size=(1500, 4)), edges, labels, nodes % 3 + 1)
    run = supergat.compare(graph, seeds=1, epochs=1, heads=1, save=False)
    svg = exported(run, "classes", "svg")
    assert len(svg) < 500_000 and "20 largest of 500" in Svg(svg).words
    assert graph.class_names[499] in Svg(svg).texts


def test_an_isolated_node_has_no_colour_legend(run):
    isolated, linked = (Svg(exported(run, "neighbourhood", "svg", node=x)) for x in (59, 1))
    assert (
        "multiple of an even share" in linked.words
        and "multiple of an even share" not in isolated.words
    )

"""The tour's steps, each one screen, built from the open run."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from supergat.analysis import finder, node_details, results
from supergat.analysis.neighbourhood import Focus, explore, random_non_neighbours
from supergat.analysis.statistics import counted
from supergat.analysis.structure import facts
from supergat.analysis.views import View
from supergat.figures import of_run
from supergat.figures.network import bare_panel, cap_note, panels
from supergat.figures.training import seeds_chart
from supergat.spec import Arm
from supergat.store.bookmarks import bookmarks
from supergat.ui import blocks, components, equations, text

Step = tuple[str, Callable[[], None]]
say = partial(text.paragraph, "slide-text")


def _telling(view: View) -> int:
    return finder.telling_node(view.run, view.left, view.right, view.seed)


def the_graph(view: View) -> None:
    graph, known = view.run.graph, facts(view.run.graph)
    say(
        f"{graph.title}: guess every node's class from its features and its links, having seen "
        f"only {counted(known['train'], 'label')}."
    )
    picture, numbers = st.columns([3, 1], gap="large")
    if view.arms:
        with picture:
            around = explore(view.run, view.arms[:1], Focus(_telling(view), view.seed, hops=2))
            components.network(bare_panel(around), "tour-graph", 500)
    numbers.metric("Nodes", f"{known['nodes']:,}")
    numbers.metric("Edges", f"{known['edges']:,}")
    numbers.metric("Classes", known["classes"])
    numbers.metric("Edges within a class", f"{known['homophily']:.0%}".replace("nan%", "none"))


def _figure_one(view: View, arm: Arm, colouring: str, non_edges: int) -> None:
    """The paper's Figure 1: a node's links beside the arithmetic of one of them."""
    head, node = view.head or 1, _telling(view)
    unlinked = random_non_neighbours(view.run.graph, node, non_edges)
    focus = Focus(node, view.seed, view.layer, head, most_neighbours=12, named=unlinked)
    around = explore(view.run, [arm], focus)
    links, layer, names = (
        around.links[0],
        around.snapshots[0].layer(view.layer),
        around.graph.node_names,
    )
    drawn = list(zip(links["source"], links["target"], strict=True))
    chosen = st.session_state.get("tour-link")
    strongest = links["phi"].where(links["kind"] == "edge", -1).idxmax()
    source, target = chosen if chosen in drawn else drawn[strongest]

    def picked(event: dict[str, str]) -> None:
        other = event["node"] if "node" in event else event["edge"].partition(">")[0]
        st.session_state["tour-link"] = (int(other), around.focus.node)

    picture, working = st.columns(2, vertical_alignment="center")
    with picture:
        drawing = panels(around, colouring, view.magnify)
        components.network(drawing, "tour-one", 500, picked, f"{source}>{target}")
    with working:
        step = node_details.arithmetic(layer, source, target).loc[head]
        text.remark(
            f"j = {names[source]}, i = {names[target]}; head {head}, z = Wh. Click another link."
        )
        st.latex(equations.attention_lines(layer, step))
        if colouring == "phi":
            st.latex(equations.probability_lines(layer, step))
            st.latex(
                r"\mathcal{L} = \mathcal{L}_V + \lambda_E \textstyle\sum_l \mathcal{L}_E^l,"
                rf"\quad \lambda_E = {arm.lambda_e:g}"
            )
        else:
            st.latex(r"h_i' = \textstyle\sum_j \alpha_{ij} \, z_j")


def how_gat_scores(view: View) -> None:
    say("Each neighbour gets a score e. A softmax turns the scores into shares α that sum to 1.")
    _figure_one(view, view.arms[0], "alpha", 0)


def what_supergat_adds(view: View) -> None:
    say("The same score must also say whether a link exists: φ high for edges, low for the rest.")
    _figure_one(view, view.arms[-1], "phi", 2)


def training(view: View) -> None:
    say("Every model learns the labels. Only one with supervised attention lowers the edge loss.")
    drawn = of_run.curves(view)
    components.chart(drawn, "tour-curves", 470)
    text.remark(drawn.caption)


def what_happened(view: View) -> None:
    say(results.attention_sentence(view.run, view.left, view.right, view.layer))
    components.chart(of_run.boxes(view), "tour-boxes", 470)


def one_node(view: View, node: int | None = None) -> None:
    focus = Focus(_telling(view) if node is None else node, view.seed, view.layer, view.head)
    around = explore(view.run, view.arms, focus)
    if node is None:
        say(finder.why_telling(view.run, view.left, view.right, view.seed, around.focus.node))
    else:
        say(node_details.describe_node(around))
    components.network(panels(around, magnify=view.magnify), "tour-node", 450)
    text.remark(cap_note(around))


def the_verdict(view: View) -> None:
    result = results.verdict(view.run, view.left, view.right)
    say(result.sentence)
    blocks.headline_numbers(view, result)
    table = results.replica_table(view.run)
    drawn = seeds_chart(table, [view.left, view.right]).magnified(view.magnify)
    components.chart(drawn, "tour-seeds", 320)


def steps(view: View) -> list[Step]:
    """Steps that need attention, or a supervised model, drop out when the run has none."""
    attends = bool(view.arms) and view.run.graph.num_edges > 0
    supervised = attends and not view.arms[-1].has_probe
    planned: list[tuple[bool, str, Callable[[View], None]]] = [
        (True, "The graph", the_graph),
        (
            attends,
            f"How {view.arms[0].title if attends else ''} scores a neighbour",
            how_gat_scores,
        ),
        (supervised, f"What {view.arms[-1].title if attends else ''} adds", what_supergat_adds),
        (True, "Training", training),
        (attends, "What happened to attention", what_happened),
        (attends, "One node, up close", one_node),
    ]
    for node, note in bookmarks(view.run).items():
        title = note or f"Node {view.run.graph.node_names[node]}"
        planned.append((attends, title, partial(one_node, node=node)))
    planned.append((True, "The verdict", the_verdict))
    return [(title, partial(draw, view)) for wanted, title, draw in planned if wanted]

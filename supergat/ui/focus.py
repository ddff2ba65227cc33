"""What the Neighbourhood page is looking at: the node, and the viewer's changes around it."""

from dataclasses import dataclass, field

import streamlit as st

from supergat.analysis.finder import search, telling_node
from supergat.analysis.inspect import replay_epochs
from supergat.analysis.neighbourhood import MOST_NEIGHBOURS, Focus, find_node
from supergat.analysis.views import View
from supergat.errors import SpecError
from supergat.graph import Graph
from supergat.ui import current, state, text


@dataclass
class Workbench:
    """One viewer's scratch state for one run."""

    run_id: str
    toggles: set[tuple[int, int]] = field(default_factory=set)
    named: list[int] = field(default_factory=list)  # shown beside the centre, linked or not
    link: tuple[int, int] | None = None  # (source, target) of the selected link


def workbench(run_id: str) -> Workbench:
    if getattr(st.session_state.get("workbench"), "run_id", None) != run_id:
        st.session_state["workbench"] = Workbench(run_id)
    return st.session_state["workbench"]


def look_up(graph: Graph, words: str) -> int:
    if not (found := search(graph, words, 1)):
        raise SpecError(f"No node's id or name contains {words[:80]!r}.")
    return found[0]


def go_to(view: View, node: int) -> None:
    bench = workbench(view.run.id)
    bench.named, bench.link = [], None
    state.put(node=view.run.graph.node_ids[node])


def current_node(view: View) -> int:
    if (wanted := state.get("node")) is not None:
        try:
            return find_node(view.run.graph, wanted)
        except SpecError as error:
            text.problem(f"{error} Showing another.")
    node = telling_node(view.run, view.left, view.right, view.seed)
    state.put(node=view.run.graph.node_ids[node])  # so that it stays when the seed changes
    return node


def focus_controls(view: View, node: int) -> Focus:
    """The sidebar."""
    graph, bench = view.run.graph, workbench(view.run.id)

    def typed() -> None:
        if words := st.session_state["node-box"].strip():
            go_to(view, look_up(graph, words))

    st.session_state["node-box"] = graph.node_ids[node]
    explanation = "An id, or part of a name. Clicking a node in the picture works too."
    st.text_input("Node", key="node-box", on_change=text.guarded(typed), help=explanation)
    hops = state.choice(st.segmented_control, "Hops", "hops", [1, 2], 1, width="stretch")
    current.attention_controls(view)
    explanation = "Adds the unlinked nodes with the highest φ in each model, as dashed lines."
    likely = st.slider("Likely missing links", 0, 5, 0, help=explanation, key="likely")
    with st.expander("Advanced"):
        most = st.slider("Most neighbours drawn", 5, 200, MOST_NEIGHBOURS, key="most-neighbours")
    changes = {"named": tuple(bench.named), "toggles": frozenset(bench.toggles)}
    return Focus(node, view.seed, view.layer, view.head, hops, most, likely, **changes)  # type: ignore[arg-type]


def epoch_control(view: View) -> int | None:
    """None is the kept epoch."""
    epochs = replay_epochs(view.run, view.arms, view.seed)
    if not epochs:
        st.caption(f"Seed {view.run.spec.seeds[0]} keeps the checkpoints for replaying epochs.")
        return None
    st.markdown(
        "Replay epoch", width="content", help="Checkpoints, then the epoch that validation kept."
    )
    options: list[int | str] = [*epochs, "kept"]
    epoch = st.select_slider(
        "Replay epoch", options, "kept", key=f"epoch-{view.run.id}", label_visibility="collapsed"
    )
    return epoch if isinstance(epoch, int) else None

"""The Neighbourhood page's controls: the node, how far to look around it, and bookmarks."""

import time
from collections.abc import Callable

import streamlit as st

from supergat.analysis.finder import search
from supergat.analysis.views import View
from supergat.app import current, state, text
from supergat.app.jobs import read_only, require_writable
from supergat.present.notation import shortened
from supergat.store.bookmarks import bookmarks, set_bookmark

MOST_MATCHES = 6
PLAY_SECONDS = 0.8


def node_box(
    view: View, label: str, key: str, then: Callable[[int], None], shown: str = ""
) -> None:
    """Only a whole id or name counts as a choice. Anything else gets its matches offered."""
    graph, unmatched = view.run.graph, f"{key}-unmatched"

    def typed() -> None:
        words = st.session_state[key].strip()
        if len(exact := search(graph, words)[0]) == 1:
            then(exact[0])
        elif words:
            st.session_state[unmatched] = words

    words = st.session_state.pop(unmatched, "")
    st.session_state[key] = words or shown
    st.text_input(
        label, key=key, on_change=text.guarded(typed), placeholder="Id or name, then Enter"
    )
    with st.container(gap="xxsmall"):
        if not words:
            return
        exact, partial = search(graph, words, MOST_MATCHES)
        how_many = "Several nodes are" if exact else "No node is"
        offer = " Did you mean:" if exact or partial else ""
        text.problem(f"{how_many} called {words[:40]!r}.{offer}")
        for node in exact or partial:
            name, node_id = graph.node_names[node], graph.node_ids[node]
            label = text.literal(shortened(name if name == node_id else f"{name} ({node_id})", 40))
            st.button(label, f"{key}-{node}", on_click=text.guarded(then), args=(node,))


def focus_controls(view: View) -> None:
    """The sidebar."""
    node_id = view.run.graph.node_ids[view.centre]
    node_box(view, "Node", "node-box", lambda node: current.change(node=node), node_id)
    current.control(st.segmented_control, "Hops", view, "hops", width="stretch")
    current.attention_controls(view)
    with st.expander("Advanced"):
        explanation = "Adds the unlinked nodes with the highest φ in each model, as dashed lines."
        likely = [("likely", "Likely missing links", explanation)] if view.scored_models else []
        for name, label, words in (*likely, ("neighbours", "Most neighbours drawn", None)):
            low, *_, high = view.options(name)
            current.control(st.slider, label, view, name, min_value=low, max_value=high, help=words)


def _play_on(view: View) -> None:
    """Play remembers the epoch that it chose. Any other, as after Back, ends it."""
    later = (x for x in view.options("epoch") if view.epoch is None or x > view.epoch)
    current.change(epoch=(epoch := next(later, None)))
    st.session_state["playing"] = (epoch, time.monotonic())


@st.fragment(run_every=PLAY_SECONDS)
def _player(view: View) -> None:
    """Moves on to the next checkpoint each time its timer fires."""
    epoch, shown_at = st.session_state.get("playing", (None, 0))
    if time.monotonic() - shown_at > PLAY_SECONDS / 2:
        if state.get("epoch") == str(epoch):
            _play_on(view)
        st.rerun()


def epoch_control(view: View) -> None:
    if not view.has("weights"):
        st.caption("A recording has no epochs to replay.")
        return
    if not (epochs := view.options("epoch")):
        first = view.run.seeds[0]
        st.caption(
            "No checkpoints to replay" + ("." if view.seed == first else f": see seed {first}.")
        )
        return
    chosen, _ = st.session_state.pop("playing", (None, 0))
    stayed = "play" in st.session_state  # Streamlit forgets the button on another page
    if playing := stayed and view.epoch is not None and view.epoch == chosen:
        st.session_state["playing"] = (chosen, time.monotonic())
        st.button("Pause", "play", on_click=st.session_state.pop, args=("playing", None))
    else:
        st.button("Play", "play", on_click=_play_on, args=(view,))
    st.markdown("Epoch", width="content", help="Checkpoints, then the epoch that validation kept.")
    state.control(
        st.select_slider,
        "Replay epoch",
        "epoch",
        "kept" if view.epoch is None else view.epoch,
        lambda epoch: current.change(epoch=None if epoch == "kept" else epoch),
        options=[*epochs, "kept"],
        label_visibility="collapsed",
    )
    if playing:
        with st.sidebar:
            _player(view)


def bookmark_menu(view: View) -> None:
    marks, here = bookmarks(view.run), view.query()
    note = next((mark.note for mark in marks if mark.view == here), None)
    key = f"note-{view.run.id}-{here}"

    @text.guarded
    def save(keep: bool) -> None:
        require_writable()
        set_bookmark(view.run, here, st.session_state[key].strip() if keep else None)

    label = "Bookmark" if note is None else "Bookmarked"
    with st.popover(label, disabled=read_only() and not marks, key="bookmark"):
        if not read_only():
            explanation = "A bookmark keeps this whole view, as a slide and in the report."
            with st.form("bookmark-form", border=False, width=360):  # Enter saves
                st.text_input("Note", note or "", 120, key=key, help=explanation)
                submit = st.container(horizontal=True).form_submit_button
                submit("Save bookmark", type="primary", on_click=save, args=(True,))
                submit("Remove", on_click=save, args=(False,), disabled=note is None)
        for number, mark in enumerate(marks):
            label = f"Open: {text.literal(shortened(mark.title, 40))}"
            st.button(
                label, f"mark-{number}", on_click=state.put_view, args=(mark.view,), type="tertiary"
            )

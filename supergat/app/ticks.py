"""Makes the timers of `st.fragment(run_every=...)` safe to use beside clicks and page changes.

The browser sends each tick with its own idea of the page, the address and every widget's value.
While the server is changing those, that idea is out of date, and Streamlit takes it for the
viewer's wish. It then draws the fragment into a page that is gone, which leaves the window white,
or goes back to an earlier choice. Here a tick says only which fragment to draw.
"""

import asyncio

from streamlit.proto.ClientState_pb2 import ClientState
from streamlit.runtime.app_session import AppSession

RETRY_SECONDS = 0.1
RETRIES = 8  # after which the next tick is nearly due


def _tick(session: AppSession, tick: ClientState, retries: int = RETRIES) -> None:
    """Redraw a tick's fragment once no script runs, at the address that the last one left."""
    if session._scriptrunner is not None:
        if retries:
            loop = asyncio.get_running_loop()
            loop.call_later(RETRY_SECONDS, _tick, session, tick, retries - 1)
        return
    request = ClientState(
        fragment_id=tick.fragment_id,
        is_auto_rerun=True,
        cached_message_hashes=tick.cached_message_hashes,
        page_script_hash=session._client_state.page_script_hash,
        query_string=session._client_state.query_string,
        context_info=session._client_state.context_info,
    )
    session.request_rerun(request)  # which ignores a fragment that is no longer on the page


def _handle_request(session: AppSession, client_state: ClientState | None = None) -> None:
    if client_state and client_state.is_auto_rerun and client_state.fragment_id:
        _tick(session, client_state)
    else:
        session.request_rerun(client_state)


def install() -> None:
    """Take over the browser's requests for a rerun, in every session of this server."""
    AppSession._handle_rerun_script_request = _handle_request  # type: ignore[method-assign, assignment]

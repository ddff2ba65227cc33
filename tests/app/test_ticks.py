import asyncio
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

from streamlit.proto.ClientState_pb2 import ClientState

from supergat.app import ticks


def test_a_late_tick_waits_and_brings_back_no_page_address_or_choice(monkeypatch):
    monkeypatch.setattr(ticks, "RETRY_SECONDS", 0)
    requests = []
    session = SimpleNamespace(_scriptrunner="busy with a click", request_rerun=requests.append)
    tick = ClientState(
        fragment_id="progress",
        is_auto_rerun=True,
        page_script_hash="a",
        query_string="experiment=1",
    )
    tick.widget_states.widgets.add(id="picker", string_value="1")

    async def tick_during_the_click():
        ticks._handle_request(session, tick)
        assert not requests
        session._scriptrunner = None
        session._client_state = ClientState(page_script_hash="b", query_string="experiment=2")
        await asyncio.sleep(0.01)

    with ThreadPoolExecutor() as pool:  # a browser test may have left its loop in this thread
        pool.submit(asyncio.run, tick_during_the_click()).result()
    (request,) = requests
    assert (request.page_script_hash, request.query_string) == ("b", "experiment=2")
    assert request.fragment_id == "progress" and not request.widget_states.widgets

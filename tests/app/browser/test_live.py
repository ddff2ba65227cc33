"""Pages beside a running job, whose progress redraws on a timer."""

from playwright.sync_api import expect

from tests.app.browser.test_training import start_endless

# The server hears of everything 200 ms late, as from a busy laptop, and there is a tick every
# 100 ms, not every second. So after each click, some ticks still speak of the page before it.
LATE_AND_HASTY = """() => {
  const send = WebSocket.prototype.send;
  WebSocket.prototype.send = function (message) {
    const copy = message.slice();
    setTimeout(() => send.call(this, copy), 200);
  };
  const every = setInterval;
  window.setInterval = (tick, ms, ...rest) => every(tick, ms === 1000 ? 100 : ms, ...rest);
}"""


def test_a_new_tab_shows_the_job_and_watching_it_leaves_no_white_page(start_server, visit):
    server = start_server(OMP_NUM_THREADS="1")
    start_endless(visit(server).type("Seeds", 20))
    viewer = visit(server, "/data")
    page = viewer.page
    training = page.locator(".finding", has_text="Training on")
    page.get_by_role("button", name="Watch training").locator("visible=true").click()
    expect(training).to_be_visible()

    page.evaluate(LATE_AND_HASTY)
    for _ in range(3):
        page.get_by_test_id("stTopNavLink").filter(has_text="Runs").first.click()
        viewer.button("Watch").click()
        expect(training).to_be_visible()
        page.wait_for_timeout(500)
        assert training.count() and "/runs" not in page.url and not viewer.problems
    assert "Traceback" not in server.log.read_text()

"""The real server under a conference's worst, with bounded loads on loopback."""

import json
import re
import sys

import numpy as np
import psutil
import pytest
from playwright.sync_api import expect

import supergat
from tests.app.browser.test_training import start_endless


def test_eight_browse_while_two_train(server, visit):
    ids = supergat.load_dataset("cora-linqs").node_ids
    viewers = [
        visit(server, f"/neighbourhood?run=example&node={ids[n]}&head={n + 1}") for n in range(8)
    ]
    trainers = [
        visit(server, "/?run=example").type("Edge supervision", value).type("Seeds", 1)
        for value in (2, 5)
    ]
    for trainer in trainers:
        trainer.button("Train").click()
    for n, viewer in enumerate(viewers):
        viewer.type("Find a node", ids[100 + n])
    for n, viewer in enumerate(viewers):
        expect(viewer.finding).to_contain_text(f"Node {ids[100 + n]} listens")
        assert (viewer.query("head"), viewer.query("run"), viewer.query("job")) == (
            str(n + 1),
            "example",
            None,
        )
    for trainer, value in zip(trainers, (2, 5), strict=True):
        expect(trainer.finding).to_contain_text("One seed")
        shared, alone = (
            supergat.open_run(trainer.query("run")),
            supergat.compare("cora-linqs", value, seeds=1, save=False),
        )
        np.testing.assert_equal(
            [x.history.values for x in shared.replicas], [x.history.values for x in alone.replicas]
        )


def test_a_killed_server_loses_no_finished_run(start_server, visit):
    finished, server = supergat.compare("karate", seeds=2, epochs=3), start_server()
    viewer = visit(server)
    start_endless(viewer)
    expect(viewer.text("Training on cpu").or_(viewer.text("Training on cuda"))).to_be_visible()
    job = viewer.query("job")
    viewer.page.close()
    server.kill()
    viewer = visit(start_server(), f"/?job={job}")
    expect(viewer.page.locator(".problem")).to_contain_text("interrupted")
    expect(viewer.go("Runs").text("(interrupted)")).to_be_visible()
    headline = supergat.verdict(finished).partition(";")[0]
    expect(viewer.open(f"/?run={finished.id}").text(headline)).to_be_visible()


def test_a_store_that_cannot_be_written_keeps_the_result_in_view(start_server, visit, tmp_path):
    (tmp_path / "blocked").write_text("A file where the folder should be stops even root.")
    viewer = visit(start_server(tmp_path / "blocked"), "/?dataset=karate").type("Seeds", 2).train()
    expect(viewer.page.locator(".problem")).to_contain_text("finished but was not saved")
    assert viewer.press("Export").download("Run file").startswith(b"PK")
    viewer.page.keyboard.press("Escape")
    assert len(viewer.go("Neighbourhood").panels()) == 2 and viewer.query("run")


def test_memory_is_flat_after_500_interactions_and_20_trainings(start_server, visit):
    server, used = start_server(), []
    trainer = visit(server, "/?run=example").type("Seeds", 1).expand("Advanced").type("Epochs", 10)
    for round_number in range(20):
        trainer.train()
        for node in range(25 * round_number, 25 * (round_number + 1)):  # a what-if each
            query = {
                "run": "example",
                "key": json.dumps(["attention", {"edits": f"{node}-999"}, "gat"]),
            }
            response = trainer.context.request.get(f"{server.url}/explorer/record", params=query)
            assert response.ok
        used.append(psutil.Process(server.process.pid).memory_info().rss / 2**20)
    print("Resident MB by round:", np.round(used))
    with_full_caches = np.median(used[11:14])
    assert np.median(used[-3:]) - with_full_caches < 40, used


@pytest.mark.parametrize(
    "route", ["", "attention", "neighbourhood", "experiments", "data", "runs", "tour"]
)
def test_nonsense_in_the_url_still_gives_a_page(server, visit, route):
    nonsense = (
        "run=../../x&node=%3Cb%3E&layer=9&head=-1&seed=NaN&left=%00&right=&step=1e9&hops=x"
        "&colour=red&dataset=..&experiment=%2F&quantity=z&accuracy=1"
    )
    viewer = visit(server, f"/{route}?{nonsense}")
    expect(viewer.page.locator(".finding, .sg-finding, .slide-title").first).to_have_text(
        re.compile(r"\w{3}")
    )


@pytest.mark.parametrize("key", ["Home", "End"])
def test_controls_at_their_extremes(server, visit, key):
    viewer = visit(server, "/?dataset=karate").expand("Advanced")
    extremes = {
        "Heads": (1, 16),
        "Pair sampling": (0, 1),
        "Edge supervision": (0, 100),
        "Hidden units": (1, 64),
        "Output heads": (1, 16),
        "Dropout": (0, 0.95),
    }
    extremes |= {
        "Learning rate": (1e-5, 1),
        "Weight decay": (0, 1),
        "Epochs": (1, 10_000),
        "Seeds": (1, 2),
    }
    for label, ends in (extremes | {"Patience": (10_000, 1)}).items():
        viewer.type(label, f"{ends[key == 'End']:f}".rstrip("0").rstrip("."))
    expect(viewer.train().finding).to_contain_text("%")
    viewer.go("Attention").tab("What does it follow?").segment("Entropy").go("Neighbourhood")
    viewer.press("More").slide("Likely missing", key).slide("Most neighbours", key)
    viewer.page.keyboard.press("Escape")
    viewer.press("Edge").press("Enlarge")
    expect(viewer.page.locator(".problem, .sg-problem:visible")).to_have_count(0)


def test_read_only_mode_on_loopback(start_server, visit):
    supergat.compare("karate", seeds=1, epochs=2)
    server = start_server(command=[sys.executable, "-m", "supergat", "app", "--read-only"])
    viewer = visit(server)
    for page, button in [
        ("Compare", "Train"),
        ("Experiments", "Start"),
        ("Runs", "Delete"),
    ]:
        expect(viewer.go(page).button(button)).to_be_disabled()
    expect(viewer.go("Neighbourhood").button("Bookmarks")).to_be_hidden()
    assert (
        viewer.context.request.put(f"{server.url}/explorer/bookmark?run=example&note=x").status
        == 400
    )
    expect(viewer.go("Data").tab("Import your own").text("read-only")).to_be_visible()
    sockets = psutil.Process(server.process.pid).net_connections()
    assert {end.ip for each in sockets for end in (each.laddr, each.raddr) if end} == {"127.0.0.1"}

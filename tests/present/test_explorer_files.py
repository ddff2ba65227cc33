"""A shared file, a report and a notebook's view hold what they say, and no more."""

import json
import re
import zlib
from base64 import b64decode

import numpy as np
import pytest

import supergat
from supergat.analysis.views import View
from supergat.present.explorer import sources
from supergat.present.explorer.page import shared_page
from supergat.present.export.report import report_bytes
from supergat.store.bookmarks import set_bookmark

NAME = re.compile(r"secret(\d+)x")


def opened(html):
    """Return a page's records, with each array as its length, and all its text unpacked."""
    data = json.loads(re.search(r'id="data">(.*?)</script>', html, re.DOTALL)[1])
    headers = {}
    for key, piece in data["contents"].items():
        if not key.endswith(".js"):
            content = zlib.decompress(b64decode(piece))
            headers[key] = content[4 : 4 + int.from_bytes(content[:4], "little")].decode()
    records = {
        key: json.loads(text, object_hook=lambda x: x["$array"][2] if "$array" in x else x)
        for key, text in headers.items()
    }
    return records, html + "".join(headers.values())


def of_kind(records, kind):
    chosen = [record for key, record in records.items() if key.startswith(f'["{kind}"')]
    assert chosen
    return chosen


@pytest.fixture
def ring(tmp_path):
    """A run on a ring of 120 nodes, from files with a telling name and a rejected row."""
    edges = tmp_path / "embargoed-edges.csv"
    nodes = tmp_path / "embargoed-nodes.csv"
    links = "".join(f"secret{n}x,secret{(n + 1) % 120}x\n" for n in range(120))
    edges.write_text(f"source,target\n{links}")
    nodes.write_text("id,class\n" + "".join(f"secret{n}x,{'ab'[n % 2]}\n" for n in range(120)))
    return supergat.compare(supergat.import_graph("ring", edges, nodes), seeds=1, epochs=2)


@pytest.fixture
def molecules(tmp_path):
    """A run on 60 molecules, from a file with a telling name and a rejected row."""
    rows = [f"secret{n}x,{'C' * (1 + n // 2)}{'NO'[n % 2]},{'ab'[n % 2]}\n" for n in range(60)]
    file = tmp_path / "embargoed.csv"
    file.write_text("name,smiles,class\n" + "".join(rows) + "rejected-name,C1CC(Br),a\n")
    with pytest.warns(UserWarning):
        graph = supergat.import_graph("molecules", file)
    return supergat.compare(graph, seeds=1, epochs=2)


def test_a_part_of_a_collection_holds_nothing_of_the_other_molecules(molecules):
    page = shared_page(View.of(molecules), 100)
    records, text = opened(page.html)
    count = int(re.search(r"It holds (\d+) of the 60 molecules", page.note)[1])
    assert 1 < count < 20 and len(set(NAME.findall(text))) == count
    assert {records["run"][name] for name in ("labels", "split", "degrees")} == {count}
    for kind in ("verdicts", "pooling"):
        assert {record["predicted"] for record in of_kind(records, kind)} == {count}


def test_a_part_of_a_graph_holds_nothing_of_the_other_nodes(ring):
    page = shared_page(View.of(ring, node="secret50x"), 5)
    records, text = opened(page.html)
    assert "5 of the 120 nodes" in page.note and "that is 7 nodes" in page.note
    assert sorted(map(int, set(NAME.findall(text)))) == list(range(47, 54))
    assert records["run"]["labels"] == 7
    assert {record["predicted"] for record in of_kind(records, "map")} == {5}
    assert {record["x"] for record in of_kind(records, "points")} == {5}
    for rankings in of_kind(records, "found"):
        listed = np.concatenate([ranking["nodes"] for ranking in rankings.values()])
        assert {ring.graph.node_ids[int(n)] for n in listed} == {
            f"secret{n}x" for n in range(48, 53)
        }


def test_a_reports_pictures_hold_no_more_than_its_note_says(ring, monkeypatch):
    monkeypatch.setattr(sources.NodeSource, "most_nodes", 5)
    set_bookmark(ring, {"node": "secret90x", "tab": "map"}, "The map")
    records, text = opened(report_bytes(View.of(ring, node="secret50x")).decode())
    stated = int(re.search(r"that is (\d+) nodes", records["run"]["note"])[1])
    assert len(set(NAME.findall(text))) == stated < 30


def test_no_file_holds_the_source_files_name_or_its_rejected_rows(molecules):
    view = View.of(molecules)
    pages = [shared_page(view).html, report_bytes(view).decode(), supergat.view(molecules).html]
    for html in pages:
        _, text = opened(html)
        assert len(set(NAME.findall(text))) == 60
        assert not any(words in text for words in ("embargoed", "rejected-name", "C1CC(Br)"))

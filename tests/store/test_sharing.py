"""What a run file gives away."""

import io
import zipfile

import pytest

import supergat
from supergat.store import bundle, runs


def contents(archive_bytes):
    """Every entry's bytes, with those of the archive inside."""
    with zipfile.ZipFile(io.BytesIO(archive_bytes)) as archive:
        entries = {name: archive.read(name) for name in archive.namelist()}
    graph = entries.pop(bundle.GRAPH, None)
    return b"".join(entries.values()) + (contents(graph) if graph else b"")


def test_a_run_file_holds_nothing_of_the_files_that_were_imported(tmp_path):
    rows = [f"{'C' * size}{'ON'[size % 2]},{size % 2},x" for size in range(1, 41)]
    table = tmp_path / "acquisition-plan.csv"
    table.write_text("\n".join(["smiles,class,supplier_price", *rows, "unpublished-lead,1,x"]))
    with pytest.warns(UserWarning, match="unpublished-lead"):
        graph = supergat.import_graph("mine", table)
    run = supergat.compare("mine", seeds=1, epochs=2)
    content = bundle.bundle_bytes(run)
    for secret in ("acquisition-plan", "unpublished-lead", "supplier_price"):
        assert secret in str([graph.source, graph.notes])
        assert secret.encode() not in contents(content)
    shared, _ = bundle.read_bundle(content, "run.supergat")
    assert shared.graph.fingerprint == graph.fingerprint


def test_a_run_file_keeps_the_notes_that_change_what_the_run_means(tmp_path):
    edges = tmp_path / "friends.csv"
    edges.write_text(
        "\n".join(f"{n},{n // 20 * 20 + (n + k) % 20}" for n in range(60) for k in (1, 2))
    )
    graph = supergat.import_graph("mine", edges, label="communities")
    run = supergat.compare("mine", seeds=1, epochs=2)
    shared, _ = bundle.read_bundle(bundle.bundle_bytes(run), "run.supergat")
    assert shared.graph.has_computed_classes and shared.graph.changes == graph.changes


def test_a_run_file_keeps_the_description_of_an_included_graph():
    run = runs.open_run("example-karate")
    shared, _ = bundle.read_bundle(bundle.bundle_bytes(run), "run.supergat")
    assert shared.graph.source == run.graph.source != ""
    assert shared.graph.credit == run.graph.credit

"""Make the bundled datasets: python scripts/build_datasets.py FOLDER

FOLDER holds CiteSeer/raw and PubMed/raw (Planetoid's files, which are pickles: use copies that
you trust) and cora-linqs (LINQS's cora.content and cora.cites).
"""

import sys
from pathlib import Path

import numpy as np
from torch_geometric.datasets import KarateClub

from supergat.core.graph import Graph, build_graph
from supergat.core.split import TEST, TRAIN, VALIDATION
from supergat.data.catalogue import BUILT_IN, BUNDLED_FOLDER
from supergat.data.graph_file import graph_bytes
from supergat.data.planetoid import CREDIT, planetoid_graph
from supergat.data.splits import random_split


def planetoid(folder: Path, name: str, classes: list[str], source: str, credit: str) -> Graph:
    """Read a citation graph with its public split."""
    contents = {path.name.split(".", 2)[2]: path.read_bytes() for path in folder.glob("raw/ind.*")}
    details = {"class_names": classes, "source": source, "credit": f"{credit} {CREDIT}"}
    return planetoid_graph(contents, name, title=BUILT_IN[name], **details)


def cora_linqs(folder: Path) -> Graph:
    """Read Cora's original release, and draw a split for it."""
    content = np.loadtxt(folder / "cora.content", dtype=str)
    ids = content[:, 0].tolist()
    number = {paper: node for node, paper in enumerate(ids)}
    edges = np.vectorize(number.get)(np.loadtxt(folder / "cora.cites", dtype=str))
    classes, labels = np.unique(content[:, -1], return_inverse=True)
    split, _ = random_split(labels, seed=0)
    return build_graph(
        "cora-linqs",
        content[:, 1:-1].astype(np.float32),
        edges,
        labels,
        split,
        title=BUILT_IN["cora-linqs"],
        node_ids=ids,
        class_names=[name.replace("_", " ") for name in classes],
        bag_of_words=True,
        split_note="Seeded split of 20 a class / 500 / 1,000, not the public one",
        source="Machine-learning papers and their citations, with the original paper ids.",
        credit="McCallum et al. 2000; Sen et al. 2008 (LINQS).",
    )


def karate() -> Graph:
    """Take PyG's Karate Club, and split the nodes that it does not train on."""
    data = KarateClub()[0]
    labels = data.y.numpy()
    rest = np.flatnonzero(~data.train_mask.numpy())
    by_class = rest[np.argsort(labels[rest], kind="stable")]
    split = np.full(len(labels), TRAIN)
    split[by_class] = np.resize([TEST, VALIDATION, TEST], len(rest))
    return build_graph(
        "karate",
        data.x.numpy(),
        data.edge_index.T.numpy(),
        labels,
        split,
        title=BUILT_IN["karate"],
        class_names=[f"Community {label + 1}" for label in range(4)],
        split_note="PyG's four training nodes; a third of the rest validate and the others test",
        source="Friendships in a university karate club, from PyTorch Geometric.",
        credit="Zachary 1977; communities by modularity clustering, as in Kipf and Welling 2017.",
    )


def main(folder: Path) -> None:
    """Write the four datasets into the package."""
    graphs = [
        planetoid(
            folder / "CiteSeer",
            "citeseer",
            ["AI", "ML", "IR", "DB", "Agents", "HCI"],
            "Computer-science papers and their citations.",
            "Giles et al. 1998; Sen et al. 2008 (LINQS).",
        ),
        planetoid(
            folder / "PubMed",
            "pubmed",
            ["Experimental diabetes", "Type 2 diabetes", "Type 1 diabetes"],
            "Papers on diabetes and their citations. Class names are inferred from class sizes.",
            "Namata et al. 2012; Sen et al. 2008 (LINQS).",
        ),
        cora_linqs(folder / "cora-linqs"),
        karate(),
    ]
    for graph in graphs:
        (BUNDLED_FOLDER / f"{graph.name}.npz").write_bytes(graph_bytes(graph))
        print(graph)


if __name__ == "__main__":
    main(Path(sys.argv[1]))

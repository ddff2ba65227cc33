"""Planetoid's files, and fetching Cora's, which the project may not redistribute."""

import hashlib
import os
import pickle
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from supergat.core.errors import DataError
from supergat.core.files import home, writing
from supergat.core.graph import Graph, build_graph
from supergat.core.split import TEST, TRAIN, UNUSED, VALIDATION

TIMEOUT_SECONDS = 4
VALIDATION_NODES = 500
CREDIT = "Public split: Yang, Cohen and Salakhutdinov 2016 (Planetoid, MIT licence)."


@dataclass(frozen=True)
class Release:
    """Files pinned by SHA-256. They are pickles, so no other content is ever loaded."""

    folder: str
    url: str
    checksums: dict[str, str]


CORA = Release(
    folder="Cora",
    url="https://raw.githubusercontent.com/kimiyoung/planetoid/"
    "af6abf468a772cc055bec88c52e4d6f51b7c37e3/data/",
    checksums={
        "ind.cora.allx": "9419ba2f26f5c35243db64aba110e0f35a04851609e0dc5433450676ca6b8543",
        "ind.cora.ally": "2b998f5cc7fedc86e7f97ca2498f47a1ffc1462c29e2d578b23bf3f62b6e7d71",
        "ind.cora.graph": "58f13302f39dde8852dad6fe6d15b89b077b6d7f837626bce671ef80344b383d",
        "ind.cora.test.index": "297ce89af2b51a6a194181c7dbe1796c6a1cf9cd9349a88383b1b1e227867875",
        "ind.cora.tx": "b9afbaa4a400df991f6f02ef677e1e44da55ffc04801fd02f9e673987829226a",
        "ind.cora.ty": "41f5ac76596a1699cc33f53084a2419e92961c42bb75f36fc38e616d348532ad",
        "ind.cora.x": "23cfa55d91c6f624233f5eb7b6e3f141f1bd2b2ae39608a63cf5d084bb27baab",
        "ind.cora.y": "94465c14eb53e04ca262198dcbb2521ee8af60fb3f3d546cd6ca24a511b0e7d1",
    },
)
CORA_CLASSES = (
    "Theory",
    "Reinforcement Learning",
    "Genetic Algorithms",
    "Neural Networks",
    "Probabilistic Methods",
    "Case Based",
    "Rule Learning",
)


def _download(release: Release, name: str, cache: Path) -> Path:
    """Download one file into the cache, or say how to do without a network."""
    import pooch

    pooch.get_logger().setLevel("WARNING")
    downloader = pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS)
    try:
        return Path(
            pooch.retrieve(
                release.url + name, release.checksums[name], name, cache, downloader=downloader
            )
        )
    except (OSError, ValueError) as error:
        cause = "did not match its checksum"
        if isinstance(error, OSError):
            cause = "failed"
        raise DataError(
            f"Cora with the public split is not on this machine, and the download of {name} "
            f"{cause}. Use cora-linqs (Cora's original release, included), or put the eight "
            f"ind.cora.* files from {release.url} in {cache}, or in Cora/raw under the folder "
            "that SUPERGAT_DATA names."
        ) from error


def _cache(release: Release) -> Path:
    return home() / "downloads" / release.folder / "raw"


def _find(release: Release, name: str) -> Path | None:
    """Return a file under SUPERGAT_DATA or in the cache, if it is in either."""
    folders = [_cache(release)]
    shared = os.environ.get("SUPERGAT_DATA")
    if shared:
        folders.insert(0, Path(shared).expanduser() / release.folder / "raw")
    return next((folder / name for folder in folders if (folder / name).is_file()), None)


def is_here(release: Release) -> bool:
    return all(_find(release, name) for name in release.checksums)


def fetch(release: Release) -> dict[str, bytes]:
    """Return each verified file by its ending, from SUPERGAT_DATA, the cache or a download."""
    contents = {}
    for name, checksum in release.checksums.items():
        path = _find(release, name)
        if not path:
            with writing(_cache(release) / name):
                path = _download(release, name, _cache(release))
        content = path.read_bytes()
        if hashlib.sha256(content).hexdigest() != checksum:
            raise DataError(f"{path} is not Planetoid's file: its checksum differs. Replace it.")
        contents[name.split(".", 2)[2]] = content
    return contents


def planetoid_graph(contents: dict[str, bytes], name: str, **details: Any) -> Graph:
    """Assemble trusted Planetoid files. Nodes missing from the test block stay unlabelled."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the pickles name modules that have since moved
        part = {
            ending: pickle.loads(contents[ending], encoding="latin1")
            for ending in ("y", "allx", "ally", "tx", "ty", "graph")
        }
    test = np.array(contents["test.index"].split(), dtype=int)
    nodes = int(test.max()) + 1
    training = len(part["y"])
    # The files hold the other nodes in order, and then the test nodes in the order of their index.
    known = np.concatenate([np.arange(len(part["ally"])), test])
    placement = sparse.csr_array((np.ones(len(known)), (known, np.arange(len(known)))))
    features = placement @ sparse.vstack([part["allx"], part["tx"]])
    labels = np.full(nodes, -1)
    labels[known] = np.concatenate([part["ally"], part["ty"]]).argmax(axis=1)
    split = np.full(nodes, UNUSED)
    split[:training] = TRAIN
    split[training : training + VALIDATION_NODES] = VALIDATION
    split[test] = TEST
    edges = np.array([(node, other) for node, others in part["graph"].items() for other in others])
    return build_graph(
        name,
        features,
        edges,
        labels,
        split,
        bag_of_words=True,
        split_note="Public split",
        **details,
    )


def load_cora() -> Graph:
    """Load Cora with its public split, and download it first if it is not on this machine."""
    return planetoid_graph(
        fetch(CORA),
        "cora",
        title="Cora",
        class_names=CORA_CLASSES,
        source="Machine-learning papers and their citations, as numbered by Planetoid.",
        credit=f"McCallum et al. 2000; Sen et al. 2008 (LINQS). {CREDIT}",
    )

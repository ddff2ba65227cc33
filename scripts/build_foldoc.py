"""Make the FOLDOC dataset from Debian's dict-foldoc: python scripts/build_foldoc.py

The graph keeps names, subjects, links and word presence, and none of the entries' text.
supergat/data/bundled/foldoc-licence.txt has the credit and the licence.
"""

import gzip
import re
import string
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from supergat.core.graph import Graph, build_graph
from supergat.data.catalogue import BUILT_IN, BUNDLED_FOLDER
from supergat.data.graph_file import graph_bytes
from supergat.data.splits import planetoid_split

DICTD = Path("/usr/share/dictd")
CLASSES = {
    "communications": "Communications",
    "company": "Companies",
    "database": "Databases",
    "hardware": "Hardware",
    "language": "Languages",
    "mathematics": "Mathematics",
    "networking": "Networking",
    "operating system": "Operating systems",
    "programming": "Programming",
    "storage": "Storage",
}
WORDS = 2000

_DIGITS = string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/"
_SUBJECTS = re.compile(r"<([A-Za-z][A-Za-z -]*)(?:,[A-Za-z ,-]*)?>")
_LINK = re.compile(r"\{([^{}]+)\}")
_NOT_WORDS = re.compile(r"<[^<>]*>|\(\w+://[^)]*\)")  # subject tags, e-mail and web addresses
_COMPANY = re.compile(r",? (?:Inc\.?|Corporation|Ltd\.?|Limited)$")
_POINTER = re.compile(r"(?:<[^<>]*> )?(?:See )?\{([^{}]+)\}\.?(?: \([\d-]+\))?")


@dataclass(frozen=True)
class Entry:
    """One entry of the dictionary."""

    names: tuple[str, ...]  # the headword, then its aliases
    text: str

    @property
    def subject(self) -> str:
        tag = _SUBJECTS.search(self.text)
        return tag[1] if tag else ""

    @property
    def links(self) -> list[str]:
        return [link.strip() for link in _LINK.findall(self.text)]

    @property
    def points_to(self) -> str | None:
        """The link, where the entry is nothing else, as with most abbreviations."""
        pointer = _POINTER.fullmatch(self.text)
        return pointer[1] if pointer else None

    @property
    def words(self) -> set[str]:
        text = _NOT_WORDS.sub(" ", self.text).lower()
        return set(re.findall(r"\b[a-z]{2,}\b", text)) - ENGLISH_STOP_WORDS


def parse_entry(raw: str) -> Entry:
    head, _, body = raw.partition("\n\n")
    names = [name.strip() for name in head.splitlines()]
    return Entry(tuple(names), " ".join(body.split()))


def _number(digits: str) -> int:
    """Read a number as dictd's index writes it, in base 64."""
    return sum(_DIGITS.index(digit) * 64**place for place, digit in enumerate(reversed(digits)))


def read_entries(folder: Path = DICTD) -> list[Entry]:
    """Read the entries, without dictd's header or Debian's additions, whose licence differs."""
    content = gzip.decompress((folder / "foldoc.dict.dz").read_bytes())
    rows = (row.split("\t") for row in (folder / "foldoc.index").read_text("utf-8").splitlines())
    spans = {(_number(at), _number(size)) for key, at, size in rows if key[:7] != "00-data"}
    end = content.index(b"\nDictionary.debian")
    return [parse_entry(content[at : at + size].decode()) for at, size in sorted(spans) if at < end]


def _singulars(link: str) -> Iterator[str]:
    for plural, singular in (("s", ""), ("es", ""), ("ies", "y")):
        if link.endswith(plural) and len(link) > len(plural) + 1:
            yield link.removesuffix(plural) + singular


class Dictionary:
    """The entries by every name that a link may use."""

    def __init__(self, entries: list[Entry]) -> None:
        named = {name: entry for entry in entries for name in entry.names}
        # Links often leave out "Inc." and the like.
        self.entry = {_COMPANY.sub("", name): entry for name, entry in named.items()} | named
        self.spellings: dict[str, list[str]] = {}
        for name in self.entry:
            self.spellings.setdefault(name.lower(), []).append(name)

    def name_of(self, link: str) -> str | None:
        """Return the name of the entry that a link means, if there is one."""
        forms = [link, *_singulars(link)]
        for form in forms:
            if form in self.entry:
                return form
        # Letter case tells entries apart (icon, Icon), so it is ignored only as a last resort.
        for form in forms:
            if form.islower() and " " not in form:  # a plain word is never a name in capitals
                continue
            names = self.spellings.get(form.lower(), [])
            if form.istitle() and form.lower() in names:  # it began a sentence
                return form.lower()
            if len({self.entry[name] for name in names}) == 1:
                return names[0]
        return None

    def follow(self, link: str) -> Entry | None:
        """Return the entry that a link ends at, past any that only point on."""
        passed = set()
        name = self.name_of(link)
        while name and name not in passed:
            passed.add(name)
            onward = self.entry[name].points_to
            if onward is None:
                return self.entry[name]
            name = self.name_of(onward)
        return None


def _usual_names(nodes: list[Entry], entries: list[Entry], dictionary: Dictionary) -> list[str]:
    """Return each node's headword, or a short name that links use more, such as IBM."""
    uses = Counter(dictionary.name_of(link) for entry in entries for link in entry.links)
    choices = {node: [node.names[0]] for node in nodes}
    for name, entry in dictionary.entry.items():
        # Most aliases without a capital are other words, as "recursive" is for "recursion".
        if entry in choices and not name.islower() and len(name) < len(entry.names[0]):
            choices[entry].append(name)
    return [max(choices[node], key=uses.__getitem__) for node in nodes]


def _word_presence(nodes: list[Entry]) -> sparse.csr_array:
    """Return which of the commonest words each entry uses."""
    words = [node.words for node in nodes]
    counts = Counter(word for each in words for word in each)
    vocabulary = sorted(counts, key=lambda word: (-counts[word], word))[:WORDS]
    return sparse.csr_array(np.array([[word in each for word in vocabulary] for each in words]))


def _edges(nodes: list[Entry], dictionary: Dictionary) -> np.ndarray:
    number: dict[Entry | None, int] = {node: place for place, node in enumerate(nodes)}
    ends = ((node, dictionary.follow(link)) for node in nodes for link in node.links)
    return np.array([(number[node], number[other]) for node, other in ends if other in number])


def _largest_component(nodes: list[Entry], edges: np.ndarray) -> list[Entry]:
    adjacency = sparse.csr_array((np.ones(len(edges)), tuple(edges.T)), shape=(len(nodes),) * 2)
    component = connected_components(adjacency, directed=False)[1]
    return [nodes[n] for n in np.flatnonzero(component == np.bincount(component).argmax())]


def foldoc(entries: list[Entry]) -> Graph:
    """Make the graph of the largest connected part of the chosen subjects."""
    dictionary = Dictionary(entries)
    nodes = [entry for entry in entries if entry.subject in CLASSES and not entry.points_to]
    nodes = _largest_component(nodes, _edges(nodes, dictionary))
    labels = np.array([list(CLASSES).index(node.subject) for node in nodes])
    return build_graph(
        "foldoc",
        _word_presence(nodes),
        _edges(nodes, dictionary),
        labels,
        planetoid_split(labels, seed=0),
        title=BUILT_IN["foldoc"],
        node_ids=_usual_names(nodes, entries, dictionary),
        class_names=list(CLASSES.values()),
        bag_of_words=True,
        split_note="Seeded split of 20 a class / 500 / 1,000",
        source="Entries of a dictionary of computing and their cross-references, in ten subjects.",
        credit="The Free On-line Dictionary of Computing, foldoc.org, editor Denis Howe "
        "(GNU Free Documentation License).",
    )


def main() -> None:
    graph = foldoc(read_entries())
    (BUNDLED_FOLDER / "foldoc.npz").write_bytes(graph_bytes(graph))
    print(graph)


if __name__ == "__main__":
    main()

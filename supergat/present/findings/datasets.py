"""What a dataset is and what is predicted of it, for a reader who has never heard of it."""

from typing import NamedTuple

from supergat.core.graph import Graph
from supergat.core.task import Regression
from supergat.core.words import clipped, counted
from supergat.data.catalogue import BUILT_IN


class About(NamedTuple):
    """A dataset in words."""

    sentence: str
    predicted: str  # to follow the word "predicts"; empty if nothing is


_PAPERS = "a paper's topic"
_SHIPPED = {
    "cora-linqs": About("Cora holds machine-learning papers, linked by citations.", _PAPERS),
    "cora": About("Cora holds machine-learning papers, linked by citations.", _PAPERS),
    "citeseer": About("CiteSeer holds computer-science papers, linked by citations.", _PAPERS),
    "pubmed": About("PubMed holds papers on diabetes, linked by citations.", _PAPERS),
    "karate": About(
        "The members of a karate club are linked by their friendships.", "a member's community"
    ),
    "foldoc": About(
        "FOLDOC is a dictionary of computing whose entries link to each other.",
        "an entry's subject",
    ),
    "experts": About(
        "In this synthetic graph, each novice links to one expert and two other novices.",
        "a person's field",
    ),
    "spam": About(
        "In this synthetic graph, each member links to one friend and five spammers.",
        "a member's interest",
    ),
    "drugs": About("Each molecule is an approved drug.", "whether it has an amide group"),
    "solubility": About(
        "Each molecule has a measured solubility in water.", "whether that is low, medium or high"
    ),
    "log-solubility": About(
        "Each molecule has a measured solubility in water.", "its logarithm, log S"
    ),
}


def about(graph: Graph) -> About:
    """Describe a shipped dataset by its subject, and any other by its size."""
    # A user's graph may have a shipped one's name, but its title is then that name.
    if graph.name in _SHIPPED and graph.title == BUILT_IN[graph.name]:
        return _SHIPPED[graph.name]
    task = graph.task
    size = f"{clipped(graph.title)} has {counted(len(task.labels), task.unit)}"
    if graph.num_classes > 1:
        return About(f"{size} in {graph.num_classes} classes.", f"a {task.unit}'s class")
    if isinstance(task, Regression):
        return About(f"{size}.", f"a {task.unit}'s {clipped(task.name)}")
    return About(f"{size}.", "")

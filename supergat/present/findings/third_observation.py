"""The paper's third observation: PubMed has more outlying non-edges than Cora and CiteSeer."""

import numpy as np

from supergat.analysis.results.lineup import Entry, Lineup
from supergat.analysis.results.outliers import (
    Excess,
    Ruling,
    excesses,
    outcome_of,
    outlier_shares,
)
from supergat.analysis.statistics import FEWEST_SEEDS, Finding
from supergat.core.words import counted, joined, percent, points, sentences

_SUBJECT = "pubmed"
_RIVALS = {"cora": "Cora", "cora-linqs": "Cora", "citeseer": "CiteSeer"}  # as the paper calls them
_CLAIM = "The paper's third observation"
_SHARE = "share of outlying non-edges"
_WHY_UNJUDGED = {
    Ruling.TOO_FEW_SEEDS: f"that takes {FEWEST_SEEDS} seeds of each model on each dataset",
    Ruling.NO_COMMON_MODEL: "these datasets have no model in common whose scores vary",
}


def _models(compared: list[Excess]) -> str:
    return joined(excess.model for excess in compared)


def _lower_than(compared: list[Excess]) -> str:
    """Name the rivals that have the higher share, each with the models in which it has."""
    by_rival: dict[str, list[Excess]] = {}
    for excess in compared:
        if excess.difference.sign < 0:
            by_rival.setdefault(excess.rival, []).append(excess)
    return ", and ".join(f"than {rival} in {_models(lost)}" for rival, lost in by_rival.items())


def _on_pubmed(compared: list[Excess], rivals: list[Entry]) -> str:
    """Judge the observation as the paper makes it."""
    outcome = outcome_of(compared)
    if outcome in _WHY_UNJUDGED:
        return f"{_CLAIM} cannot be judged: {_WHY_UNJUDGED[outcome]}."
    if outcome is Ruling.FAILS:
        return f"{_CLAIM} does not hold: PubMed has a lower {_SHARE} {_lower_than(compared)}."
    names = joined(rival.title for rival in rivals)
    if outcome is Ruling.NOT_DETECTABLE:
        return (
            f"{_CLAIM} cannot be judged from these seeds: PubMed's {_SHARE} is not detectably "
            f"higher than that of {names} in every model, nor lower in any."
        )
    missing = set(_RIVALS.values()) - {_RIVALS[rival.graph.name] for rival in rivals}
    extent = f" as far as it can be judged without {joined(missing)}" if missing else ""
    return (
        f"{_CLAIM} holds{extent}: PubMed has a higher {_SHARE} than {names}, in "
        f"{_models(compared)}."
    )


def _highest(entries: list[Entry]) -> str:
    """Ask the observation's question of any datasets: has one the highest share in every model?"""
    if len(entries) < 2:
        return ""
    for entry in entries:
        compared = excesses(entry, [other for other in entries if other is not entry])
        if outcome_of(compared) is Ruling.HOLDS:
            return f"Of these, {entry.title} has the highest {_SHARE}, in {_models(compared)}."
    if not compared or any(excess.difference.seeds < FEWEST_SEEDS for excess in compared):
        return ""
    return f"Of these, none has detectably the highest {_SHARE} in every model."


def _shares_words(lineup: Lineup) -> str:
    """Give each dataset's mean share in each model, with the number of seeds behind it."""
    rows = []
    for entry in lineup.entries:
        shares = outlier_shares(entry)
        counts = {len(by_seed) for by_seed in shares.values()}
        figures = [f"{model} {percent(by_seed.mean())}" for model, by_seed in shares.items()]
        if len(counts) == 1:
            rows.append(f"{entry.title}, {joined(figures)} ({counted(min(counts), 'seed')})")
        elif counts:
            rows.append(f"{entry.title}, {joined(figures)} ({min(counts)} to {max(counts)} seeds)")
    if not rows:
        return ""
    place = f"in layer {lineup.layer}, over all heads and seeds"
    return f"Non-edges beyond the whiskers {place}: {'; '.join(rows)}."


def _differences_words(compared: list[Excess]) -> str:
    """Give those of PubMed's differences that have an interval."""
    rows = [
        f"{rival} in {model}, {points(difference.mean)} ({points(difference.low)} to "
        f"{points(difference.high)})"
        for model, rival, difference in compared
        if not np.isnan(difference.low)
    ]
    if not rows:
        return ""
    return f"PubMed's excess in points, with its 95% interval, over {'; over '.join(rows)}."


def judged(lineup: Lineup) -> Finding:
    """Say whether the observation holds in a lineup, and give the figures behind that."""
    subjects = [entry for entry in lineup.entries if entry.graph.name == _SUBJECT]
    rivals = [entry for entry in lineup.entries if entry.graph.name in _RIVALS]
    shares = _shares_words(lineup)
    if not (subjects and rivals):
        unjudged = f"{_CLAIM} cannot be judged without PubMed beside Cora or CiteSeer."
        return Finding(sentences(unjudged, _highest(lineup.entries)), shares)
    compared = excesses(subjects[0], rivals)
    return Finding(_on_pubmed(compared, rivals), sentences(shares, _differences_words(compared)))

"""What a benchmark found, and which of its cells a reader must be warned of, in sentences."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from supergat.analysis.results.verdict import compare_words
from supergat.analysis.statistics import FEWEST_SEEDS, Estimate, Finding
from supergat.core.words import counted, joined, sentences
from supergat.data.catalogue import dataset_title
from supergat.experiments.benchmark.cells import Cell
from supergat.experiments.benchmark.results import SLIGHT_WEIGHT, Result, Scores

Pick = Callable[[Result], Estimate | None]  # one of a result's differences
_STANDINGS = {1: "ahead", -1: "behind", 0: "not detectably different"}  # by `Estimate.outcome`
_UNRANKED = "not ranked, for want of an interval,"


def _minus_twin(result: Result) -> Estimate | None:
    return result.minus_twin


def _minus_baseline(result: Result) -> Estimate | None:
    return result.minus_baseline


def _standing(result: Result, difference: Estimate) -> str:
    if difference.seeds < FEWEST_SEEDS or difference.is_unjudged:
        return _UNRANKED
    return _STANDINGS[difference.outcome(result.cell.metric)]


def _by_standing(results: Sequence[Result], pick: Pick) -> dict[str, list[tuple[Cell, Estimate]]]:
    """Sort one model's datasets by where it stands there, with the wins first."""
    grouped: dict[str, list[tuple[Cell, Estimate]]] = {
        standing: [] for standing in (*_STANDINGS.values(), _UNRANKED)
    }
    for result in results:
        difference = pick(result)
        if difference:
            grouped[_standing(result, difference)].append((result.cell, difference))
    return {standing: cells for standing, cells in grouped.items() if cells}


def _with_figure(cell: Cell, difference: Estimate) -> str:
    figure = cell.metric.difference_words(difference.mean)
    if not cell.metric.difference_unit:  # nothing else in the sentence would name the metric
        figure = f"{cell.metric.title} {figure}"
    return f"{dataset_title(cell.dataset)} ({figure})"


def _by_dataset(results: Sequence[Result], pick: Pick) -> str:
    """Say where one model stands on each dataset, as in "ahead on Cora (+0.52 points)"."""
    return "; ".join(
        f"{standing} on {joined(_with_figure(*each) for each in cells)}"
        for standing, cells in _by_standing(results, pick).items()
    )


def _tally(results: Sequence[Result], pick: Pick) -> str:
    """Count one model's wins and losses, as in "ahead on 3 of 4 datasets and behind on 1"."""
    standings = _by_standing(results, pick)
    decided = {name: cells for name, cells in standings.items() if name in ("ahead", "behind")}
    level = _STANDINGS[0]
    if not decided and level not in standings:
        return "not ranked"
    counts = decided or {level: standings[level]}
    if len(results) == 1:
        return next(iter(counts))
    phrases = [f"{standing} on {len(cells)}" for standing, cells in counts.items()]
    phrases[0] += f" of {len(results)} datasets"
    return " and ".join(phrases)


def _against(whom: str, by_title: dict[str, list[Result]], pick: Pick) -> str:
    """Write a sentence on how some models stand against their twins or the baseline."""
    comparable = {title: results for title, results in by_title.items() if any(map(pick, results))}
    if not comparable:
        return ""
    if len(comparable) == 1:
        ((title, results),) = comparable.items()
        return f"Against {whom}, {title} is {_by_dataset(results, pick)}."
    titles_by_tally = defaultdict(list)
    for title, results in comparable.items():
        titles_by_tally[_tally(results, pick)].append(title)
    phrases = [
        f"{joined(titles)} {'is' if len(titles) == 1 else 'are each'} {tally}"
        for tally, titles in titles_by_tally.items()
    ]
    return f"Against {whom}, {'; '.join(phrases)}."


def _one_comparison(result: Result, baseline: Scores) -> str:
    """Write the verdict on one model and the baseline, on one dataset, with its interval."""
    cell = result.cell
    title = cell.entrant.title
    difference = result.minus_baseline
    if difference is None:
        return ""
    other = baseline.cell.entrant.title
    words = compare_words(title, other, difference, cell.metric, cell.design.unit)
    if cell.design.splits == 1:
        return f"{words}."
    differences = result.scores.differences(baseline)
    ahead = sum(cell.metric.direction * value > 0 for value in differences)
    return f"{words}; {title} is ahead on {ahead} of them."


def _control(results: Sequence[Result]) -> str:
    """Say how many of the gains over a twin outlast the control with uniform α."""
    gains = [
        (result.minus_twin_with_uniform_alpha, result.cell.metric)
        for result in results
        if result.minus_twin and result.minus_twin.outcome(result.cell.metric) > 0
    ]
    outlasts = [control.outcome(metric) > 0 for control, metric in gains if control]
    if not outlasts:
        return ""
    opening = "With α made uniform in both after training,"
    if len(outlasts) == 1:
        return (
            f"{opening} the gain over the twin is {'still' if outlasts[0] else 'not'} detectable."
        )
    return (
        f"{opening} {sum(outlasts)} of the {len(outlasts)} gains over a twin can still be detected."
    )


def finding(results: Sequence[Result], subjects: Sequence[str], baseline: str) -> Finding:
    """Say how the models called `subjects` stand against their twins and against the baseline."""
    of_baseline = [result for result in results if result.cell.name == baseline]
    about = [result for result in results if result.cell.name in subjects]
    by_title = defaultdict(list)
    for result in about:
        by_title[result.cell.entrant.title].append(result)

    if len(about) == 1:
        on_baseline = _one_comparison(about[0], of_baseline[0].scores)
    else:
        on_baseline = _against(of_baseline[0].cell.entrant.title, by_title, _minus_baseline)
    on_twins = ""
    if any(result.cell.twin not in ("", baseline) for result in about):
        on_twins = _against("the same model without supervision", by_title, _minus_twin)
    # One model is first judged against the baseline. Several are a question about supervision.
    in_order = (on_baseline, on_twins) if len(by_title) == 1 else (on_twins, on_baseline)
    plain, *further = [words for words in in_order if words] or ["No two models can be compared."]
    return Finding(plain, sentences(*further, _control(about)))


def _places(all_scores: Sequence[Scores]) -> str:
    """Name some cells, as in "GAT and GCN on Cora; MLP on Cora and PubMed"."""
    datasets_by_title = defaultdict(list)
    for scores in all_scores:
        datasets_by_title[scores.cell.entrant.title].append(dataset_title(scores.cell.dataset))
    titles_by_datasets = defaultdict(list)
    for title, datasets in datasets_by_title.items():
        titles_by_datasets[joined(datasets)].append(title)
    return "; ".join(f"{joined(titles)} on {where}" for where, titles in titles_by_datasets.items())


def missing_runs(all_scores: Sequence[Scores]) -> list[str]:
    """Name the cells that failed, with the cause, and those that lost runs by diverging."""
    by_cause = defaultdict(list)
    for scores in all_scores:
        if scores.saved.failure:
            by_cause[scores.saved.failure.removesuffix(".")].append(scores)
    notes = [
        f"Failed, and left blank: {_places(cells)} ({cause})." for cause, cells in by_cause.items()
    ]
    lost = [
        f"{counted(len(scores.saved.diverged), 'run')} of {_places([scores])}"
        for scores in all_scores
        if scores.saved.diverged and not scores.saved.failure
    ]
    if lost:
        notes.append(f"Left out for diverging: {'; '.join(lost)}.")
    return notes


def cautions(all_scores: Sequence[Scores]) -> list[str]:
    """Say which cells are unfinished, hardly supervised, or cut short by the epochs."""
    notes = []
    unfinished = [
        scores
        for scores in all_scores
        if not scores.saved.failure and scores.saved.slots_left(scores.cell)
    ]
    if unfinished:
        notes.append(f"Not yet finished: {len(unfinished)} of {counted(len(all_scores), 'cell')}.")
    slight = [scores for scores in all_scores if scores.is_barely_supervised]
    if slight:
        notes.append(
            f"λ_E is below {SLIGHT_WEIGHT} for {_places(slight)}, so the twin there says little "
            "about supervision."
        )
    cut_short = [scores for scores in all_scores if scores.is_cut_short]
    if cut_short:
        where = _places(cut_short) if len(cut_short) <= 3 else counted(len(cut_short), "cell")
        notes.append(
            f"Most runs kept one of the last tenth of the epochs for {where}, so longer training "
            "may change those figures."
        )
    return notes

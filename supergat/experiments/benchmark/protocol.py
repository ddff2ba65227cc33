"""A benchmark's method in words, as it stands under its table."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from supergat.analysis.statistics import FEWEST_SEEDS
from supergat.core.words import counted, joined
from supergat.data.catalogue import dataset_title
from supergat.experiments.benchmark.cells import Cell
from supergat.experiments.benchmark.design import Design
from supergat.experiments.benchmark.setup import Setup, reaches
from supergat.experiments.ranges import LAMBDA_E
from supergat.experiments.search import setting_words
from supergat.models.arm import SUPERVISION


def _by_design(designs: Sequence[Design], words: Callable[[Design], str]) -> str:
    """Describe the designs, and name their datasets if those differ in this."""
    titles_by_words = defaultdict(list)
    for design in designs:
        titles_by_words[words(design)].append(dataset_title(design.dataset))
    if len(titles_by_words) == 1:
        return next(iter(titles_by_words))
    return joined(f"{phrase} ({', '.join(titles)})" for phrase, titles in titles_by_words.items())


def _repeats(plan: Setup) -> str:
    """Say what the means and deviations are over."""
    over = _by_design(plan.designs, lambda design: design.words)
    words = f"Test results, as mean ± standard deviation over {over}, the same for every model"
    fewer = [cell.seeds for cell in plan.cells if cell.seeds < cell.design.seeds]
    if fewer:
        words = words.removesuffix(", the same for every model")
        words += f"; models other than GAT and SuperGAT have the first {max(fewer)} seeds"
    if any(design.splits > 1 and design.seeds > 1 for design in plan.designs):
        words += ". The seeds of a split are averaged first"
    capped = {cell.entrant.title: cell.epochs for cell in plan.cells if cell.epochs < plan.epochs}
    epochs = f"{plan.epochs:,} epochs"
    if capped:
        epochs += f" ({max(capped.values()):,} for {joined(capped)})"
    return f"{words}. Each run has up to {epochs}, and validation picks the one kept."


def _fixed(plan: Setup) -> str:
    """List the settings that were given, each with the models that do not take it."""
    phrases = []
    for name, value in plan.fixed.items():
        exempt = [
            cell.entrant.title
            for cell in plan.cells
            # That an unsupervised model has no weight on a loss goes without saying.
            if not reaches(name, cell.entrant) and name not in SUPERVISION
        ]
        shown = str(value)
        if isinstance(value, bool):
            shown = "on" if value else "off"
        exceptions = f" (not for {joined(exempt)})" if exempt else ""
        phrases.append(f"{setting_words(name)} {shown}{exceptions}")
    return f"Fixed settings: {', '.join(phrases)}." if phrases else ""


def _tuning(plan: Setup) -> str:
    """Say how the settings were chosen."""
    if not plan.tune:
        return "Nothing was tuned here: each model starts from its defaults for the dataset."

    def budget(design: Design) -> str:
        trials, seeds = plan.budget_on(design)
        where = " on each split" if design.splits > 1 else ""
        return f"{counted(trials, 'trial')} of {counted(seeds, 'seed')}{where}"

    searched = [setting_words(name) for cell in plan.cells for name in cell.ranges]
    if not searched:
        return "Nothing was left to tune."
    if plan.least_lambda_e > LAMBDA_E.low:
        at_least = f"λ_E (at least {plan.least_lambda_e:g})"
        searched = [at_least if words == "λ_E" else words for words in searched]
    who = "Every model"
    if not all(cell.ranges for cell in plan.cells):
        who += " with something to tune"
    return (
        f"{who} had {_by_design(plan.designs, budget)}, on validation alone and on other "
        f"seeds, to choose {joined(searched)} where it has them."
    )


def _twins(cells: Sequence[Cell]) -> str:
    """Say what a twin is, and name those whose own names do not show it."""
    titles = {cell.name: cell.entrant.title for cell in cells}
    twin_titles: dict[str, str] = {}
    for cell in cells:
        if cell.twin and not cell.twin.startswith(f"{cell.name} "):
            twin_titles.setdefault(cell.entrant.title, titles[cell.twin])
    pairs = [f"{twin} for {title}" for title, twin in twin_titles.items()]
    if not any(cell.twin for cell in cells):
        return ""
    weights = "λ_E and λ_P" if any(cell.entrant.arm.lambda_p for cell in cells) else "λ_E"
    named = f": {joined(pairs)}" if pairs else ""
    tuned = ", and is tuned separately" if any(cell.ranges for cell in cells) else ""
    return f"A model's twin is the same model at {weights} 0{tuned}{named}."


def _intervals(designs: Sequence[Design]) -> str:
    """Say what the intervals cover."""
    covered = []
    if any(design.splits == 1 for design in designs):
        covered.append("over seeds, they do not cover the luck of the split")
    of_splits = [design for design in designs if design.splits > 1]
    if any(design.test_share for design in of_splits):
        covered.append(
            "over splits, they are widened for shared examples (Nadeau and Bengio, 2003)"
        )
    elif of_splits:
        covered.append("over splits, they speak of further splits of these same examples")
    return f"Intervals are paired 95% t intervals, each taken alone; {'; '.join(covered)}."


def bold_words(designs: Sequence[Design]) -> str:
    """Say what bold figures mean."""
    are_few = [
        (design.seeds if design.splits == 1 else design.splits) < FEWEST_SEEDS for design in designs
    ]
    if all(are_few):
        return "Bold is the best mean; there are too few runs to say which others tie with it."
    words = "Bold is the best mean, and those whose interval against it includes 0"
    return f"{words}, where there are three runs or more." if any(are_few) else f"{words}."


def protocol(plan: Setup) -> list[str]:
    """Return the sentences of a benchmark's method."""
    parts = [
        _repeats(plan),
        _fixed(plan),
        _tuning(plan),
        _twins(plan.cells),
        _intervals(plan.designs),
    ]
    return [part for part in parts if part]

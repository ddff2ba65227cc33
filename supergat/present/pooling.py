"""What a run on a collection says about its pooling: the tables and sentences that the pages and
their charts share."""

import numpy as np
import pandas as pd

from supergat.analysis.attention.controls import LEARNED, ORDERS
from supergat.analysis.pooling import controls, ranking
from supergat.analysis.results.tables import mean_auc
from supergat.analysis.statistics import Finding, estimate
from supergat.analysis.views import View
from supergat.core.errors import SpecError
from supergat.core.task import TEST
from supergat.core.words import counted, percent, signed
from supergat.present import audit
from supergat.present.audit import Tables
from supergat.runs.model import Model, having, left_out

FINDS, PARTLY_FINDS = 0.85, 0.6  # AUCs


def judged(view: View) -> str:
    graph = view.run.graph
    return f"{'test ' * bool((graph.split == TEST).any())}{graph.graphs.unit}"


def _scoring(view: View) -> tuple[list[Model], list[str]]:
    """The models that score nodes in this step, and sentences on the others."""
    able = [model for model in view.pair if ranking.scores_nodes(model, view.pool)]
    why_not = [left_out("pooling", view.pair)]
    for model in (x for x in having("pooling", view.pair) if x not in able):
        alike = f"weighs all {view.run.graph.graphs.node_word}s alike"
        why_not.append(f"{model.title} {alike if view.pool == 1 else f'has no step {view.pool}'}.")
    return able, why_not


def marks_tables(view: View) -> tuple[Tables, str]:
    run, (models, why_not) = view.run, _scoring(view)
    if run.graph.marks is None:
        raise SpecError(f"{run.graph.title} has no marks, so there is nothing to find.")
    found = {
        x: ranking.against_marks(run, x, tuple(run.shared_seeds(x)), view.pool) for x in models
    }
    tables = {model: table for model, table in found.items() if table["graphs"].any()}
    if len(tables) < len(found):
        why_not.append(f"No {judged(view)} has both marked and unmarked nodes to rank.")
    return audit.able(tables, why_not)


def stability_tables(view: View) -> tuple[Tables, str]:
    tables, (models, why_not) = {}, _scoring(view)
    for model in models:
        if len(seeds := audit.seeds_of(view, model)) < 2:
            why_not.append(f"{model.title} has one seed, and a comparison takes two.")
        elif len(table := ranking.between_seeds(view.run, model, seeds, view.pool)):
            tables[model] = table
        else:
            why_not.append(f"{model.title}'s pooling ranks no node above another.")
    return audit.able(tables, why_not)


def replicas(view: View) -> list[tuple[Model, int]]:
    return [(model, seed) for model in view.pair for seed in view.sample_seeds]


def _finds(auc: float) -> str:
    if auc >= PARTLY_FINDS:
        return "finds" if auc >= FINDS else "partly finds"
    return "misses" if auc > 1 - PARTLY_FINDS else "avoids"


def finds_marks(view: View) -> Finding:
    tables, why_not = marks_tables(view)
    graphs, means = view.run.graph.graphs, {x: tables[x]["auc"].mean() for x in reversed(tables)}
    (model, auc), *others = means.items()
    opening = {"finds": "Yes", "partly finds": "Partly"}.get(_finds(auc), "No")
    beside = "".join(f", and {other.title}'s {x:.0%}" for other, x in others)
    ends = {x: (f"{y:.2f}" for y in tables[x]["auc"].agg(["min", "max"])) for x in means}
    ranges = "; ".join(f"{x.title} {' to '.join(dict.fromkeys(own))}" for x, own in ends.items())
    over = counted(int(tables[model]["graphs"].max()), judged(view))
    return Finding(
        f"{opening}: {model.title}'s pooling ranks a marked {graphs.node_word} above an unmarked "
        f"one {auc:.0%} of the time{beside}.",
        f"Mean AUC within each of the {over} that have both, by seed: {ranges}. {marks_are(view)} "
        f"{why_not}".strip(),
    )


def is_stable(view: View) -> Finding:
    tables, why_not = stability_tables(view)
    graphs, means = view.run.graph.graphs, {x: tables[x].mean() for x in reversed(tables)}
    (model, own), *others = means.items()
    beside = "".join(
        f", and {audit.how_well(x['raw'])} in {other.title} ({signed(x['raw'])})"
        for other, x in others
    )
    listed = "; ".join(f"{x.title} {' and '.join(map(signed, row))}" for x, row in means.items())
    among = ", with and without its marks" if "unmarked" in own else ""
    return Finding(
        f"Seeds {audit.how_well(own['raw'])} agree on which {graphs.node_word}s count in "
        f"{model.title} ({signed(own['raw'])}){beside}.",
        f"Mean rank correlation of two seeds' pooling scores within a {judged(view)}{among}: "
        f"{listed}. {why_not}".strip(),
    )


def _by_model(view: View, table: pd.DataFrame, by: str) -> Tables:
    """Each model's test accuracy, with a row for each seed and a column for each value of `by`."""
    return {
        view.run.model(str(name)): own.pivot(index="seed", columns=by, values="test_accuracy")
        for name, own in table.groupby("model", sort=False)
    }


def control_tables(view: View) -> Tables:
    return _by_model(view, controls.control_table(view.run, replicas(view)), "control")


def _tampering(
    view: View, tables: Tables, usual: str, changed: str, words: str, how: str
) -> Finding:
    """From the accuracy in one column to that in another, paired by seed. `words` has a place for
    each of the right model's."""
    changes = {x: estimate(own[changed] - own[usual]) for x, own in reversed(tables.items())}
    scores = list[str]()
    for model in changes:
        means = (percent(tables[model][name].mean()) for name in (usual, changed))
        scores.append(f"{model.title} {('{} and {}' if scores else words).format(*means)}")
    details = "; ".join(f"{model.title} {change.in_points()}" for model, change in changes.items())
    return Finding(
        f"{audit.whether(changes.values(), len(view.sample_seeds))}: {'; '.join(scores)}.",
        f"{how} each {judged(view)}, over {view.passes(view.sample_seeds)}: {details}.",
    )


def matters(view: View) -> Finding:
    if view.chart == "deletion":
        share, nodes = controls.SHARES[0], f"{view.run.graph.graphs.node_word}s"
        table, (top, _, random) = controls.deletion_table(view.run, replicas(view)), ORDERS
        tables = _by_model(view, table[table["share"] == share], "order")
        words = (
            f"scores {{}} without a random {share:.0%} of {nodes}, and {{}} without the top ones"
        )
        how = f"Removing the top {nodes} instead of random ones from"
        return _tampering(view, tables, random, top, words, how)
    uniform = controls.UNIFORM_POOLING
    if not (tables := {x: own for x, own in control_tables(view).items() if uniform in own}):
        raise SpecError(left_out("weights", view.pair, "change of the pooling"))
    words = "scores {} with its pooling and {} with all weights alike"
    return _tampering(view, tables, LEARNED, uniform, words, "Making the pooling uniform within")


def marks_are(view: View) -> str:
    note = view.run.graph.graphs.marks_note
    return f"The marks are {note}." if note else ""


def introduction(view: View) -> str:
    graph, left, right = view.run.graph, view.left, view.right
    unit, nodes = graph.graphs.unit, f"{graph.graphs.node_word}s"
    words = f"Each model pools a {unit}'s {nodes} into one vector, and guesses its class."
    title = right.arm.model_type.title if right.arm else right.title
    if right.lambda_p and left.arm and not left.lambda_p:
        marks = graph.graphs.marks_note or f"which {nodes} matter"
        edges = " learns to spot edges, and" if right.lambda_e and not left.lambda_e else ""
        return f"{words} {title} also{edges} gets extra labels for training: {marks}."
    if graph.marks is None and right.lambda_e:
        return f"{words} There are no marks, so {title} is supervised by its edges alone."
    return words


def subject(view: View) -> str:
    """The start of a run's lesson, or nothing where there is none to tell."""
    run, model = view.run, view.right
    title = model.arm.model_type.title if model.arm else model.title
    if not np.isnan(auc := mean_auc(run, model, view.options("seed"), "marks_auc")):
        nodes = f"{run.graph.graphs.node_word}s"
        return f"{title}'s pooling {_finds(auc)} the marked {nodes} (AUC {auc:.2f})"
    if run.graph.marks is None and model.lambda_e:
        return f"With no marks, only edges supervise {title}"
    return ""

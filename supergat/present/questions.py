"""The questions that a run answers about its attention, each in a sentence computed from it."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from supergat.analysis.attention import controls, pairs, profiles
from supergat.analysis.attention.pairs import BASELINE_TITLES, training_baselines
from supergat.analysis.results.tables import auc_of
from supergat.analysis.results.verdict import verdict_of
from supergat.analysis.statistics import FEWEST_SEEDS, NO_ESTIMATE, Finding, paired
from supergat.analysis.views import View
from supergat.core.errors import SpecError
from supergat.core.graph import Graph
from supergat.core.words import counted, joined, percent, points, signed
from supergat.models.samplers.registry import SAMPLERS
from supergat.present import audit, pooling
from supergat.runs.model import Model, having, left_out

CORRELATED = 0.2
SAME_CLASS = 0.02
TELLING = 0.6  # an AUC below this hardly tells two kinds of pair apart
NEARLY_FLAT = "is nearly flat"
NO_ATTENTION = Finding("Neither of these models has attention.")


def _seeds(view: View) -> str:
    if not view.has("seeds"):
        return view.passes([view.seed])
    used, trained = len(view.sample_seeds), len(view.options("seed"))
    return counted(used, "seed") if used == trained else f"the first {used} of {trained} seeds"


def _profile(view: View, profile: profiles.Profile, model: Model) -> dict[str, float]:
    """The mean over seeds of a profile that has one row."""
    table = profiles.over_seeds(profile, view.run, model, view.sample_seeds, view.layer, view.head)
    return table.iloc[0].to_dict()


def _whose(model: Model, head: int | None) -> str:
    return f"{model.title}'s head {head}" if head else model.title


def _edge_auc(view: View, model: Model, head: int | None, matched: bool = False) -> float:
    """That of the ROC curves. The run has it stored for all heads together."""
    run, seeds = view.run, view.sample_seeds
    if head is None:
        return float(np.mean([auc_of(run, model, seed, view.layer, matched) for seed in seeds]))
    return profiles.over_seeds(pairs.ROCS[matched], run, model, seeds, view.layer, head).auc.mean()


def tells_edges(view: View) -> Finding:
    if not view.models:
        return NO_ATTENTION
    if not (models := view.scored_models):
        reason = left_out("scores", view.models)
        return Finding("That cannot be told from α, which exists only on edges.", reason)
    head = None if view.chart != "roc" and view.quantity == "phi" else view.head  # φ has no head
    aucs = {x: [_edge_auc(view, x, head, matched) for matched in (False, True)] for x in models}
    random, matched = aucs[models[-1]]
    if np.isnan(random):
        return Finding("This graph lacks edges or non-edges, so their scores cannot be compared.")
    opening, ending = "Yes" if random >= TELLING else "Hardly", ""
    if not np.isnan(matched):
        ending = f", and above one between equally popular nodes {matched:.0%}"
        # Degrees alone can still beat chance there, where most pairs of hubs are linked.
        by_degree = training_baselines(view.run.graph, True)["degree_auc"] + 0.05
        if matched >= max(TELLING, by_degree, (random + 0.5) / 2):  # half its lead over chance
            opening = "Yes, it knows which pairs are linked"
        elif random >= TELLING:
            opening = "Mostly by which nodes are popular"
    rows = {x.phi_title_in(view.layer): aucs[x] for x in reversed(aucs)}
    for name in training_baselines(view.run.graph):
        both = (training_baselines(view.run.graph, x)[name] for x in (False, True))
        rows[BASELINE_TITLES[name]] = list(both)
    listed = "; ".join(
        f"{title} {' and '.join(f'{x:.2f}' for x in own if not np.isnan(x))}"
        for title, own in rows.items()
    )
    return Finding(
        f"{opening}: {_whose(models[-1], head)} ranks an edge above a non-edge {random:.0%} of the "
        f"time{ending}.",
        f"AUC against random and degree-matched non-edges, in layer {view.layer} over "
        f"{_seeds(view)}: {listed}. {left_out('scores', view.models)}".strip(),
    )


def matters(view: View) -> Finding:
    if reason := controls.why_not(view.run, view.models):
        return Finding(reason)
    table = controls.control_table(view.run, view.sample_replicas, None)
    scores: list[str] = []
    changes = {}
    for model in reversed(having("controls", view.models)):
        own = dict(list(table[table["model"] == model.name].groupby("control")))
        learned, uniform = own[controls.LEARNED], own[controls.UNIFORM]
        changes[model] = paired(uniform, learned, "test_accuracy") or NO_ESTIMATE
        before, after = (percent(x["test_accuracy"].mean()) for x in (learned, uniform))
        without = "with α uniform in its recorded layers" if model.layer_names else "without"
        first = f"{model.title} scores {before} with its attention and {after} {without}"
        scores.append(f"{model.title} {before} and {after}" if scores else first)
    layers = controls.layers_changed(list(changes))
    if not view.has("seeds"):
        moved = (f"{model.title} {points(change.mean)} points" for model, change in changes.items())
        return Finding(
            f"{'; '.join(scores)}.",
            f"Making α uniform in {layers}, over {_seeds(view)}, which gives no interval: "
            f"{'; '.join(moved)}. {left_out('controls', view.models)}".strip(),
        )
    opening = audit.whether(changes.values(), len(view.sample_seeds))
    details = (f"{model.title} {change.in_points()}" for model, change in changes.items())
    return Finding(
        f"{opening}: {'; '.join(scores)}.",
        f"Making α uniform in {layers}, over {_seeds(view)}: {'; '.join(details)}. "
        f"{left_out('controls', view.models)}".strip(),
    )


def _class_clause(same_class: float) -> str:
    """From the share of attention on a node's own class, above what uniform attention gives it."""
    if np.isnan(same_class):
        return ""
    if abs(same_class) < SAME_CLASS:
        return " of any class"
    return f", who are {'more' if same_class > 0 else 'less'} often of the node's class"


def _leaning(overview: dict[str, float], briefly: bool = False) -> str:
    kinds = []
    if abs(overview["correlation"]) >= CORRELATED:
        kinds.append("well-connected" if overview["correlation"] > 0 else "less connected")
    if abs(overview["same_class"]) >= SAME_CLASS:
        kinds.append("same-class" if overview["same_class"] > 0 else "other-class")
    favoured = f"{' and '.join(kinds[:1] if briefly else kinds)} neighbours"
    if overview["high"] < profiles.FLAT * overview["low"]:
        return NEARLY_FLAT + (f", leaning slightly to {favoured}" if kinds and not briefly else "")
    if briefly and abs(overview["correlation"]) >= CORRELATED:
        return f"favours {favoured}{_class_clause(overview['same_class'])}"
    if kinds:
        return f"favours {favoured}"
    unrelated = (
        "not with degree" if np.isnan(overview["same_class"]) else "with neither degree nor class"
    )
    return "varies" if briefly else f"varies, but {unrelated}"


def _in_view(view: View, model: Model) -> str:
    """What it attends to, in a few words that name the layer where another's may differ."""

    def leaning(layer: int, head: int | None = None) -> str:
        overview = _profile(view.changed(layer=layer, head=head), profiles.overview, model)
        return _leaning(overview, briefly=True)

    subject = f"{model.arm.model_type.title if model.arm else model.title}'s attention"
    if model.arm and model.lambda_e and model.arm.negatives != model.arm.model_type.negatives:
        subject = f"With {SAMPLERS[model.arm.negatives].label.lower()} non-edges, {subject}"
    if model in view.models and (view.layer > 1 or view.head):
        head = f", head {view.head}," if view.head else ""
        return f"{subject} in layer {view.layer}{head} {leaning(view.layer, view.head)}"
    if (first := leaning(1)) != NEARLY_FLAT:
        place = " in layer 1" if not model.has("weights") and model.layers > 1 else ""
        return f"{subject}{place} {first}"
    varying = next((n for n in range(2, model.layers + 1) if leaning(n) != NEARLY_FLAT), None)
    return f"{subject} {first}" + (f" in layer 1 but not in layer {varying}" if varying else "")


def introduction(view: View) -> str:
    """What a newcomer needs before the headline makes sense."""
    if view.run.graph.collection:
        return pooling.introduction(view)
    task = "guesses a node's class from" if view.run.graph.num_classes else "describes a node by"
    if not view.models:
        return f"Each model {task} its neighbours."
    how = f"{task} its neighbours, whose scores e set their attention α."
    left, right = view.left, view.right
    if right.arm and right.lambda_e and left in view.models and not left.lambda_e:
        return f"{left.title} {how} {right.arm.model_type.title} also trains them to spot edges."
    return f"Each model {how}"


def lesson(view: View) -> str:
    """What the right model attends to, and how its accuracy compares."""
    verdict, model = verdict_of(view.run, view.left, view.right), view.right
    if view.run.graph.collection:
        attention = pooling.subject(view)
    else:
        attends = model.has("attention") and view.run.graph.num_edges
        attention = _in_view(view.first_look(), model) if attends else ""
    if not attention or (view.left == model and model.has("seeds")):
        return verdict.plain
    if not having("accuracy", view.pair):
        return f"{attention}."
    if verdict.difference.seeds < FEWEST_SEEDS:
        return f"{attention}. {verdict.plain}"
    outcome = {
        1: "and it beats",
        0: "and it ties with"
        if abs(verdict.difference.mean) <= 0.02
        else "and cannot be ranked with",
        -1: "and it loses to",
    }[verdict.difference.sign]
    left, right = verdict.accuracy
    return f"{attention}, {outcome} {view.left.title}: {percent(right)} against {percent(left)}."


def follows(view: View) -> Finding:
    if not view.models:
        return NO_ATTENTION
    if not view.run.graph.num_edges:
        return Finding("This graph has no edges, so attention has nothing to follow.")
    by_model = {model: _profile(view, profiles.overview, model) for model in reversed(view.models)}
    model, own = next(iter(by_model.items()))
    subject = _whose(model, view.head) if view.head else f"{model.title}'s attention"
    details = (
        f"{x.title} {row['low']:.2f}× to {row['high']:.2f}×, {signed(row['correlation'])}"
        for x, row in by_model.items()
    )
    return Finding(
        f"In layer {view.layer}, {subject} {_leaning(own)}.",
        "α over uniform from the 5th to the 95th percentile, and its rank correlation with the "
        f"source's degree, over {_seeds(view)}: {'; '.join(details)}.",
    )


def heads_differ(view: View) -> Finding:
    if not view.models:
        return NO_ATTENTION
    model = max(reversed(view.models), key=lambda model: model.heads_in(view.layer) > 1)
    if (heads := model.heads_in(view.layer)) == 1:
        return Finding(f"Layer {view.layer} of {model.title} has one head, so none can differ.")
    layer = view.snapshot(model).layer(view.layer)
    if np.isnan(agreement := profiles.head_agreement(layer)):
        return Finding(f"They do not: all {heads} of {model.title}'s heads attend uniformly.")
    low, high = np.array([profiles.spread(layer, head + 1) for head in range(heads)]).T
    widest, varied = (high - low).argmax(), int((high >= profiles.FLAT * low).sum())
    manner = "mostly agree" if agreement > 0.5 else "favour different neighbours"
    flat = {0: "all", heads: "none"}.get(varied, f"{heads - varied}")
    return Finding(
        f"{model.title}'s {heads} heads {manner}, and {flat} of them "
        f"{'is' if flat in ('1', 'none') else 'are'} nearly flat.",
        f"Layer {view.layer}, {view.passes([view.seed])}: two heads' α correlate by "
        f"{signed(agreement)} on average. Head {widest + 1} varies most, from {low[widest]:.2f}× "
        f"to {high[widest]:.2f}× uniform (5th to 95th percentile).",
    )


def _follows_or_heads(view: View) -> Finding:
    return heads_differ(view) if view.chart in ("head-spread", "entropy") else follows(view)


def _or_why_not(answer: Callable[[View], Finding]) -> Callable[[View], Finding]:
    def answered(view: View) -> Finding:
        try:
            return answer(view)
        except SpecError as error:
            return Finding(str(error))

    return answered


@_or_why_not
def explains(view: View) -> Finding:
    if not view.models:
        return NO_ATTENTION
    plain, detail = audit.agrees(view) if view.chart == "agreement" else audit.is_stable(view)
    shown = view if view.chart == "agreement" else view.changed(head=None)
    ranges = {model: _profile(shown, profiles.overview, model) for model in view.models}
    if flat := [x.title for x, own in ranges.items() if own["high"] < profiles.FLAT * own["low"]]:
        detail += f" In {joined(flat)}, α {NEARLY_FLAT}, so small differences decide its ranks."
    return Finding(plain, detail)


class Topic(NamedTuple):
    words: str
    answer: Callable[[View], Finding]


QUESTIONS = {
    "edges": Topic("Can it tell edges from non-edges?", tells_edges),
    "matter": Topic("Does attention matter?", matters),
    "follow": Topic("What does it follow?", _follows_or_heads),
    "explain": Topic("Is it an explanation?", explains),
}


OF_POOLING = {
    "marks": Topic("Does pooling find the marks?", _or_why_not(pooling.finds_marks)),
    "explain": Topic("Do seeds agree?", _or_why_not(pooling.is_stable)),
    "matter": Topic("Does it matter?", _or_why_not(pooling.matters)),
}
_OF_COLLECTIONS = OF_POOLING | {
    "edges": Topic("Can α tell edges from non-edges?", tells_edges),
    "follow": Topic("What does α follow?", _follows_or_heads),
}


def questions_for(graph: Graph) -> dict[str, Topic]:
    return _OF_COLLECTIONS if graph.collection else QUESTIONS

"""The two sentences that open a run: what its models do, and what came of it."""

from supergat.analysis.results.verdict import Verdict, is_close, verdict_of
from supergat.analysis.statistics import FEWEST_SEEDS
from supergat.analysis.views import View
from supergat.core.metrics import Metric
from supergat.present.findings.attention import attends_to
from supergat.present.findings.pooling import pools
from supergat.runs.model import having


def introduce_attention(view: View) -> str:
    """Say what a newcomer must know of two models on one graph."""
    task = "guesses a node's class from" if view.run.graph.num_classes else "describes a node by"
    if not view.models:
        return f"Each model {task} its neighbours."
    how = f"{task} its neighbours, whose scores e set their attention α."
    if view.right.lambda_e and view.left in view.models and not view.left.lambda_e:
        return f"{view.left.title} {how} {view.right.short_title} also trains them to spot edges."
    return f"Each model {how}"


def introduce_pooling(view: View) -> str:
    """Say what a newcomer must know of two models on a collection."""
    graphs = view.run.graph.graphs
    left = view.left
    right = view.right
    nodes = f"{graphs.node_word}s"
    words = f"Each model pools a {graphs.unit}'s {nodes} into one vector, and guesses its class."
    if right.lambda_p and left.has("weights") and not left.lambda_p:
        marks = graphs.marks_note or f"which {nodes} matter"
        edges = " learns to spot edges, and" if right.lambda_e and not left.lambda_e else ""
        return f"{words} {right.short_title} also{edges} gets extra labels for training: {marks}."
    if graphs.marks is None and right.lambda_e:
        return (
            f"{words} There are no marks, so {right.short_title} is supervised by its edges alone."
        )
    return words


def _outcome(verdict: Verdict, metric: Metric) -> str:
    """Say how the right model fares, up to the left one's name."""
    outcome = verdict.difference.outcome(metric)
    if outcome:
        return "it beats" if outcome > 0 else "it loses to"
    return "it ties with" if is_close(verdict.difference, metric) else "cannot be ranked with"


def _with_outcome(view: View, opening: str) -> str:
    """Follow a clause on the right model with how it compares. Without one, give the verdict."""
    metric = view.run.metric
    verdict = verdict_of(view.run, view.left, view.right)
    if not opening or (view.left == view.right and view.has("seeds")):
        return verdict.plain
    if not having("accuracy", view.pair):
        return f"{opening}."
    if verdict.difference.seeds < FEWEST_SEEDS:
        return f"{opening}. {verdict.plain}"
    left, right = verdict.results
    figures = f"{metric.result_words(right)} against {metric.format(left)}"
    return f"{opening}, and {_outcome(verdict, metric)} {view.left.title}: {figures}."


def attention_lesson(view: View) -> str:
    """Say what the right model attends to, and how its result compares."""
    attends = view.right.has("attention") and view.run.graph.num_edges
    return _with_outcome(view, attends_to(view.first_look(), view.right) if attends else "")


def pooling_lesson(view: View) -> str:
    """Say what the right model's pooling finds, and how its result compares."""
    return _with_outcome(view, pools(view, view.right))

"""The two sentences that open a run: what its models do, and what came of it."""

from supergat.analysis.controls.tampering import UNIFORM
from supergat.analysis.results.verdict import Verdict, is_close, verdict_of
from supergat.analysis.statistics import FEWEST_SEEDS, estimate
from supergat.analysis.views import View
from supergat.core.metrics import Metric
from supergat.core.task import Regression
from supergat.core.words import clipped, sentences
from supergat.present.findings.attention import attends_to
from supergat.present.findings.controls import attention_results
from supergat.present.findings.datasets import about
from supergat.present.findings.pooling import pools
from supergat.runs.model import Model, having


def introduce_attention(view: View) -> str:
    """Say what the graph is, what is predicted, and how the two models differ."""
    dataset, predicted = about(view.run.graph)
    task = f"predicts {predicted} from" if predicted else "describes a node by"
    if not view.models:
        return f"{dataset} Each model {task} its neighbours."
    words = f"{dataset} Each model {task} its neighbours, weighed by attention α."
    if view.right.lambda_e and view.left in view.models and not view.left.lambda_e:
        title = view.right.short_title
        words += (
            f" {title}'s attention also learns to tell links (edges) from non-edges, with "
            "weight λ_E."
        )
    return words


def _supervision(view: View) -> str:
    """Say what the right model learns from on a collection that the left does not."""
    graphs = view.run.graph.graphs
    left = view.left
    right = view.right
    title = right.short_title
    if right.lambda_p and left.has("weights") and not left.lambda_p:
        marks = graphs.marks_note or f"the {graphs.node_word}s that matter"
        words = f"{title} also learns from marks on {marks} (weight λ_P)"
        if right.lambda_e and not left.lambda_e:
            words += ", and its attention learns to tell edges from non-edges (λ_E)"
        return f"{words}."
    if graphs.marks is None and right.lambda_e:
        return f"There are no marks, so {title} is supervised by its edges alone."
    return ""


def introduce_pooling(view: View) -> str:
    """Say what the collection is, what is predicted, and how the two models differ."""
    graphs = view.run.graph.graphs
    dataset, predicted = about(view.run.graph)
    verb = "weighs and pools" if all(model.scores_nodes() for model in view.pair) else "pools"
    task = f"Each model {verb} a {graphs.unit}'s {graphs.node_word}s"
    if predicted:
        task += f" to predict {predicted}"
    return sentences(dataset, f"{task}.", _supervision(view))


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
    figures = f"test {metric.title} {metric.format(right)} against {metric.format(left)}"
    return f"{opening}, and {_outcome(verdict, metric)} {view.left.title}: {figures}."


def _has_supervised_dot_product(model: Model) -> bool:
    """Tell whether a built-in model's edge loss acts on its features, with no f_e in between."""
    if model.arm is None or not model.lambda_e:
        return False
    score = model.arm.model_type.score
    return score is not None and not score.has_f_e


def _gain_beyond_attention(view: View) -> str:
    """Say that the right model's lead outlasts making its α uniform, or return "" if it does not.

    A dot product's edge loss trains the features themselves. Words on where its attention goes
    would then credit the attention with a gain that does not need it.
    """
    if not (_has_supervised_dot_product(view.right) and view.left.has("weights")):
        return ""
    metric = view.run.metric
    verdict = verdict_of(view.run, view.left, view.right)
    if verdict.difference.outcome(metric) <= 0:
        return ""
    uniform = attention_results(view)[view.right][UNIFORM]
    of_left = [view.run.replica(view.left, seed).kept(metric.test_column) for seed in uniform.index]
    if estimate(uniform - of_left).outcome(metric) <= 0:
        return ""
    left, right = verdict.results
    seeds = "" if len(uniform) == verdict.difference.seeds else f" in {len(uniform)} of the seeds"
    return (
        f"{view.right.short_title} beats {view.left.title}: test {metric.title} "
        f"{metric.format(right)} against {metric.format(left)}, and "
        f"{metric.format(uniform.mean())}{seeds} with its attention switched off."
    )


def attention_lesson(view: View) -> str:
    """Say what the right model attends to, and how its result compares."""
    beyond_attention = _gain_beyond_attention(view)
    if beyond_attention:
        return beyond_attention
    attends = view.right.has("attention") and view.run.graph.num_edges
    return _with_outcome(view, attends_to(view.first_look(), view.right) if attends else "")


def pooling_lesson(view: View) -> str:
    """Say what the right model's pooling finds or what it predicts, and how its result compares."""
    graph = view.run.graph
    opening = pools(view, view.right)
    if isinstance(graph.task, Regression) and graph.marks is None and view.right.has("accuracy"):
        nodes = f"a {graph.graphs.unit}'s {graph.graphs.node_word}s"
        opening = f"{view.right.short_title} predicts {clipped(graph.task.name, 30)} from {nodes}"
    return _with_outcome(view, opening)

"""How a run is told: by its attention if it is on one graph, and by its pooling on a collection.

`story_of` makes that choice once. Pages, the report, notebooks and exports all ask the answer.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from supergat.analysis.statistics import Finding
from supergat.analysis.views import View
from supergat.core.errors import SpecError, StoreError
from supergat.core.examples import Graphs, Nodes
from supergat.core.graph import Graph
from supergat.core.task import Regression
from supergat.present import glance, questions
from supergat.present.charts import of_dataset, of_predictions
from supergat.present.charts.curves import curves
from supergat.present.charts.elements import Chart
from supergat.present.findings import lesson as lessons
from supergat.present.questions import Exhibit, Topic
from supergat.present.tour import of_attention, of_pooling
from supergat.present.tour.slide import MOST_SLIDE_NEIGHBOURS, Outline, Slide, chart_slide
from supergat.runs.model import having


class Story(NamedTuple):
    """All that is said and drawn differently of one graph and of a collection."""

    dataset_chart: Callable[[Graph], Chart]
    introduction: Callable[[View], str]  # what a newcomer needs before the lesson makes sense
    lesson: Callable[[View], str]
    comparison: Callable[[View], glance.Glance | None]  # beside the curves, on the first screen
    picture_caption: Callable[[View], str]  # under the first screen
    questions: dict[str, Topic]
    first_question: Callable[[View], str]  # the first that these models can answer
    outline: Callable[[View], Outline]  # of the tour
    can_explore: Callable[[View], bool]

    @property
    def exhibits(self) -> dict[str, Exhibit]:
        """The charts under all of its questions, by name."""
        topics = self.questions.values()
        return {name: exhibit for topic in topics for name, exhibit in topic.exhibits.items()}


def _first_of_attention(view: View) -> str:
    has_alpha_alone = having("attention", view.pair) and not having("scores", view.pair)
    return "follow" if has_alpha_alone else "edges"


def _first_of_pooling(view: View) -> str:
    if having("pooling", view.pair):
        return "matter" if view.run.graph.marks is None else "marks"
    return _first_of_attention(view)


_STORIES = {
    Nodes: Story(
        dataset_chart=of_dataset.degrees_and_classes,
        introduction=lessons.introduce_attention,
        lesson=lessons.attention_lesson,
        comparison=glance.scores,
        picture_caption=glance.neighbourhood_caption,
        questions=questions.ON_ONE_GRAPH,
        first_question=_first_of_attention,
        outline=of_attention.outline,
        can_explore=lambda view: bool(having("attention", view.pair)),
    ),
    Graphs: Story(
        dataset_chart=of_dataset.sizes_and_classes,
        introduction=lessons.introduce_pooling,
        lesson=lessons.pooling_lesson,
        comparison=glance.marks_or_scores,
        picture_caption=glance.graph_caption,
        questions=questions.ON_A_COLLECTION,
        first_question=_first_of_pooling,
        outline=of_pooling.outline,
        can_explore=lambda view: True,
    ),
}
_ON_COMPARE = {"curves": curves, "predicted": of_predictions.predicted}
# What each chart shows, by its name.
CHARTS = {"curves": "Learning curves", "predicted": "Predicted against measured, on the test set"}
for _story in _STORIES.values():
    CHARTS |= {name: exhibit.summary for name, exhibit in _story.exhibits.items()}


def story_of(graph: Graph) -> Story:
    """Return how runs on a dataset are told. Those on a measurement open on their predictions."""
    story = _STORIES[type(graph.examples)]
    if isinstance(graph.task, Regression):
        return story._replace(comparison=glance.predictions)
    return story


def has_predicted_chart(view: View) -> bool:
    """Tell whether a view's predictions can be drawn against measured values."""
    return isinstance(view.run.graph.task, Regression) and bool(of_predictions.drawn_models(view))


def lesson(view: View) -> str:
    """Say in a sentence what the right model learned, and how its result compares."""
    return story_of(view.run.graph).lesson(view)


def _exhibit(graph: Graph, name: str) -> Exhibit:
    """Return a chart's row, or raise a SpecError that says why this dataset has none."""
    if name not in CHARTS:
        raise SpecError(f"Unknown chart {name!r}. Choose from {', '.join(CHARTS)}.")
    exhibits = story_of(graph).exhibits
    if name not in exhibits:
        raise SpecError(f"This chart needs a class for each node, not each {graph.task.unit}.")
    return exhibits[name]


def chart(view: View, name: str) -> Chart:
    """Draw one of `CHARTS`, or raise a SpecError that says why this view cannot show it."""
    draw = _ON_COMPARE.get(name) or _exhibit(view.run.graph, name).draw
    return draw(view).magnified(view.magnify)


def headline(view: View, name: str) -> Finding:
    """Say what a chart of the Attention page shows, or why it cannot be drawn."""
    try:
        return _exhibit(view.run.graph, name).headline(view)
    except SpecError as error:
        return Finding(str(error))


def _slide_or_why_not(build: Callable[[], Slide]) -> Slide:
    try:
        return build()
    except (StoreError, SpecError) as error:
        return Slide(str(error), None, "")


def _predicted_slide(view: View) -> Slide:
    words = f"Each point is a test {view.run.graph.task.unit}. The nearer the line, the better."
    slide = chart_slide(words, of_predictions.predicted(view))
    return slide._replace(about=f"{slide.about} · {of_predictions.examples_words(view)}")


def slides(view: View) -> Outline:
    """Return the tour's titles, and how to make each slide.

    Only the pair of models and the selected link come from `view`, so the tour is the same
    wherever the viewer has been.
    """
    pair = View.of(view.run, left=view.left.name, right=view.right.name)
    start = replace(pair, neighbours=MOST_SLIDE_NEIGHBOURS, edge=view.edge)
    outline = story_of(view.run.graph).outline(start)
    if has_predicted_chart(pair):  # just before the conclusion, whose figures it shows
        outline.insert(-1, ("Predicted against measured", partial(_predicted_slide, pair)))
    return [(title, partial(_slide_or_why_not, build)) for title, build in outline]

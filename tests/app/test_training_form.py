"""What the sidebar offers for each kind of dataset."""

import supergat
from supergat.core.split import TRAIN
from tests.app.test_pages import opened, show
from tests.graphs import measured, random_graph


def form_for(dataset, **session):
    return opened("pages/compare.py", {"run": "example-karate", "dataset": dataset}, **session)


def test_it_offers_the_metrics_that_suit_and_states_the_rule_for_a_users_dataset():
    supergat.import_graph("yields", measured(random_graph(60)))
    offered = {"yields": ["RMSE"], "drugs": ["Accuracy", "ROC AUC"], "spam": ["Accuracy"]}
    for dataset, metrics in offered.items():
        assert form_for(dataset).selectbox("training-metric").options == metrics
    training = (supergat.load_dataset("yields").split == TRAIN).sum()
    words = show("pages/compare.py", {"run": "example-karate", "dataset": "yields"})
    assert f"{training} of 60 nodes train, which counts as many labels" in words
    assert "4 layers, skip connections and dropout 0.2" in words
    assert "counts as" not in show("pages/compare.py", {"run": "example-karate"})


def test_a_sum_takes_no_pooling_supervision():
    app = form_for("drugs").selectbox("training-readout").select("sum").run()
    words = " ".join(element.proto.body for element in app.get("html"))
    assert "The sum readout has no scores to supervise" in words

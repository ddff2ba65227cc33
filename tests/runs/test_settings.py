import shlex

import pytest

import supergat
from supergat.core.errors import SettingError
from supergat.present.export import recipe
from supergat.runs.presets import default_arm, make_spec, revised, shown_settings
from supergat.runs.spec import SETTINGS, RunSpec


@pytest.mark.parametrize(
    ("name", "typed", "value"),
    [("lambda_e", "0,5", 0.5), ("lambda_2", " 5e-4", 5e-4), ("lambda_2", "0,005", 0.005)]
    + [("epochs", typed, 1000) for typed in ("1,000", "1 000", "1000")],
)
def test_numbers_are_read_as_people_type_them(name, typed, value):
    assert SETTINGS[name].read(typed) == value


@pytest.mark.parametrize("typed", ["500", "-1", "", "nan", "four", "1,000", "1,2,3", "2 5", "2_5"])
def test_a_bad_number_gets_the_controls_words_and_range(typed):
    with pytest.raises(SettingError) as raised:
        SETTINGS["lambda_e"].read(typed)
    assert raised.value.words == "Edge supervision λ_E must be a number from 0 to 100."


def test_an_untouched_form_repeats_its_run_and_a_change_changes_one_thing():
    models = ["gat", "supergat", "supergat-mx", "gcn"]
    start = make_spec("cora", models, [4, 2], layers=3, epochs=50)
    start = start.changed(arms=[start.arms[0].changed(lambda_2=0.1), *start.arms[1:]])
    shown = shown_settings("cora", start)
    assert revised("cora", start, models, shown, alike=False) == start
    changed = revised("cora", start, models, shown | {"heads": 2}, alike=False)
    assert changed.arms == (*(arm.changed(heads=2) for arm in start.arms[:3]), start.arms[3])


def test_an_added_model_takes_what_was_changed_and_its_own_preset_for_the_rest():
    start = make_spec("cora", layers=3)
    shown = shown_settings("cora", start)
    (own,) = revised("cora", start, ["supergat-sd"], shown, alike=False).arms
    assert own == default_arm("cora", "supergat-sd").changed(layers=3)
    (alike,) = revised("cora", start, ["supergat-sd"], shown, alike=True).arms
    assert all(getattr(alike, name) == shown[name] for name in alike.settings().keys() & shown)


TRIO = ["gat", "supergat", "supergat-dc"]


def negatives(spec):
    return [arm.negatives for arm in spec.arms]


def test_each_model_has_its_own_non_edges_unless_others_are_asked_for():
    assert negatives(make_spec("cora", TRIO)) == ["uniform", "uniform", "degree"]
    assert negatives(make_spec("cora", TRIO, negatives="degree")) == ["degree"] * 3
    assert negatives(RunSpec(arms=[{"model": "supergat-dc"}])) == ["degree"]


@pytest.mark.parametrize("alike", [False, True])
@pytest.mark.parametrize("before", [["gat", "supergat"], ["supergat-dc"], ["gcn"], TRIO])
def test_a_form_leaves_each_model_its_non_edges_until_they_are_changed(before, alike):
    start = make_spec("cora", before)
    shown = shown_settings("cora", start)
    assert negatives(revised("cora", start, TRIO, shown, alike)) == ["uniform", "uniform", "degree"]
    changed = revised("cora", start, TRIO, shown | {"negatives": "two-hop"}, alike)
    assert negatives(changed) == ["two-hop"] * 3


@pytest.mark.parametrize(
    ("models", "pair"),
    [(TRIO, TRIO[:2]), (TRIO[::2], TRIO[::2]), (["gat", "gatv2", TRIO[2]], ["gatv2", TRIO[2]])],
)
def test_a_run_opens_on_a_model_and_its_twin_or_else_gat(models, pair):
    run = supergat.compare("karate", models=models, seeds=1, epochs=1, save=False)
    assert [arm.model for arm in run.trained_pair()] == pair


def test_the_exported_command_keeps_each_models_non_edges(command):
    run = supergat.compare("karate", models=TRIO, seeds=1, epochs=2, heads=3)
    words = shlex.split(recipe.command(run))[1:]
    assert "--spec" not in words
    assert supergat.open_run(command(*words, "--json").json["run"]).spec == run.spec

"""Colours as people with each kind of colour vision see them, in light and in dark."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.colors import to_rgb
from scipy.spatial.distance import cdist, pdist

from supergat.models.table import MODELS, PAIR
from supergat.present.palette import CLASS_COLOURS, NEUTRAL, SHADES, THEMES, class_colours

# In linear RGB, from Machado, Oliveira and Fernandes 2009, at full severity.
VISIONS = {
    "usual": np.eye(3),
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritanopia": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])


def lab(colours, vision="usual"):
    """CIELAB, in which 2.3 can just be seen."""
    rgb = np.array([to_rgb(colour) for colour in colours])
    linear = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    xyz = np.clip(linear @ np.transpose(VISIONS[vision]), 0, 1) @ TO_XYZ.T / TO_XYZ.sum(axis=1)
    x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116).T
    return np.stack([116 * y - 16, 500 * (x - y), 200 * (y - z)], axis=1)


def along(ramp, places):
    """Return a ramp's colours at these places."""
    stops, colours = zip(*ramp, strict=True)
    channels = np.transpose([to_rgb(colour) for colour in colours])
    return list(zip(*(np.interp(places, stops, channel) for channel in channels), strict=True))


def chroma(colours):
    return np.hypot(*lab(colours)[:, 1:].T)


def least_hue_gap(first, second):
    """Return the least angle between the hues of two lists of colours, greys aside."""
    hues = [lab(x)[chroma(x) > 12][:, 1:] @ [1, 1j] for x in (first, second)]
    return abs(np.angle(hues[0][:, None] / hues[1], deg=True)).min()


@pytest.mark.parametrize("vision", VISIONS)
@pytest.mark.parametrize("theme", THEMES.values(), ids=THEMES)
def test_classes_stay_apart(vision, theme):
    classes, paper = lab(CLASS_COLOURS, vision), lab([theme["paper"]], vision)
    assert pdist(classes).min() > 15 and cdist(classes, paper).min() > 20


@pytest.mark.parametrize("theme", THEMES.values(), ids=THEMES)
def test_classes_stay_apart_as_the_paler_dots_of_a_neighbourhood(theme):
    washed = [along([(0, colour), (1, theme["paper"])], [0.3])[0] for colour in CLASS_COLOURS]
    assert pdist(lab(washed)).min() > 14.5


@pytest.mark.parametrize("vision", VISIONS)
@pytest.mark.parametrize("theme", THEMES.values(), ids=THEMES)
def test_uneven_attention_shows_at_a_glance_and_flat_attention_looks_flat(vision, theme):
    def seen(*ratios):
        return lab(along(theme["attention"], np.log2(ratios)), vision)

    assert pdist(seen(0.8, 1.1)) > 20
    assert pdist(seen(0.5, 1, 2)).min() > 20
    assert pdist(seen(0.125, 0.5, 2, 8)).min() > 12
    assert cdist(seen(0.95, 1.05), seen(1)).max() < 8
    assert cdist(seen(0.125, 0.25, 0.5, 0.8), seen(1.25, 2, 4, 8)).min() > 20


@pytest.mark.parametrize("vision", VISIONS)
@pytest.mark.parametrize("theme", THEMES.values(), ids=THEMES)
def test_every_link_is_visible_and_belief_grows_away_from_the_paper(vision, theme):
    paper = lab([theme["paper"]], vision)[0, 0]
    attention = lab(along(theme["attention"], np.linspace(-3, 3, 55)), vision)[:, 0]
    belief = lab(along(theme["belief"], np.linspace(-1, 1, 11)), vision)[:, 0]
    assert abs(attention - paper).min() > 30 and abs(belief - paper).min() > 18
    assert np.diff(abs(belief - paper)).min() > 1.5


@pytest.mark.parametrize("theme", THEMES.values(), ids=THEMES)
def test_no_hue_has_two_meanings(theme):
    attention = [*along(theme["attention"], np.linspace(-3, 3, 55)), *SHADES]
    belief = along(theme["belief"], np.linspace(-1, 1, 11))
    models = [MODELS[name].colour for name in PAIR]
    pooling = [colour for _, colour in theme["pooling"]]
    for others in (belief, CLASS_COLOURS, models, pooling):
        assert least_hue_gap(attention, others) > 25
    for others in (CLASS_COLOURS, models):
        assert least_hue_gap(belief, others) > 25


def test_classes_are_quieter_than_attention_and_the_models():
    models = [MODELS[name].colour for name in PAIR]
    strong = [x for theme in THEMES.values() for x in along(theme["attention"], [-1, 1])]
    assert chroma(CLASS_COLOURS).max() < min(chroma(models).min(), 0.65 * chroma(strong).min())
    assert cdist(lab(CLASS_COLOURS), lab([NEUTRAL, *models])).min() > 20


@given(st.lists(st.integers(-1, 40), min_size=1))
def test_no_two_classes_share_a_colour_and_the_commonest_have_one(labels):
    colours, known = class_colours(np.array(labels)), [x for x in labels if x >= 0]
    assert len(set(colours.values())) == len(colours) >= min(len(set(known)), 10)
    plain = [known.count(x) for x in known if x not in colours]
    assert all(known.count(x) >= max(plain, default=0) for x in colours)


@pytest.mark.parametrize("vision", VISIONS)
@pytest.mark.parametrize("theme", THEMES.values(), ids=THEMES)
def test_pooling_weights_stay_apart_and_ink_is_legible_on_them(vision, theme):
    shades = lab(along(theme["pooling"], [-1, 0, 1]), vision)
    paper, ink = (lab([theme[name]], vision) for name in ("paper", "ink"))
    little, even, much = cdist(shades, paper).ravel()
    assert little > 2.3 and even > little + 10 and much > even + 20
    assert abs(shades[:, 0] - ink[0, 0]).min() > 40
    reversing, erasing, passing = lab(along(theme["gates"], [-1, 0, 1]), vision)
    assert cdist([erasing], paper) < 6 and pdist([reversing, erasing, passing]).min() > 10

"""Colours as people with each kind of colour vision see them, in light and in dark."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.colors import to_rgb
from scipy.spatial.distance import cdist, pdist

from supergat.models.table import MODELS, PAIR
from supergat.present.palette import CLASS_COLOURS, NEUTRAL, THEMES, class_colours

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


@pytest.mark.parametrize("vision", VISIONS)
@pytest.mark.parametrize("theme", THEMES.values(), ids=THEMES)
def test_classes_and_shades_stay_apart(vision, theme):
    classes, paper = lab(CLASS_COLOURS, vision), lab([theme["paper"]], vision)
    assert pdist(classes).min() > 15 and cdist(classes, paper).min() > 20
    little, even, much = cdist(lab(theme["shades"], vision), paper).ravel()
    assert little > 10 and even > little + 20 and much > even + 20


def test_a_class_has_neither_a_models_hue_nor_attentions():
    taken = [NEUTRAL, *(MODELS[name].colour for name in PAIR)]
    assert cdist(lab(CLASS_COLOURS), lab(taken)).min() > 30
    for theme in THEMES.values():
        assert np.hypot(*lab(theme["shades"])[:, 1:].T).max() < 12


@given(st.lists(st.integers(-1, 40), min_size=1))
def test_no_two_classes_share_a_colour_and_the_commonest_have_one(labels):
    colours, known = class_colours(np.array(labels)), [x for x in labels if x >= 0]
    assert len(set(colours.values())) == len(colours) >= min(len(set(known)), 10)
    plain = [known.count(x) for x in known if x not in colours]
    assert all(known.count(x) >= max(plain, default=0) for x in colours)


@pytest.mark.parametrize("vision", VISIONS)
@pytest.mark.parametrize("theme", THEMES.values(), ids=THEMES)
def test_pooling_weights_stay_apart_and_ink_is_legible_on_them(vision, theme):
    shades, paper, ink = (
        lab(x, vision) for x in (theme["pooling"], [theme["paper"]], [theme["ink"]])
    )
    little, even, much = cdist(shades, paper).ravel()
    assert little > 2.3 and even > little + 10 and much > even + 20
    assert abs(shades[:, 0] - ink[0, 0]).min() > 40
    reversing, erasing, passing = lab(theme["gates"], vision)
    assert cdist([erasing], paper) < 6 and pdist([reversing, erasing, passing]).min() > 10

"""Exported files read back as a reader would, and the values that they should hold."""

import re
import xml.etree.ElementTree as ElementTree
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from supergat.present.export.files import write_export
from tests import oracles


def exported(run, what, kind="", **selection):
    with TemporaryDirectory() as folder:
        write_export(run, what, path := Path(folder) / f"export.{kind}", **selection)
        return path.read_bytes()


def dense_attention(run, model, seed, layer):
    """e [i, j, head], α [i, j, head] and the edge logit [i, j]."""
    arm = run.spec.arm(model)
    _, layers = oracles.dense_network(
        run.graph, arm, oracles.doubles(run.replica(arm, seed).weights)
    )
    return [x.detach().numpy() for x in layers[layer - 1]]


def points(path):
    return np.array(re.findall(r"-?[\d.]+", path.get("d")), float).reshape(-1, 2)


def style(element, name):
    return dict(part.split(": ") for part in element.get("style", ": ").split("; ")).get(name)


class Svg:
    def __init__(self, data):
        self.root = ElementTree.fromstring(data)
        texts = self.root.iterfind(".//{*}text")
        self.texts = [
            "".join(x.strip() or x for x in text.itertext() if x[0] != "\n") for text in texts
        ]
        self.words = " ".join(self.texts)

    def groups(self, prefix, inside=None):
        found = (self.root if inside is None else inside).iterfind(".//{*}g")
        return [group for group in found if group.get("id", "").startswith(prefix)]

    def _y_axis(self, axes):
        """From a height on the sheet to its value, by the printed ticks."""
        at, values = [], []
        for tick in self.groups("ytick_", axes):
            label = tick.find(".//{*}text").text.replace("−", "-")
            at.append(float(tick.find(".//{*}use").get("y")))
            values.append(float(label.rstrip("%")) / (100 if "%" in label else 1))
        return np.poly1d(np.polyfit(at, values, 1))

    def lines(self, colour, panel=0):
        """The values along each line of this colour."""
        axes = self.groups("axes_")[panel]
        paths = (x for group in self.groups("line2d", axes) for x in group.findall("{*}path"))
        return [self._y_axis(axes)(points(x)[:, 1]) for x in paths if style(x, "stroke") == colour]

    def dots(self, colour, panel=0):
        axes = self.groups("axes_")[panel]
        marks = (x for x in axes.iterfind(".//{*}use") if style(x, "fill") == colour)
        return self._y_axis(axes)([float(x.get("y")) for x in marks])

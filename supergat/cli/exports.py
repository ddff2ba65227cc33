"""supergat export"""

from pathlib import Path
from typing import Annotated, Any

import typer

from supergat.cli import console
from supergat.errors import SpecError


def _file(description: str) -> Any:
    return typer.Option(metavar="FILE", help=description, rich_help_panel="What to write")


def _narrow(description: str) -> Any:
    return typer.Option(help=description, rich_help_panel="Which part")


def export(
    run: Annotated[str, typer.Argument(help="A run's id, or a run file.")],
    attention: Annotated[Path | None, _file("e, α and φ of every edge (.csv).")] = None,
    predictions: Annotated[Path | None, _file("Every node's class probabilities (.csv).")] = None,
    summary: Annotated[Path | None, _file("Results by model (.csv, .tex).")] = None,
    seeds: Annotated[Path | None, _file("Results by model and seed (.csv, .tex).")] = None,
    curves: Annotated[Path | None, _file("Learning curves (.svg, .png).")] = None,
    boxes: Annotated[Path | None, _file("The box plots of e (.svg, .png).")] = None,
    roc: Annotated[Path | None, _file("ROC curves of φ (.svg, .png).")] = None,
    entropy: Annotated[Path | None, _file("Entropy against uniform (.svg, .png).")] = None,
    same_class: Annotated[Path | None, _file("Same-class attention (.svg, .png).")] = None,
    classes: Annotated[Path | None, _file("Class-to-class attention (.svg, .png).")] = None,
    gain: Annotated[Path | None, _file("Gain by degree and homophily (.svg, .png).")] = None,
    neighbourhood: Annotated[Path | None, _file("Around --node (.svg, .png, .graphml).")] = None,
    weights: Annotated[Path | None, _file("A state dict for PyG's layers (.safetensors).")] = None,
    command: Annotated[Path | None, _file("The command that repeats the run.")] = None,
    python: Annotated[Path | None, _file("The Python that repeats the run.")] = None,
    bundle: Annotated[Path | None, _file("The run with its graph, for another machine.")] = None,
    report: Annotated[Path | None, _file("An interactive offline report (.html).")] = None,
    model: Annotated[str | None, _narrow("For attention, predictions and weights.")] = None,
    left: Annotated[str | None, _narrow("The baseline in pictures.")] = None,
    right: Annotated[str | None, _narrow("The other model in pictures.")] = None,
    seed: Annotated[int | None, _narrow("Tables have all seeds unless one is given.")] = None,
    layer: Annotated[int, _narrow("1 or 2, for pictures.")] = 1,
    head: Annotated[int | None, _narrow("From 1, for pictures; else the mean.")] = None,
    node: Annotated[str | None, _narrow("A node's id or name.")] = None,
    hops: Annotated[int, _narrow("1 or 2.")] = 1,
    colour: Annotated[str, _narrow("alpha, phi, both or difference.")] = "alpha",
    as_json: console.AsJson = False,
) -> None:
    """Write a run's tables, pictures, weights or report."""
    paths = {name.replace("_", "-"): x for name, x in locals().items() if isinstance(x, Path)}
    from supergat.api import open_run
    from supergat.export.files import Selection, write_export

    if not paths:
        raise SpecError("Say what to export, as in --attention attention.csv or --report run.html.")
    opened, chosen = (
        open_run(run),
        Selection(model, left, right, seed, layer, head, node, hops, colour),
    )
    for what, path in paths.items():
        write_export(opened, what, path, chosen)
        if not as_json:
            print(f"Wrote {path}")
    if as_json:
        console.print_json({what: str(path) for what, path in paths.items()})

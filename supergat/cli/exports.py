"""supergat export"""

from pathlib import Path
from typing import Annotated, Any

import typer

from supergat.cli import console
from supergat.core.errors import SpecError


def _selection_option(kind: type, description: str) -> Any:
    """Declare a flag that says which part of a run to export."""
    return Annotated[kind | None, typer.Option(help=description, rich_help_panel="Which part")]


def _file_option(description: str) -> Any:
    """Declare a flag that names the file for one export."""
    option = typer.Option(metavar="FILE", help=description, rich_help_panel="What to write")
    return Annotated[Path | None, option]


_RunNames = Annotated[
    list[str],
    typer.Argument(help="A run's id, or a run file. --boxes also takes several, side by side."),
]
Magnify = Annotated[
    bool | None, typer.Option("--magnify", help="Fit scales to the values, and say by how much.")
]
Title = Annotated[
    bool | None, typer.Option(" /--no-title", help="Leave off title and caption, for a paper.")
]
Width = Annotated[
    float | None, typer.Option(help="Of a picture, in inches. By default a PDF is one column, 3.3.")
]
_SELECTION = {
    "model": _selection_option(str, "For attention, predictions, pooling and weights."),
    "left": _selection_option(str, "The baseline in pictures."),
    "right": _selection_option(str, "The other model in pictures."),
    "seed": _selection_option(int, "Tables have all seeds unless one is given."),
    "layer": _selection_option(int, "From 1, for pictures; else the first."),
    "head": _selection_option(int, "From 1, for pictures; else the mean."),
    "node": _selection_option(str, "A node's id or name."),
    "graph": _selection_option(str, "A molecule's or graph's name, in a collection."),
    "smiles": _selection_option(str, "A new molecule to draw, in the place of --graph."),
    "shade": _selection_option(str, "What shades a graph's nodes: weight or contribution."),
    "pool": _selection_option(int, "From 1, in a model that pools more than once."),
    "hops": _selection_option(int, "1 (the default) or 2."),
    "colour": _selection_option(str, "alpha (the default), phi, both or difference."),
    "magnify": Magnify,
    "title": Title,
    "width": Width,
}


def export(context: typer.Context) -> None:
    """Write a run's tables, pictures, weights, explorer or report."""
    # The flags come from the list of exports, which is too slow to import for every command.
    from supergat import export_run, open_run
    from supergat.present.export.files import EXPORTS

    files = {name.replace("-", "_"): _file_option(purpose) for name, purpose in EXPORTS.items()}
    command = typer.Typer(add_completion=False)

    @command.command(help=export.__doc__)
    @console.with_options(files | _SELECTION)
    def write(run: _RunNames, as_json: console.AsJson = False, **flags: Any) -> None:
        """Write each file that a flag names."""
        selection = {name: flags[name] for name in _SELECTION if flags[name] is not None}
        paths = {name.replace("_", "-"): str(flags[name]) for name in files if flags[name]}
        if not paths:
            raise SpecError("Say what to export, as in --attention a.csv or --report run.html.")
        opened = [open_run(name) for name in run]
        for what, path in paths.items():
            export_run(opened, what, path, **selection)
            if not as_json:
                print(f"Wrote {path}")
        if as_json:
            console.print_json(paths)

    status = command(context.args, context.command_path, standalone_mode=False)
    raise typer.Exit(status or 0)

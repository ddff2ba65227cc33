"""supergat predict"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from supergat.cli import console
from supergat.cli.datasets import harmless, reporting
from supergat.core.errors import SpecError


def _require_new_csv(out: Path, inputs: list[Path]) -> None:
    """Raise unless the result can be written there without the loss of an input."""
    if out.suffix.lower() != ".csv":
        raise SpecError(f"The predictions are saved as .csv, and {out.name} has another ending.")
    if out.exists() and any(file.exists() and out.samefile(file) for file in inputs):
        raise SpecError(f"{out} is also an input, which would be lost. Choose another --out.")


def predict(
    run: Annotated[str, typer.Argument(help="A run's id, or a run file.")],
    file: Annotated[
        Path, typer.Argument(help="Molecules, graphs or edges, in any format that import reads.")
    ],
    out: Annotated[
        Path | None, typer.Option(metavar="FILE.csv", help="Without it, the table is printed.")
    ] = None,
    nodes: Annotated[list[Path] | None, typer.Option(help="A node table. May be repeated.")] = None,
    model: Annotated[str | None, typer.Option(help="By default, all built-in models.")] = None,
    as_json: console.AsJson = False,
) -> None:
    """Apply a run's built-in models to new molecules, graphs or nodes."""
    from supergat import open_run
    from supergat.analysis.prediction import predictions
    from supergat.core.files import write_bytes
    from supergat.present.export.tables import table_bytes

    if out:
        _require_new_csv(out, [file, *(nodes or ())])
    with reporting() as report:
        table, notes = predictions(open_run(run), file, nodes or None, model, report)
    for note in notes:
        print(f"Note: {harmless(note)}", file=sys.stderr)
    if out:
        write_bytes(out, table_bytes(table, "csv"))
    if as_json:
        result = {"out": str(out)} if out else {"predictions": console.records(table)}
        console.print_json({**result, "rows": len(table), "notes": notes})
    elif out:
        print(f"Wrote {out}")
    else:
        print(*map(harmless, table_bytes(table, "csv").decode().splitlines()), sep="\n")

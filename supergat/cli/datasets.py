"""supergat datasets and supergat import"""

from pathlib import Path
from typing import Annotated, Any

import typer

from supergat.cli import console
from supergat.errors import DataError, SuperGATError

Column = Annotated[str | None, typer.Option(metavar="COLUMN", help="Guessed if not given.")]
Header = Annotated[bool | None, typer.Option(help="Whether the first row names the columns.")]


def show(
    delete: Annotated[str | None, typer.Option(help="Remove an imported dataset.")] = None,
    as_json: console.AsJson = False,
) -> None:
    """List the datasets. Nothing is downloaded."""
    import pandas as pd

    from supergat.analysis.structure import facts
    from supergat.data import catalogue, planetoid

    if delete:
        if delete.lower() not in catalogue.imported_names():
            raise DataError(f"There is no imported dataset {delete!r}.")
        catalogue.delete_dataset(delete.lower())
    rows = []
    for name, title in catalogue.dataset_titles().items():
        row: dict[str, Any] = {"name": name, "title": title}
        try:
            if name == "cora" and not planetoid.is_here(planetoid.CORA):
                raise DataError("Downloaded on first use")
            graph = catalogue.load_dataset(name)
            row |= {key: facts(graph)[key] for key in ("nodes", "edges", "features", "classes")}
            rows.append(row | {"note": graph.split_note})
        except SuperGATError as error:
            rows.append(row | {"note": str(error)})
    if as_json:
        console.print_json(rows)
    else:
        columns = ["name", "title", "nodes", "edges", "features", "classes", "note"]
        console.print_table(pd.DataFrame(rows, columns=columns, dtype=object).fillna(""))


def add(
    name: Annotated[str, typer.Argument(help="What to call the dataset.")],
    file: Annotated[Path, typer.Argument(help="An edge list, or GraphML, GML, GEXF or .npz.")],
    nodes: Annotated[Path | None, typer.Option(help="The node table.")] = None,
    id: Column = None,
    label: Annotated[str | None, typer.Option(metavar="COLUMN", help="The class.")] = None,
    display_name: Column = None,
    source: Column = None,
    target: Column = None,
    split: Column = None,
    features: Annotated[
        str | None, typer.Option(help="As in age,town:category,abstract:text. Empty for none.")
    ] = None,
    encoding: Annotated[str | None, typer.Option(help="As in cp1250 or mac_roman.")] = None,
    edge_header: Header = None,
    node_header: Header = None,
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite that dataset.")] = False,
    as_json: console.AsJson = False,
) -> None:
    """Import a graph as a dataset."""
    from supergat.analysis.structure import facts
    from supergat.api import import_graph

    kinds = None
    if features is not None:
        parts = (part.partition(":") for part in console.listed(features) or ())
        kinds = {column: kind or None for column, _, kind in parts}
    graph = import_graph(
        name,
        file,
        nodes,
        id=id,
        label=label,
        display_name=display_name,
        source_column=source,
        target_column=target,
        split=split,
        features=kinds,
        encoding=encoding,
        edge_header=edge_header,
        node_header=node_header,
        replace=replace,
    )
    counts = {key: facts(graph)[key] for key in ("nodes", "edges", "classes", "features")}
    if as_json:
        console.print_json({"name": graph.name, **counts, "notes": graph.notes})
    else:
        print(f"Imported {graph.name}:", ", ".join(f"{n:,} {what}" for what, n in counts.items()))
        print(*(f"- {note}" for note in (*graph.notes, f"{graph.split_note}.")), sep="\n")

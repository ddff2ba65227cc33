"""supergat datasets and supergat import"""

import math
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from supergat.cli import console
from supergat.core.errors import DataError, SuperGATError

if TYPE_CHECKING:
    from supergat.core.graph import Graph

Column = Annotated[str | None, typer.Option(metavar="COLUMN", help="Guessed if not given.")]
Sheet = Annotated[str | None, typer.Option(metavar="SHEET", help="Of a workbook with several.")]
Header = Annotated[bool | None, typer.Option(help="Whether the first row names the columns.")]
COUNTS = ("graphs", "nodes", "edges", "features", "classes")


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
            row |= {key: x for key, x in facts(graph).items() if key in COUNTS}
            rows.append(row | {"note": graph.split_note})
        except SuperGATError as error:
            rows.append(row | {"note": str(error)})
    if as_json:
        console.print_json(rows)
    else:
        columns = ["name", "title", *COUNTS, "note"]
        console.print_table(pd.DataFrame(rows, columns=columns, dtype=object).fillna(""))


def _flag(setting: str) -> str:
    if setting.startswith("id "):
        return "--id, given once for each node table"
    return "--" + setting.removesuffix("_column").replace("_", "-")


def _print_preview(graph: "Graph") -> None:
    from supergat.analysis import preview

    lines = [f"- {note}" for note in (*graph.notes, f"{graph.split_note}.")]
    lines.append(preview.check_sentence(graph))
    if graph.collection:
        lines += preview.sample_graphs(graph).to_string(index=False, max_colwidth=40).split("\n")
    for node in () if graph.collection else preview.sample_nodes(graph).to_dict("records"):
        name = node["name"] if node["name"] == node["id"] else f"{node['name']} [{node['id']}]"
        lines.append(f"  {name} ({node['class']}): {node['neighbours'] or 'no neighbours'}")
    # A file's text must not steer the terminal.
    print(*(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", line) for line in lines), sep="\n")


def add(
    name: Annotated[str, typer.Argument(help="What to call the dataset.")],
    file: Annotated[
        Path,
        typer.Argument(
            help="Edges as text, .xlsx or Parquet; or GraphML, GML, GEXF, node-link JSON, Pajek, "
            "Matrix Market or .npz; or a table with a column smiles, an SDF file, or a TU folder "
            "or zip. It may be gzipped."
        ),
    ],
    nodes: Annotated[list[Path] | None, typer.Option(help="A node table. May be repeated.")] = None,
    id: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="For all node tables, or once for each."),
    ] = None,
    join_on: Annotated[
        str | None,
        typer.Option(metavar="ATTRIBUTE", help="What a node table's ids are in the graph file."),
    ] = None,
    label: Annotated[
        str | None,
        typer.Option(
            metavar="COLUMN", help="The class, or 'communities' to compute it from edges."
        ),
    ] = None,
    unlabelled: Annotated[
        list[str] | None,
        typer.Option(metavar="VALUE", help="A value that means no class. May be repeated."),
    ] = None,
    marks: Annotated[
        str | None, typer.Option(metavar="SMARTS", help="The atoms that matter in a molecule.")
    ] = None,
    display_name: Column = None,
    source: Column = None,
    target: Column = None,
    split: Column = None,
    features: Annotated[
        str | None,
        typer.Option(help="As in age,town:category,abstract:text,tags:list. Empty for none."),
    ] = None,
    encoding: Annotated[str | None, typer.Option(help="If not UTF-8, as in cp1252.")] = None,
    edge_header: Header = None,
    node_header: Header = None,
    edge_sheet: Sheet = None,
    node_sheet: Sheet = None,
    layout: Annotated[
        str | None,
        typer.Option(help="edge-list, weighted-edge-list, adjacency-list or adjacency-matrix."),
    ] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite that dataset.")] = False,
    as_json: console.AsJson = False,
) -> None:
    """Import a graph, or a collection of molecules or graphs, as a dataset."""
    from rich.console import Console
    from rich.text import Text

    from supergat.analysis import preview
    from supergat.analysis.structure import count_words, facts
    from supergat.data import catalogue
    from supergat.data.importing.choices import Columns, Log, OpenQuestion, ReadOptions
    from supergat.data.importing.pipeline import read_any

    kinds: Any = None
    if features is not None:
        parts = (part.partition(":") for part in console.listed(features) or ())
        kinds = {column: kind or None for column, _, kind in parts}
    ids = tuple(id) if id else None
    no_class = tuple(unlabelled or ())
    columns = Columns(
        source, target, ids, display_name, label, split, kinds, join_on, no_class, marks
    )
    reading = ReadOptions(encoding, edge_header, node_header, edge_sheet, node_sheet, layout)
    name = catalogue.free_name(name, replace)
    try:
        with Console(stderr=True).status("Reading") as status:
            log = Log(lambda phase, done: status.update(Text(f"{phase} · {done:.0%}")))
            graph = read_any(name, file, nodes, columns, reading, log)
    except OpenQuestion as question:
        raise DataError(question.worded(_flag)) from question
    catalogue.save_dataset(graph, replace)
    found, words = facts(graph), count_words(graph)
    if not as_json:
        print(f"Imported {graph.title}:", ", ".join(f"{found[x]:,} {words[x]}" for x in words))
        _print_preview(graph)
        return
    result: dict[str, Any] = {"name": graph.name, "title": graph.title, "notes": graph.notes}
    if not graph.collection:
        shares = {"homophily": found["homophily"], "chance": preview.chance_homophily(graph)}
        result |= {key: None if math.isnan(share) else share for key, share in shares.items()}
    sample = preview.sample_graphs(graph) if graph.collection else preview.sample_nodes(graph)
    console.print_json(result | {x: found[x] for x in words} | {"preview": console.records(sample)})

"""supergat datasets and supergat import"""

import math
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from supergat.cli import console
from supergat.core.errors import DataError, SuperGATError

if TYPE_CHECKING:
    from supergat.core.graph import Graph

Column = Annotated[str | None, typer.Option(metavar="COLUMN", help="Found if not given.")]
SheetName = Annotated[str | None, typer.Option(metavar="SHEET", help="Of a workbook with several.")]
Header = Annotated[bool | None, typer.Option(help="Whether the first row names the columns.")]
COUNTS = ("graphs", "nodes", "edges", "features", "classes")


def _dataset_row(name: str, title: str) -> dict[str, Any]:
    """Return a dataset's sizes and split, or else why it does not open."""
    from supergat.analysis.structure import facts
    from supergat.data import catalogue, planetoid

    row: dict[str, Any] = {"name": name, "title": title}
    if name == "cora" and not planetoid.is_here(planetoid.CORA):
        return row | {"note": "Downloaded on first use"}
    try:
        graph = catalogue.load_dataset(name)
    except SuperGATError as error:
        return row | {"note": str(error)}
    row.update((what, count) for what, count in facts(graph).items() if what in COUNTS)
    return row | {"note": graph.split_note}


def list_or_delete(
    delete: Annotated[str | None, typer.Option(help="Remove an imported dataset.")] = None,
    as_json: console.AsJson = False,
) -> None:
    """List the datasets, after removing any that --delete names. Nothing is downloaded."""
    import pandas as pd

    from supergat.data import catalogue

    if delete:
        if delete.lower() not in catalogue.imported_names():
            raise DataError(f"There is no imported dataset {delete!r}.")
        catalogue.delete_dataset(delete.lower())
    rows = [_dataset_row(name, title) for name, title in catalogue.dataset_titles().items()]
    if as_json:
        console.print_json(rows)
    else:
        columns = ["name", "title", *COUNTS, "note"]
        console.print_table(pd.DataFrame(rows, columns=columns, dtype=object).fillna(""))


def _flag(setting: str) -> str:
    """Return the flag that answers a question about this setting."""
    if setting.startswith("id "):
        return "--id, given once for each node table"
    return "--" + setting.removesuffix("_column").replace("_", "-")


def harmless(line: str) -> str:
    """Remove control characters, since a file's text must not steer the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", line)


@contextmanager
def reporting() -> Iterator[Callable[[str, float], None]]:
    """Yield a function that shows a phase and the share of it that is done, on stderr."""
    from rich.console import Console
    from rich.text import Text

    with Console(stderr=True).status("Reading") as status:
        yield lambda phase, done: status.update(Text(f"{phase} · {done:.0%}"))


def _feature_kinds(features: str | None) -> Any:
    """Read "age,town:category" as a mapping from each column to its kind, or None."""
    if features is None:
        return None
    parts = (part.partition(":") for part in console.listed(features) or ())
    return {column: kind or None for column, _, kind in parts}


def _sample_lines(graph: "Graph") -> list[str]:
    """Return a line for each of a few graphs, or of a few nodes with their neighbours."""
    from supergat.analysis import preview

    if graph.collection:
        return preview.sample_graphs(graph).to_string(index=False, max_colwidth=40).split("\n")
    lines = []
    for node in preview.sample_nodes(graph).to_dict("records"):
        name = f"{node['name']} [{node['id']}]"
        if node["name"] == node["id"]:
            name = node["name"]
        label = node[graph.task.label_word]
        lines.append(f"  {name} ({label}): {node['neighbours'] or 'no neighbours'}")
    return lines


def _print_import(graph: "Graph") -> None:
    """Print an imported dataset's sizes, its notes and a sample."""
    from supergat.analysis import preview
    from supergat.analysis.structure import count_words, facts

    counts = facts(graph)
    sizes = ", ".join(f"{counts[what]:,} {word}" for what, word in count_words(graph).items())
    lines = [f"Imported {graph.title}: {sizes}"]
    lines += [f"- {note}" for note in (*graph.notes, f"{graph.split_note}.")]
    lines += [preview.check_sentence(graph), *_sample_lines(graph)]
    print(*map(harmless, lines), sep="\n")


def _as_json(graph: "Graph") -> dict[str, Any]:
    """Return what `_print_import` says, as plain data."""
    from supergat.analysis import preview
    from supergat.analysis.structure import count_words, facts

    counts = facts(graph)
    result: dict[str, Any] = {"name": graph.name, "title": graph.title, "notes": graph.notes}
    if graph.collection:
        sample = preview.sample_graphs(graph)
    else:
        sample = preview.sample_nodes(graph)
        shares = {"homophily": counts["homophily"], "chance": preview.chance_homophily(graph)}
        for what, share in shares.items():
            result[what] = None if math.isnan(share) else share
    result.update((what, counts[what]) for what in (*count_words(graph), "classes"))
    if graph.measurements is not None:
        result["measurement"] = graph.measurement_name
        result["unlabelled"] = counts["unlabelled"]
    result["preview"] = console.records(sample)
    return result


def add(
    name: Annotated[str, typer.Argument(help="What to call the dataset.")],
    file: Annotated[
        Path,
        typer.Argument(
            help="Edges as text, .xlsx or Parquet; or GraphML, GML, GEXF, node-link JSON, Pajek, "
            "Matrix Market or .npz; or a table with a column of SMILES, an SDF file, or a TU "
            "folder or zip. It may be gzipped."
        ),
    ],
    nodes: Annotated[list[Path] | None, typer.Option(help="A node table. May be repeated.")] = None,
    id: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COLUMN", help="For all node tables, or once for each; or the column of SMILES."
        ),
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
    measurement: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="A number to predict, in place of a class."),
    ] = None,
    unlabelled: Annotated[
        list[str] | None,
        typer.Option(
            metavar="VALUE", help='A value that means no label, or "" for none. May be repeated.'
        ),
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
    encoding: Annotated[
        str | None, typer.Option(help="Of the files that are not UTF-8, as in cp1252.")
    ] = None,
    edge_header: Header = None,
    node_header: Header = None,
    edge_sheet: SheetName = None,
    node_sheet: SheetName = None,
    layout: Annotated[
        str | None,
        typer.Option(help="edge-list, weighted-edge-list, adjacency-list or adjacency-matrix."),
    ] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite that dataset.")] = False,
    as_json: console.AsJson = False,
) -> None:
    """Import a graph, or a collection of molecules or graphs, as a dataset."""
    from supergat.data import catalogue
    from supergat.data.importing.choices import Columns, Log, OpenQuestion, ReadOptions
    from supergat.data.importing.pipeline import read_any

    columns = Columns(
        source=source,
        target=target,
        id=tuple(id) if id else None,
        name=display_name,
        label=label,
        measurement=measurement,
        split=split,
        features=_feature_kinds(features),
        join_on=join_on,
        unlabelled=tuple(unlabelled or ()),
        marks=marks,
    )
    reading = ReadOptions(encoding, edge_header, node_header, edge_sheet, node_sheet, layout)
    name = catalogue.free_name(name, replace)
    try:
        with reporting() as report:
            graph = read_any(name, file, nodes, columns, reading, Log(report))
    except OpenQuestion as question:
        raise DataError(harmless(question.worded(_flag))) from question
    catalogue.save_dataset(graph, replace)
    if as_json:
        console.print_json(_as_json(graph))
    else:
        _print_import(graph)

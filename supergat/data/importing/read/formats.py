"""What kind of file this is, by its first bytes and then by its name."""

import io
import re
import zipfile

from supergat.core.errors import DataError
from supergat.core.files import require_modest_archive
from supergat.data.importing.read.upload import UTF16_MARKS, Upload, parsing

TEXT, WORKBOOK, PARQUET, NPZ = "text", "a workbook", "Parquet", "an .npz graph"
GRAPHML, GEXF, GML, JSON = "GraphML", "GEXF", "GML", "JSON"
PAJEK, PARTITION, MATRIX_MARKET = "Pajek", "a Pajek partition", "Matrix Market"

_BY_SUFFIX = {
    ".xlsx": WORKBOOK,
    ".xlsm": WORKBOOK,
    ".npz": NPZ,
    ".graphml": GRAPHML,
    ".gexf": GEXF,
    ".gml": GML,
    ".clu": PARTITION,
    ".vec": PARTITION,
}
_BY_START = {
    rb"PAR1\x15": PARQUET,
    rb"\s*<(?s:.*?)(?<![\w.-])graphml[\s>]": GRAPHML,
    rb"\s*<(?s:.*?)(?<![\w.-])gexf[\s>]": GEXF,
    rb"(?i)%+MatrixMarket": MATRIX_MARKET,
    rb"(?i)(?:\s|%.*\n|\*(?:network|partition|vector|permutation).*\n)*\*vertices": PAJEK,
    rb"(?:\s|#.*\n|(?:Creator|Version)\b.*\n)*graph\s*\[": GML,
    rb'\s*(?:\{\s*"[^"]*"\s*:|\[\s*(?:\{|\[\s*["\d]))': JSON,
}
_EXPORT = "Export it as GraphML, or as an edge list and a node table in CSV."
_PICKLE = (
    "a pickle, which can run code when opened, so it is never read. If you trust it, load it in "
    "Python and pass the result to supergat.import_graph."
)
_ARCHIVE = "an archive. Unpack it and import the files inside."
_SHEET = "a spreadsheet or document of another kind. Save its tables as .xlsx or CSV."
# What it is and what to do: how such a file starts, and its suffixes.
_FOREIGN = {
    _PICKLE: (rb"\x80[\x02-\x05]", ".pkl .pickle .gpickle .pt .pth .joblib"),
    _ARCHIVE: (rb"7z\xbc\xaf|Rar!|\x28\xb5\x2f\xfd|\x1f\x8b|(?s:.{257})ustar[\0 ]", ".tar .tgz"),
    _SHEET: (rb"\xd0\xcf\x11\xe0|\{\\rtf", ".ods .numbers .xlsb .docx"),
    "a MATLAB file. Write its adjacency as Matrix Market (in Python, scipy.io.loadmat and then "
    "scipy.io.mmwrite) and its classes as CSV, and import those.": (rb"MATLAB [\d.]+ MAT-file", ""),
    "an HDF5 file. Write its edges and its nodes as CSV or Parquet tables.": (rb"\x89HDF", ""),
    "a Feather or Arrow table. Write it as Parquet or CSV.": (rb"(ARROW1|FEA1)\0", ""),
    "an SQLite database. Export its edges and its nodes as CSV.": (rb"SQLite format 3", ""),
    "one NumPy array. Save the graph with numpy.savez, as edges, node_labels and node_features.": (
        rb"\x93NUMPY",
        "",
    ),
    "saved by R. Write it with igraph's write_graph as GraphML, or with write.csv.": (
        rb"RD[XA]\d\n|X\n\0\0",
        ".rds .rda .rdata",
    ),
    "a picture or a PDF, which holds no graph data. Import the data that it was drawn from.": (
        rb"%PDF-|\x89PNG|\xff\xd8\xff|GIF8[79]a",
        ".svg",
    ),
    "a web page. If it came from a download, fetch the raw file instead.": (
        rb"(?i)\s*<(!doctype html|html)",
        "",
    ),
    "a Git LFS pointer, not the data. Fetch the file with git lfs pull.": (
        rb"version https://git-lfs",
        "",
    ),
    f"a Gephi or Cytoscape project. {_EXPORT}": (rb"(?!)", ".gephi .cys .cx .cx2"),
    f"a Graphviz DOT file. {_EXPORT}": (
        rb"(?i)(?:\s|//.*\n)*(strict\s+)?(di)?graph\b[^,;\n]*\s*\{",
        ".dot .gv",
    ),
    f"a GDF file, which Gephi opens. {_EXPORT}": (rb"(?i)nodedef>", ""),
    f"a UCINET or NetDraw file. {_EXPORT}": (rb"(?i)dl[\s,]+n[rcm]?\s*=|\*node data", ".dl .vna"),
    f"RDF. {_EXPORT}": (rb"@prefix |@base ", ".rdf .owl .ttl .nt .n3"),
    f"a graph in a format that is not read. {_EXPORT}": (
        rb"LEDA\.GRAPH|\(tlp |>>(graph|sparse)6<<|\xe2\x9b\xbe gt|(?:c.*\n)*p (edge|col|sp) \d",
        ".g6 .s6 .lgl .metis .cypher .yaml .yml",
    ),
}
_OTHER_XML = re.compile(rb"\s*<(\?xml|\w+[^>]*xmlns)")


def _zipped_format(upload: Upload) -> str:
    with parsing(upload.name, _BY_SUFFIX.get(upload.suffix, "an archive")):
        archive = zipfile.ZipFile(io.BytesIO(upload.content))
    require_modest_archive(archive, upload.name)
    names = archive.namelist()
    if any(name.startswith("xl/") for name in names):
        return WORKBOOK
    if {"format.npy", "shape.npy"} <= set(names):
        raise DataError(
            f"{upload.name} appears to be one SciPy sparse matrix. Write it as Matrix Market with "
            "scipy.io.mmwrite, and import that with a node table."
        )
    if upload.suffix != ".zip" and any(name.endswith(".npy") for name in names):
        return NPZ
    raise DataError(f"{upload.name} is {_ARCHIVE}")


def format_of(upload: Upload) -> str:
    """Anything that cannot be read is refused with what it appears to be."""
    start = upload.content[:4096].removeprefix(b"\xef\xbb\xbf")
    if start.startswith(UTF16_MARKS):
        start = start[2:].replace(b"\0", b"")  # enough to know UTF-16 by its ASCII keywords
    if not start.strip() and not upload.content.strip():
        raise DataError(f"{upload.name} is empty.")
    for what, (pattern, suffixes) in _FOREIGN.items():
        if upload.suffix in suffixes.split() or re.match(pattern, start):
            raise DataError(f"{upload.name} appears to be {what}")
    if start.startswith(b"PK\x03\x04"):
        return _zipped_format(upload)
    found = next((name for pattern, name in _BY_START.items() if re.match(pattern, start)), None)
    named = _BY_SUFFIX.get(upload.suffix)
    if not found and named not in (GRAPHML, GEXF) and _OTHER_XML.match(start):
        raise DataError(f"{upload.name} is XML, but neither GraphML nor GEXF. {_EXPORT}")
    if named == PARTITION:
        return PARTITION if found == PAJEK else TEXT
    return found or named or (JSON if upload.suffix == ".json" else TEXT)

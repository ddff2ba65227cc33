"""What kind of file this is, by its first bytes and then by its name."""

import io
import re
import zipfile

from supergat.core.errors import DataError
from supergat.core.files import require_modest_archive
from supergat.data.importing.read.upload import UTF16_BOMS, Upload, parsing

# The formats, as a message calls them.
TEXT = "text"
WORKBOOK = "a workbook"
PARQUET = "Parquet"
NPZ = "an .npz graph"
GRAPHML = "GraphML"
GEXF = "GEXF"
GML = "GML"
JSON = "JSON"
PAJEK = "Pajek"
PARTITION = "a Pajek partition"
MATRIX_MARKET = "Matrix Market"
SDF = "an SDF file"
TU = "the TU format"
INDICATOR = "graph_indicator.txt"  # how the name of one of its files ends

_BY_SUFFIX = {
    ".xlsx": WORKBOOK,
    ".xlsm": WORKBOOK,
    ".npz": NPZ,
    ".graphml": GRAPHML,
    ".gexf": GEXF,
    ".gml": GML,
    ".sdf": SDF,
    ".json": JSON,
}
_BY_START = {
    rb"PAR1\x15": PARQUET,
    rb"(?:.*\n){3}[ \d]{6}.*V[23]000\s": SDF,
    rb"\s*<(?s:.*?)(?<![\w.-])graphml[\s>]": GRAPHML,
    rb"\s*<(?s:.*?)(?<![\w.-])gexf[\s>]": GEXF,
    rb"(?i)%+MatrixMarket": MATRIX_MARKET,
    rb"(?i)(?:\s|%.*\n|\*(?:network|partition|vector|permutation).*\n)*\*vertices": PAJEK,
    rb"(?:\s|#.*\n|(?:Creator|Version)\b.*\n)*graph\s*\[": GML,
    rb'\s*(?:\{\s*"[^"]*"\s*:|\[\s*(?:\{|\[\s*["\d]))': JSON,
}
_EXPORT = "Export it as GraphML, or as an edge list and a node table in CSV."
_TABLES = "Save its edges and its nodes as CSV, .xlsx or Parquet tables."
_UNPACK = "Unpack it and import the files inside."
_MMWRITE = "Write its adjacency with scipy.io.mmwrite, and import that with a node table."
PICKLES = (
    "Opening one can run code, so it is never read. If you trust it, load it in Python and pass "
    "the result to supergat.import_graph."
)
# For each piece of advice: what a file is, how it starts, and its suffixes.
_FOREIGN = {
    PICKLES: [("a pickle", rb"\x80[\x02-\x05]", ".pkl .pickle .gpickle .pt .pth .joblib")],
    _UNPACK: [("an archive", rb"7z\xbc|Rar!|\(\xb5/|\x1f\x8b|(?s:.{257})ustar[\0 ]", ".tar .tgz")],
    _MMWRITE: [("a MATLAB file", rb"MATLAB [\d.]+ MAT-file", "")],
    _TABLES: [
        ("another kind of spreadsheet", rb"\xd0\xcf\x11\xe0", ".ods .numbers .xlsb"),
        ("a document", rb"\{\\rtf|%PDF-", ".docx"),
        ("an HDF5 file", rb"\x89HDF", ""),
        ("a Feather or Arrow table", rb"(ARROW1|FEA1)\0", ""),
        ("an SQLite database", rb"SQLite format 3", ""),
        ("one NumPy array", rb"\x93NUMPY", ""),
    ],
    _EXPORT: [
        ("saved by R", rb"RD[XA]\d\n|X\n\0\0", ".rds .rda .rdata"),
        ("a Gephi or Cytoscape project", b"", ".gephi .cys .cx .cx2"),
        ("Graphviz DOT", rb"(?i)(\s|//.*\n)*(strict\s+)?(di)?graph\b[^,;\n]*\s*\{", ".dot .gv"),
        ("a GDF file, which Gephi opens", rb"(?i)nodedef>", ""),
        ("a UCINET or NetDraw file", rb"(?i)dl[\s,]+n[rcm]?\s*=|\*node data", ".dl .vna"),
        ("RDF", rb"@prefix |@base ", ".rdf .owl .ttl .nt .n3"),
        ("a DIMACS file", rb"(c.*\n)*p (edge|col|sp) \d", ""),
        ("in another graph format", rb"LEDA\.GRAPH|\(tlp |\xe2\x9b\xbe gt", ".lgl .metis .cypher"),
        ("in another graph format", rb">>(graph|sparse)6<<", ".g6 .s6 .yaml .yml"),
    ],
    "Fetch the file with the data itself.": [
        ("a picture", rb"\x89PNG|\xff\xd8\xff|GIF8[79]a", ".svg"),
        ("a web page", rb"(?i)\s*<(!doctype html|html)", ""),
        ("a Git LFS pointer", rb"version https://git-lfs", ""),
    ],
}
_OTHER_XML = re.compile(rb"\s*<(\?xml|\w+[^>]*xmlns)")


def tu_stems(names: list[str]) -> list[str]:
    """Return how the files of each TU dataset in an archive start, as in "MUTAG/MUTAG_"."""
    visible = [name for name in names if not re.search(r"(^|/)\._", name)]  # a Mac adds twins
    return [name.removesuffix(INDICATOR) for name in visible if name.endswith(INDICATOR)]


def _zipped_format(upload: Upload) -> str:
    """Return the format of a file that is a zip archive, by the names in it."""
    with parsing(upload.name, _BY_SUFFIX.get(upload.suffix, "an archive")):
        archive = zipfile.ZipFile(io.BytesIO(upload.content))
    require_modest_archive(archive, upload.name)
    names = archive.namelist()
    if any(name.startswith("xl/") for name in names):
        return WORKBOOK
    if tu_stems(names):
        return TU
    if {"format.npy", "shape.npy"} <= set(names):
        raise DataError(f"{upload.name} appears to be one SciPy sparse matrix. {_MMWRITE}")
    if upload.suffix != ".zip" and any(name.endswith(".npy") for name in names):
        return NPZ
    raise DataError(f"{upload.name} is an archive. {_UNPACK}")


def _refuse_foreign(upload: Upload, start: bytes) -> None:
    """Raise for a kind of file that is known but is not read, with advice."""
    for advice, kinds in _FOREIGN.items():
        for what, pattern, suffixes in kinds:
            if upload.suffix in suffixes.split() or (pattern and re.match(pattern, start)):
                raise DataError(f"{upload.name} appears to be {what}. {advice}")


def format_of(upload: Upload) -> str:
    """Return a file's format, or raise with what it appears to be if that cannot be read."""
    start = upload.content[:4096].removeprefix(b"\xef\xbb\xbf")
    if start.startswith(UTF16_BOMS):
        start = start[2:].replace(b"\0", b"")  # enough to know UTF-16 by its ASCII keywords
    if not upload.content or upload.content.isspace():
        raise DataError(f"{upload.name} is empty.")
    _refuse_foreign(upload, start)
    if start.startswith(b"PK\x03\x04"):
        return _zipped_format(upload)
    by_start = next((kind for pattern, kind in _BY_START.items() if re.match(pattern, start)), None)
    by_suffix = _BY_SUFFIX.get(upload.suffix)
    if not by_start and by_suffix not in (GRAPHML, GEXF) and _OTHER_XML.match(start):
        raise DataError(f"{upload.name} is XML, but neither GraphML nor GEXF. {_EXPORT}")
    if upload.suffix in (".clu", ".vec"):
        return PARTITION if by_start == PAJEK else TEXT
    return by_start or by_suffix or TEXT

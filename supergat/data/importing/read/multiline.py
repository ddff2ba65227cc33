"""networkx's multi-line adjacency list: a node and a count, then a line for each neighbour."""

import re
from itertools import pairwise

from supergat.core.errors import DataError

_NODE_AND_COUNT = re.compile(r"([^{}\n]+?)([ \t,;|])(\d+) *")
_ATTRIBUTES = re.compile(r"[ \t,;|]\{.*\} *$")


def _starts_like_one(text: str) -> bool:
    """Return whether the first node that has neighbours is followed by a line with one id."""
    lines = [line for line in text[: 2**16].split("\n") if line.strip()]
    for line, following in pairwise(lines):
        head = _NODE_AND_COUNT.fullmatch(line)
        if not head:
            return False
        if int(head[3]):
            return head[2] not in _ATTRIBUTES.sub("", following).strip()
    return False


def multiline_as_edges(file: str, text: str) -> str | None:
    """Rewrite a multi-line adjacency list with an edge on each line, or return None for other text.

    A node's own line becomes blank, so that all lines keep their numbers.
    """
    if not _starts_like_one(text):
        return None
    lines = text.split("\n")
    # Without the dicts that networkx writes, only counts that all fit tell the format.
    certain = any(map(_ATTRIBUTES.search, lines[:1000]))
    first_cells = []
    node = separator = ""
    awaited = 0
    fits = True
    for number, line in enumerate(lines):
        if not line.strip() or line.startswith("#"):
            continue
        if awaited:
            neighbour = _ATTRIBUTES.sub("", line).strip()
            fits = separator not in neighbour
            first_cells.append(neighbour)
            lines[number] = f"{node}{separator}{line}"
            awaited -= 1
        elif head := _NODE_AND_COUNT.fullmatch(line):
            node, separator, count = head.groups()
            first_cells.append(node)
            lines[number] = ""
            awaited = int(count)
        else:
            fits = False
        if not fits:
            break
    if fits and not awaited:
        # In a plain adjacency list no id starts two lines.
        is_plain = not certain and len(set(first_cells)) == len(first_cells)
        return None if is_plain else "\n".join(lines)
    if certain:
        raise DataError(
            f"{file} appears to be a multi-line adjacency list, but the lines below {node!r} are "
            "not as many as its count says. It may be cut off."
        )
    return None

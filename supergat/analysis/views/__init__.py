"""What is being looked at. One View is the URL, a bookmark and an export's selection.

`selection.py` has its fields, `options.py` the values that each can take, `links.py` their text,
and `view.py` puts these together. `typed.py` has the molecule that a view may bring of its own.
"""

from supergat.analysis.views.options import (
    ARRANGEMENTS,
    COLOURINGS,
    EXPLORER_TABS,
    FIXED_OPTIONS,
    MOST_EDITS,
    PAINTS,
    SHADES,
    SHOWN,
    every_option,
)
from supergat.analysis.views.selection import NAMES, passes
from supergat.analysis.views.view import MOST_SEEDS, View

__all__ = [
    "ARRANGEMENTS",
    "COLOURINGS",
    "EXPLORER_TABS",
    "FIXED_OPTIONS",
    "MOST_EDITS",
    "MOST_SEEDS",
    "NAMES",
    "PAINTS",
    "SHADES",
    "SHOWN",
    "View",
    "every_option",
    "passes",
]

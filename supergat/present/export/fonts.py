"""Installed fonts for the letters that matplotlib's own lacks, such as Chinese and Japanese."""

from contextlib import suppress

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

OWN = "DejaVu Sans"


def _lacking(font: FT2Font, letters: set[str]) -> set[str]:
    return {letter for letter in letters if not font.get_char_index(ord(letter))}


def families_for(text: str) -> tuple[list[str], set[str]]:
    """Font families in the order to try them, and the letters that no installed font has."""
    families = [OWN]
    missing = _lacking(FT2Font(font_manager.findfont(OWN)), set(text) - {"\n"})
    # The folders are searched, as matplotlib's list does not know fonts installed after it.
    paths = font_manager.findSystemFonts() if missing else []
    for path in sorted(paths, key=lambda path: ("bold" in path.lower(), path)):
        with suppress(OSError, RuntimeError):  # a broken font, or one of bitmaps
            if missing and (left := _lacking(font := FT2Font(path), missing)) != missing:
                font_manager.fontManager.addfont(path)
                families, missing = [*families, font.family_name], left
    return families, missing

"""Installed fonts for the letters that matplotlib's own lacks, such as Chinese and Japanese."""

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

DEFAULT_FAMILY = "DejaVu Sans"


def _lacking(font: FT2Font, letters: set[str]) -> set[str]:
    return {letter for letter in letters if not font.get_char_index(ord(letter))}


def families_for(text: str) -> tuple[list[str], set[str]]:
    """Return font families in the order to try them, and the letters that none of them has."""
    families = [DEFAULT_FAMILY]
    missing = _lacking(FT2Font(font_manager.findfont(DEFAULT_FAMILY)), set(text) - {"\n"})
    if not missing:
        return families, missing
    # The folders are searched, as matplotlib's list does not know fonts installed after it.
    paths = sorted(font_manager.findSystemFonts(), key=lambda path: ("bold" in path.lower(), path))
    for path in paths:
        try:
            font = FT2Font(path)
            still_missing = _lacking(font, missing)
            if still_missing == missing:
                continue
            font_manager.fontManager.addfont(path)
        except (OSError, RuntimeError):  # a broken font, or one of bitmaps
            continue
        families.append(font.family_name)
        missing = still_missing
        if not missing:
            break
    return families, missing

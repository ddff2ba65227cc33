"""Plain text for each medium: the paper's symbols get real subscripts, and the rest stays text."""

import re
import unicodedata
from collections.abc import Callable
from html import escape
from typing import NamedTuple


class _Spelling(NamedTuple):
    tex: str
    unicode: str  # as near as it comes


_SYMBOLS = {
    "λ_E": _Spelling(r"\lambda_E", "λᴇ"),
    "λ_2": _Spelling(r"\lambda_2", "λ₂"),
    "p_e": _Spelling("p_e", "pₑ"),
    "f_e": _Spelling("f_e", "fₑ"),
    "L_V": _Spelling("L_V", "Lᵥ"),
    "L_E": _Spelling("L_E", "Lᴇ"),
    "λ_P": _Spelling(r"\lambda_P", "λᴘ"),
    "L_P": _Spelling("L_P", "Lᴘ"),
}
# A symbol that stands alone, and is not part of a word or a file's name.
_SYMBOL = re.compile(rf"(?<![\w\\/.-])({'|'.join(_SYMBOLS)})(?!\w|\.\w)")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_PUNCTUATION = re.compile(r"([!-/:-@\[-`{-~])")  # all of ASCII's, which Markdown may read
_LAST_BEFORE_CJK = "\u2e7f"
# The letters that LaTeX has commands for, which are their names in Unicode but for one.
_GREEK = {
    letter: unicodedata.name(letter).split()[-1].replace("LAMDA", "LAMBDA").lower()
    for letter in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"
}
_GREEK |= {letter: name.title() for letter, name in _GREEK.items() if letter.isupper()}
_LATEX = str.maketrans(
    {
        **{sign: f"\\{sign}" for sign in "&%$#_{}"},
        **{sign: f"{{{sign}}}" for sign in "[]*"},  # these would be options of a line break
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "\n": " ",
        "\r": " ",
        **{letter: rf"$\{name}$" for letter, name in _GREEK.items()},
        "·": r"$\cdot$",
        "±": r"$\pm$",
        "−": "$-$",
        "×": r"$\times$",
        "→": r"$\to$",
        "↓": r"$\downarrow$",
        "†": r"$^\dagger$",
    }
)
_FROM_LATEX = {"cdot": "·", "times": "×", "Vert": "‖", "sigma": "σ", "beta": "β", "sqrt": "√"}


class Verbatim(str):
    """A user's name for something. It is never typeset, even if it reads "p_e"."""


def printable(words: str) -> str:
    """Write out control characters, which XML forbids, as Python does."""
    return _NOT_XML.sub(lambda match: ascii(match[0])[1:-1], words)


def _typeset(words: str, text: Callable[[str], str], symbol: Callable[[str], str]) -> str:
    """Pass each symbol through one function, and the text between them through another."""
    if isinstance(words, Verbatim):
        return text(printable(words))
    parts = _SYMBOL.split(words)  # text, symbol, text and so on
    parts[::2] = [text(printable(part)) for part in parts[::2]]
    parts[1::2] = [symbol(part) for part in parts[1::2]]
    return "".join(parts)


def _as_math(symbol: str) -> str:
    return f"${_SYMBOLS[symbol].tex}$"


def _as_html(symbol: str) -> str:
    letter, subscript = symbol.split("_")
    return f"{letter}<sub>{subscript}</sub>"


def html(words: str) -> str:
    """Write words as the content of an HTML element. They are not safe in an attribute."""
    return _typeset(words, lambda text: escape(text, quote=False), _as_html)


def plotly(words: str) -> str:
    return html(words).replace("\n", "<br>")


def markdown(words: str) -> str:
    """Write words for Streamlit's labels, captions and help."""
    return _typeset(words, lambda text: _PUNCTUATION.sub(r"\\\1", text), _as_math)


def unicode(words: str) -> str:
    """Write words for places without markup, such as a data frame's cells and a list's options."""
    return _typeset(words, str, lambda symbol: _SYMBOLS[symbol].unicode)


def latex(words: str) -> str:
    return _typeset(words, lambda text: text.translate(_LATEX), _as_math)


def matplotlib(words: str) -> str:
    """Write words for a picture in a file."""

    def escaped(text: str) -> str:
        return re.sub("[\t\r]", " ", text).replace("$", r"\$")

    # A line with mathematics cannot fall back on another font, which Chinese or Japanese needs.
    needs_fallback = max(words, default="") > _LAST_BEFORE_CJK
    return _typeset(words, escaped, unicode if needs_fallback else _as_math)


def from_latex(formula: str) -> str:
    """Turn a score's formula into text for pages without TeX. Subscripts stay, as in z_i."""
    formula = re.sub(r"\\(?:mathrm|text)|\\,\s*", "", formula)
    formula = re.sub(r"\\([A-Za-z]+)", lambda match: _FROM_LATEX.get(match[1], match[1]), formula)
    return re.sub("[{}]", "", formula)


def shortened(name: str, most: int = 24) -> Verbatim:
    """Cut a user's name for a node or a class to the length of a label."""
    name = printable(name)
    return Verbatim(name if len(name) <= most else f"{name[: most - 1]}…")

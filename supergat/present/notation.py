"""Plain text for each medium: the paper's symbols get real subscripts, and the rest stays text."""

import re
from collections.abc import Callable
from html import escape

# As TeX, and as near as Unicode comes.
_SYMBOLS = {
    "λ_E": (r"\lambda_E", "λᴇ"),
    "λ_2": (r"\lambda_2", "λ₂"),
    "p_e": ("p_e", "pₑ"),
    "f_e": ("f_e", "fₑ"),
    "L_V": ("L_V", "Lᵥ"),
    "L_E": ("L_E", "Lᴇ"),
    "λ_P": (r"\lambda_P", "λᴘ"),
    "L_P": ("L_P", "Lᴘ"),
}
_SYMBOL = re.compile(rf"(?<![\w\\/.-])({'|'.join(_SYMBOLS)})(?!\w|\.\w)")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {sign: f"{{{sign}}}" for sign in "[]*"}  # these would be read as options of a line break
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "\n": " ", "\r": " "}
    | {"λ": r"$\lambda$", "α": r"$\alpha$", "φ": r"$\phi$", "ρ": r"$\rho$", "·": r"$\cdot$"}
    | {"±": r"$\pm$", "−": "$-$", "×": r"$\times$", "→": r"$\to$"}
)
_FROM_LATEX = {"cdot": "·", "times": "×", "Vert": "‖", "sigma": "σ", "beta": "β", "sqrt": "√"}


class Verbatim(str):
    """A user's name for something. It is never typeset, even if it reads "p_e"."""


def printable(words: str) -> str:
    """Control characters, which XML forbids, written out as Python does."""
    return _NOT_XML.sub(lambda found: ascii(found[0])[1:-1], words)


def _typeset(words: str, text: Callable[[str], str], symbol: Callable[[str], str]) -> str:
    parts = [words] if isinstance(words, Verbatim) else _SYMBOL.split(words)
    return "".join(symbol(x) if odd % 2 else text(printable(x)) for odd, x in enumerate(parts))


def _math(symbol: str) -> str:
    return f"${_SYMBOLS[symbol][0]}$"


def html(words: str) -> str:
    """For the content of an element, not for an attribute."""
    return _typeset(
        words, lambda x: escape(x, quote=False), lambda x: f"{x.replace('_', '<sub>')}</sub>"
    )


def plotly(words: str) -> str:
    return html(words).replace("\n", "<br>")


def markdown(words: str) -> str:
    """For Streamlit's labels, captions and help."""
    return _typeset(words, lambda x: re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", x), _math)


def unicode(words: str) -> str:
    """For places without markup, such as a data frame's cells and a list's options."""
    return _typeset(words, str, lambda symbol: _SYMBOLS[symbol][1])


def latex(words: str) -> str:
    return _typeset(words, lambda x: x.translate(_LATEX), _math)


def matplotlib(words: str) -> str:
    # A line with mathematics cannot fall back on another font, which Chinese or Japanese needs.
    needs_fallback = max(words, default="") > "\u2e7f"
    return _typeset(
        words,
        lambda x: re.sub("[\t\r]", " ", x).replace("$", r"\$"),
        unicode if needs_fallback else _math,
    )


def from_latex(formula: str) -> str:
    """A score's formula as text, for pages without TeX. Subscripts stay, as in z_i and e_ij."""
    formula = re.sub(r"\\(?:mathrm|text)|\\,\s*", "", formula)
    formula = re.sub(r"\\([A-Za-z]+)", lambda x: _FROM_LATEX.get(x[1], x[1]), formula)
    return re.sub("[{}]", "", formula)


def shortened(name: str, most: int = 24) -> Verbatim:
    """A user's name for a node or class, as a label."""
    name = printable(name)
    return Verbatim(name if len(name) <= most else f"{name[: most - 1]}…")

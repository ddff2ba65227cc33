"""Every subclass of `Score` registers itself, so a new file in this folder is all that it takes."""

from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

from supergat.core.errors import NewerFormatError
from supergat.models.scores.base import SCORES, Score


def score_named(name: str) -> type[Score]:
    """Return the score that a recording stored under this name."""
    for module in iter_modules([str(Path(__file__).parent)]):
        import_module(f"{__package__}.{module.name}")
    if name not in SCORES:
        raise NewerFormatError(
            f"This version does not know the score {name!r}. Upgrade to open it."
        )
    return SCORES[name]

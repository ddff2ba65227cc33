"""The readouts, by the values of the setting `readout`."""

from supergat.models.readouts.attention import Attentional
from supergat.models.readouts.base import Readout
from supergat.models.readouts.mean import Mean
from supergat.models.readouts.sag import SelfAttention
from supergat.models.readouts.total import Total

READOUTS: dict[str, type[Readout]] = {
    "mean": Mean,
    "attention": Attentional,
    "sag": SelfAttention,
    "sum": Total,
}

"""The samplers, by the values of the setting `negatives`."""

from supergat.models.samplers import degree, two_hop, uniform
from supergat.models.samplers.base import Sampler

SAMPLERS = {
    "uniform": Sampler("Random", uniform.non_edges),
    "degree": Sampler("Degree-matched", degree.non_edges),
    "two-hop": Sampler("Two-hop", two_hop.non_edges),
}

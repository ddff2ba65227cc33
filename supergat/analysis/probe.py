"""φ for a model that never trained one: the same f_e, fitted to its frozen scores."""

import numpy as np
from scipy.special import expit
from threadpoolctl import threadpool_limits

from supergat.analysis.layer import Layer
from supergat.analysis.snapshot import Snapshot
from supergat.core.edges import both_directions
from supergat.models.samplers import uniform
from supergat.models.scores.base import F_E_START

MOST_EDGES = 2500  # ample for four parameters


def fit_f_e(layer: Layer) -> np.ndarray:
    """Find the (w1, b1, w2, b2) that minimise the edge loss, by L-BFGS from f_e's usual start."""
    from scipy.optimize import minimize

    graph = layer.graph
    start = np.array(F_E_START)
    edges = np.random.default_rng(1).permutation(graph.edges)[:MOST_EDGES]
    # Not the sample that it is judged on.
    negatives = uniform.non_edges(graph).sample(2 * len(edges), seed=1).T
    e = np.concatenate([layer.e(*both_directions(edges)), layer.e(*negatives)]).astype(np.float64)
    if not len(negatives[0]) or e.std() < 1e-12:
        return start.astype(np.float32)
    is_edge = np.arange(len(e)) < 2 * len(edges)
    x = np.ascontiguousarray(e.T / e.std())  # e spans hundredths, which would stall the search

    def loss_and_gradient(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        """Return the edge loss of f_e = w2 ELU(u) + b2 with u = w1 x + b1, and its gradient."""
        w1, b1, w2, b2 = parameters
        u = w1 * x + b1
        slope = np.exp(np.minimum(u, 0))  # of the ELU
        hidden = (np.maximum(u, 0) + slope - 1).mean(axis=0)
        logit = w2 * hidden + b2
        error = expit(logit) - is_edge
        by_parameter = (w2 * (slope * x).mean(axis=0), w2 * slope.mean(axis=0), hidden, 1)
        loss = np.logaddexp(0, np.where(is_edge, -logit, logit)).mean()
        return loss, np.array([(error * part).mean() for part in by_parameter])

    with threadpool_limits(1, "blas"):  # on four parameters, threads only wait for one another
        fit = minimize(
            loss_and_gradient, start, jac=True, bounds=[(-30, 30)] * 4, options={"maxiter": 50}
        )
    return (fit.x / [e.std(), 1, 1, 1]).astype(np.float32)


def with_probe(snapshot: Snapshot) -> Snapshot:
    """Return the snapshot with a fitted f_e in each layer where its model needs one."""
    probed = snapshot.model.probed
    if not probed:
        return snapshot
    f_e_by_layer = [
        fit_f_e(layer) if number in probed else layer.score.f_e
        for number, layer in enumerate(snapshot.layers, start=1)
    ]
    return snapshot.with_f_e(f_e_by_layer)

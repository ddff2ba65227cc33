"""The kernels that end a training step: the loss on the classes, and Adam's update."""

import math

from numpy import ndarray

from supergat.training.kernels.cpu.jit import kernel
from supergat.training.kernels.cpu.lanes import (
    LANES,
    WIDE,
    exp,
    fill,
    first_lanes,
    load,
    load_wide,
    sqrt,
    store,
    total,
)
from supergat.training.kernels.interface import ADAM_BETAS, ADAM_EPSILON


@kernel
def cross_entropy(logits: ndarray, labels: ndarray, d_logits: ndarray) -> float:
    """Return L_V of Eq. 5, the mean of −log softmax(logits)[label], and write its gradient.

        d_logits = (softmax(logits) − one_hot(label)) / examples

    logits, d_logits: [example, class]
    labels: [example]
    """
    examples, classes = logits.shape
    loss = 0.0
    for example in range(examples):
        label = labels[example]
        peak = logits[example, 0]  # subtracted, so that exp cannot overflow
        for k in range(classes):
            peak = max(peak, logits[example, k])
        mass = 0.0
        for k in range(0, classes, LANES):
            weights = exp(load(logits, (example, k)) - peak)
            mass += total(first_lanes(weights, classes - k))
        for k in range(0, classes, LANES):
            one_hot = first_lanes(fill(1), label + 1 - k) - first_lanes(fill(1), label - k)
            probability = exp(load(logits, (example, k)) - peak) / mass
            store(d_logits, (example, k), (probability - one_hot) / examples)
        loss += math.log(mass) + (peak - logits[example, label])
    return loss / examples


@kernel
def adam_step(
    weights: ndarray,
    gradient: ndarray,
    mean: ndarray,
    variance: ndarray,
    learning_rate: float,
    decay: float,
    step: float,
) -> None:
    """Take step t of Adam in place. The weight decay is the λ_2 term of Eq. 5.

        g = gradient + decay × weights
        mean = β1 mean + (1 − β1) g
        variance = β2 variance + (1 − β2) g²
        weights −= learning_rate × (mean / (1 − β1^t)) / (√(variance / (1 − β2^t)) + ε)

    weights, gradient, mean, variance: [parameter]
    """
    beta_1, beta_2 = ADAM_BETAS
    rate = learning_rate / (1 - beta_1**step)
    unbias = 1 / (1 - beta_2**step)
    for start in range(0, len(weights), WIDE):
        at = (start,)
        weight = load_wide(weights, at)
        g = load_wide(gradient, at) + weight * decay
        new_mean = load_wide(mean, at) * beta_1 + g * (1 - beta_1)
        new_variance = load_wide(variance, at) * beta_2 + g * g * (1 - beta_2)
        store(mean, at, new_mean)
        store(variance, at, new_variance)
        update = new_mean * rate / (sqrt(new_variance * unbias) + ADAM_EPSILON)
        store(weights, at, weight - update)

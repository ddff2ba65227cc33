"""The model's equations with one link's real numbers, as LaTeX."""

from string import Template

import pandas as pd

from supergat.analysis.snapshot import Layer


def _n(value: float) -> str:
    mantissa, _, exponent = f"{value:.4g}".partition("e")
    return rf"{mantissa} \times 10^{{{int(exponent)}}}" if exponent else mantissa


def _plus(value: float) -> str:
    return f"{'-' if value < 0 else '+'} {_n(abs(value))}"


def _aligned(*lines: str) -> str:
    return r"\begin{aligned}" + r" \\[2pt] ".join(lines) + r"\end{aligned}"


def attention_lines(layer: Layer, step: pd.Series) -> str:
    """Score, softmax and α from one head's row of `node_details.arithmetic`."""
    working = Template(layer.score.working).substitute(step.map(_n)).replace("+ -", "- ")
    lines = [rf"e_{{ij}} &= {layer.score.equation}", rf"&= {working} = {_n(step['e'])}"]
    if "alpha" not in step:
        return _aligned(*lines, r"\alpha_{ij} &\text{ does not exist for a non-edge}")
    shift = f" {_plus(-step['shift'])}" if step["shift"] else ""
    softmax = rf"\frac{{\exp(e_{{ij}}{shift})}}{{\sum_k \exp(e_{{ik}}{shift})}}"
    numbers = rf"\frac{{{_n(step['exp'])}}}{{{_n(step['exp_sum'])}}}"
    return _aligned(
        *lines, rf"\alpha_{{ij}} &= {softmax} = {numbers} = \mathbf{{{_n(step['alpha'])}}}"
    )


def probability_lines(layer: Layer, step: pd.Series) -> str:
    """f_e and φ from the same row."""
    if layer.score.f_e is None:
        term, lines = "d", [rf"d &= {layer.score.logit_equation} = {_n(step['logit'])}"]
    else:
        w1, b1, w2, b2 = layer.score.f_e
        term = "f_e(e_{ij})"
        lines = [
            rf"f_e(x) &= {_n(w2)} \, \mathrm{{ELU}}({_n(w1)} \, x {_plus(b1)}) {_plus(b2)}",
            rf"f_e(e_{{ij}}) &= f_e({_n(step['e'])}) = {_n(step['logit'])}",
        ]
    mean = rf"\sigma\big(\underset{{\text{{heads}}}}{{\mathrm{{mean}}}}\, {term}\big)"
    return _aligned(
        *lines,
        rf"\phi_{{ij}} &= {mean} = \sigma({_n(step['mean_logit'])}) = \mathbf{{{_n(step['phi'])}}}",
    )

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


def attention_lines(layer: Layer, steps: pd.DataFrame, head: int, averaged: bool) -> str:
    """One head's score, softmax and α from `node_details.arithmetic`, and then perhaps the mean
    over heads. It ends, in bold, on the α that the picture shows."""
    step = steps.loc[head]
    numbers = Template(layer.score.substituted).substitute(step.map(_n)).replace("+ -", "- ")
    value = " = ".join(filter(None, (numbers, _n(step["e"]))))
    lines = [rf"e_{{ij}} &= {layer.score.equation}", f"&= {value}"]
    if "alpha" not in step:
        return _aligned(*lines, r"\alpha_{ij} &\text{ does not exist for a non-edge}")
    shift = f" {_plus(-step['shift'])}" if step["shift"] else ""
    softmax = rf"\frac{{\exp(e_{{ij}}{shift})}}{{\sum_k \exp(e_{{ik}}{shift})}}"
    numbers = rf"\frac{{{_n(step['exp'])}}}{{{_n(step['exp_sum'])}}}"
    lines.append(rf"\alpha_{{ij}} &= {softmax} = {numbers}")
    if averaged:
        terms = [f"{alpha:.3f}" for alpha in steps["alpha"]]
        rows = (" + ".join(terms[first : first + 4]) for first in range(0, len(terms), 4))
        lines[-1] += f" = {step['alpha']:.3f}"
        total = r" \\ &\quad + ".join(rows)
        lines.append(rf"\text{{mean}} &= ({total}) \,/\, {len(terms)}")
    drawn = steps["alpha"].mean() if averaged else step["alpha"]
    return _aligned(*lines[:-1], rf"{lines[-1]} = \mathbf{{{drawn:.3f}}}")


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
        rf"\phi_{{ij}} &= {mean} = \sigma({_n(step['mean_logit'])}) = \mathbf{{{step['phi']:.2f}}}",
    )

"""The two-layer networks as functions of one flat parameter vector per replica."""

import math
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from supergat.draws import Purpose, uniform
from supergat.engine.problem import Inputs
from supergat.ops.interface import Attention, Dropout, Ops, Pairs
from supergat.run import Weights
from supergat.spec import ADDITIVE, SCALED_DOT, Arm

F_E_START = (1.0, 0.0, 1.0, 0.0)  # w1, b1, w2, b2


class Noise(NamedTuple):
    """The random choices of one training step."""

    keys: tuple[Tensor, ...]  # [R] for each Purpose
    pairs: Pairs | None


class Network:
    """Parameter layout and forward pass for arms of one shape."""

    def __init__(self, arm: Arm, features: int, classes: int) -> None:
        self.arm = arm
        heads = (arm.heads, arm.output_heads) if arm.has_attention else (1, 1)
        self.shapes: dict[str, tuple[int, ...]] = {
            "w1": (features, arm.hidden, heads[0]),
            "w2": (arm.hidden * heads[0], classes, heads[1]),
            "b1": (arm.hidden * heads[0],),
            "b2": (classes,),
        }
        if arm.has_attention:
            self.shapes |= {"a1": (2, arm.hidden, heads[0]), "a2": (2, classes, heads[1])}
        self.decayed = sum(map(math.prod, self.shapes.values()))
        if arm.has_attention:
            self.shapes |= {"f1": (4,), "f2": (4,)}
        self.sizes = [math.prod(shape) for shape in self.shapes.values()]

    def start(self, seed: int) -> np.ndarray:
        """Glorot weights (with PyG's fan sizes), zero biases, and f_e as a plain ELU."""
        parts = []
        for stream, (name, shape) in enumerate(self.shapes.items()):
            if name[0] in "wa":
                fans = shape[0] + shape[1] * shape[2] if name[0] == "w" else shape[1] + shape[2]
                parts.append((2 * uniform(seed, stream, math.prod(shape)) - 1) * (6 / fans) ** 0.5)
            else:
                parts.append(np.zeros(shape) if name[0] == "b" else np.array(F_E_START))
        return np.concatenate(parts).astype(np.float32)

    def unpack(self, flat: Tensor) -> dict[str, Tensor]:
        parts = zip(self.shapes.items(), flat.split(self.sizes, dim=1), strict=True)
        return {name: part.view(len(flat), *shape) for (name, shape), part in parts}

    def forward(
        self, ops: Ops, p: dict[str, Tensor], inputs: Inputs, noise: Noise | None = None
    ) -> tuple[Tensor, Tensor]:
        """Class logits [R, T, class] and both layers' summed edge loss [R]."""
        arm = self.arm

        def drop(purpose: Purpose, wanted: bool = True) -> Dropout | None:
            if noise is None or not wanted or arm.dropout == 0:
                return None
            return Dropout(noise.keys[purpose], arm.dropout)

        z = ops.project(inputs.features, p["w1"].flatten(2), drop(Purpose.INPUT_1))
        if inputs.propagation is not None:
            spread = ops.project(inputs.propagation[0], z, None)
            hidden = ops.activate(spread, p["b1"], 0.0, drop(Purpose.INPUT_2))
            out = ops.project(inputs.propagation[1], ops.linear(hidden, p["w2"].flatten(2)), None)
            return out + p["b2"][:, None], out.new_zeros(len(out))

        def attend(
            layer: int, z: Tensor, alpha: Purpose, projection: Purpose
        ) -> tuple[Tensor, Tensor]:
            assert inputs.attention is not None
            a, f_e = p[f"a{layer}"], p[f"f{layer}"]
            drops = (drop(alpha), drop(projection, arm.drop_projection))
            pairs = noise.pairs if noise else None
            how = Attention(inputs.attention[layer - 1], arm.form, *drops, pairs)
            return ops.attend(z.view(len(z), -1, *a.shape[2:]), a, f_e, how)

        out, loss_1 = attend(1, z, Purpose.ALPHA_1, Purpose.PROJECTION_1)
        hidden = ops.activate(out.flatten(2), p["b1"], 1.0, drop(Purpose.INPUT_2))
        z = ops.linear(hidden, p["w2"].flatten(2))
        out, loss_2 = attend(2, z, Purpose.ALPHA_2, Purpose.PROJECTION_2)
        averaged = out.mean(3) if arm.output_heads > 1 else out.flatten(2)
        return averaged + p["b2"][:, None], loss_1 + loss_2

    def named_weights(self, flat: Tensor) -> Weights:
        """One replica's parameters under PyG's names and in its order, heads before channels."""
        p = {name: part[0] for name, part in self.unpack(flat.detach().cpu()[None]).items()}
        _, hidden, heads = self.shapes["w1"]
        pyg_order = torch.arange(hidden * heads).view(hidden, heads).T.flatten()
        p["b1"], p["w2"] = p["b1"][pyg_order], p["w2"][pyg_order]
        named = {}
        for layer in (1, 2):
            conv = f"conv{layer}"
            named[f"{conv}.lin.weight"] = p[f"w{layer}"].permute(2, 1, 0).flatten(0, 1)
            named[f"{conv}.bias"] = p[f"b{layer}"]
            if self.arm.has_attention and self.arm.form != SCALED_DOT:
                named[f"{conv}.att_dst"], named[f"{conv}.att_src"] = p[f"a{layer}"].mT[:, None]
            if self.arm.has_attention and self.arm.form == ADDITIVE:
                named[f"{conv}.f_e"] = p[f"f{layer}"]
        return {name: value.numpy().copy(order="C") for name, value in named.items()}

"""Replicas of one shape, trained together on a leading replica axis of length R."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from supergat.core.draws import UNIT, epoch_keys, step_salts
from supergat.models.arm import Arm
from supergat.models.network import ForwardPass, Network, Noise
from supergat.models.output_heads import Parameters
from supergat.models.parameters import Weights
from supergat.models.scores.base import Array
from supergat.runs.divergence import Divergence
from supergat.runs.model import Model
from supergat.runs.replica import History, Replica
from supergat.runs.spec import RunSpec
from supergat.training.engine.capture import CapturedEpoch
from supergat.training.engine.problem import Inputs, Problem
from supergat.training.engine.stopping import Tracker
from supergat.training.kernels.interface import Adam, Ops

# The fields of an arm that may differ within a batch, since they are values by replica.
_BY_REPLICA = {"model", "variant", "lambda_e", "lambda_p", "p_e", "lambda_2", "learning_rate"}


class Member(NamedTuple):
    """One replica that is to be trained."""

    arm: Arm
    seed: int


def shape_of(arm: Arm) -> tuple[object, ...]:
    """Return what the replicas of one batch must have in common."""
    shared_settings = arm.model_dump(exclude=_BY_REPLICA).values()
    return arm.model_type.score, arm.model_type.uses_edges, *shared_settings


class Batch:
    """The weights, the optimiser and the history of some replicas, and one epoch on them."""

    def __init__(
        self,
        members: list[Member],
        problem: Problem,
        spec: RunSpec,
        ops: Ops,
        capture: bool = False,
    ) -> None:
        self.members = [Member(*member) for member in members]
        self.problem = problem
        self.spec = spec
        self.ops = ops
        arm = self.members[0].arm
        seeds = [member.seed for member in self.members]
        self.epochs = spec.epochs_for(arm)
        self.done = 0
        self.network = Network(arm, problem.num_features, problem.task.num_outputs)
        layout = self.network.layout

        starts = np.stack([layout.start(seed) for seed in seeds])
        self.weights = torch.tensor(starts, device=problem.device)  # [R, parameter]
        self.flat = ops.view(self.weights)
        self.parameters = layout.unpack(self.flat)  # views, so they follow each step
        self.adam = Adam(
            mean=ops.xp.zeros_like(self.flat),
            variance=ops.xp.zeros_like(self.flat),
            learning_rate=self._on_device(self._setting("learning_rate")),
            decay=self._on_device(self._setting("lambda_2")),
            decayed=layout.decayed,
        )
        self.loss_factors = self._loss_factors()
        thresholds = (self._setting("p_e") * UNIT).round().astype(np.int32)
        self.pair_thresholds = self._on_device(thresholds)
        self.keys = self._on_device(epoch_keys(seeds, self.epochs))
        self.salts = step_salts(len(problem.steps)).tolist()
        self.epoch = self._on_device(np.zeros(1, np.int64))
        self.steps_taken = self._on_device(np.zeros(1, np.int64))

        self.tracker = Tracker(self.weights, problem.task, spec, ops)
        self.checkpoints: list[dict[int, Weights]] = [{} for _ in members]
        self.diverged: dict[int, Divergence] = {}  # by place in `members`
        self.captured = CapturedEpoch() if capture else None
        self._checkpoint()

    def _on_device(self, values: np.ndarray) -> Array:
        return self.ops.view(torch.tensor(values, device=self.problem.device))

    def _setting(self, name: str) -> np.ndarray:
        """Return each replica's value of a setting."""
        return np.array([getattr(member.arm, name) for member in self.members], np.float32)

    def _loss_factors(self) -> list[Array]:
        """Return the weight, [R], of each loss that `_losses` gives."""
        factors = [np.ones(len(self.members), np.float32)]
        step = self.problem.steps[0]
        if step.pool:
            factors += [self._setting("lambda_e")] * len(self.network.layers)
        if step.marks is not None:
            factors.append(self._setting("lambda_p"))
        return [self._on_device(factor) for factor in factors]

    @property
    def first_seed(self) -> int:
        return self.members[0].seed

    def _forward(
        self, parameters: Parameters, inputs: Inputs, noise: Noise | None = None
    ) -> ForwardPass:
        """Run the network on the training or the evaluation inputs."""
        members = inputs.members
        if members is not None:
            members = members.converted(self.ops.view, members.adjacency)
        return self.network.forward(
            self.ops, parameters, inputs.features, inputs.neighbourhoods, members, noise
        )

    def _losses(self, parameters: Parameters, inputs: Inputs, noise: Noise) -> list[Array]:
        """Return L_V, then each layer's L_E, and then L_P if there are marks."""
        ops = self.ops
        outputs, edge_losses, weighing = self._forward(parameters, inputs, noise)
        losses = [self.problem.task.loss(ops, outputs, ops.view(inputs.labels)), *edge_losses]
        if weighing is not None and inputs.marks is not None:
            losses.append(ops.marks_loss(weighing.scores, ops.view(inputs.marks)))
        return losses

    def gradient(self, inputs: Inputs, keys: Array) -> tuple[dict[str, Array], Array]:
        """Run one training pass, and differentiate L_V + λ_E Σ L_E + λ_P L_P (Eq. 5).

        Return the three losses, each [R], and the gradient, [R, parameter]. The λ_2 term of Eq. 5
        is the weight decay in Adam's step.
        """
        ops = self.ops
        pool = inputs.pool
        pairs = ops.sample_pairs(pool, keys, self.pair_thresholds) if pool else None
        noise = Noise(keys, pairs)

        def losses_at(*values: Array) -> list[Array]:
            return self._losses(dict(zip(self.parameters, values, strict=True)), inputs, noise)

        values = list(self.parameters.values())
        losses, by_parameter = ops.differentiate(losses_at, values, self.loss_factors)
        flattened = [part.reshape(len(part), -1) for part in by_parameter]
        gradient = ops.xp.concatenate(flattened, axis=1)

        loss_v, *others = losses
        zero = ops.xp.zeros_like(loss_v)
        loss_p = zero if inputs.marks is None else others.pop()
        return {"loss_v": loss_v, "loss_e": sum(others, zero), "loss_p": loss_p}, gradient

    @np.errstate(all="ignore")  # divergence is reported from the history
    def run_epoch(self) -> None:
        """Take each step and evaluate, with fixed shapes and without waiting for the device."""
        self.epoch += 1
        keys = self.keys[self.epoch][0]
        steps = self.problem.steps
        means: dict[str, Array] = {}
        for inputs, salt in zip(steps, self.salts, strict=True):
            losses, gradient = self.gradient(inputs, keys ^ salt)
            self.steps_taken += 1
            self.ops.adam_step(self.flat, gradient, self.adam, self.steps_taken)
            for name, loss in losses.items():
                means[name] = means.get(name, 0) + loss / len(steps)
        self.tracker.record(self.epoch, means | self._evaluate(), self.flat)

    def _evaluate(self) -> dict[str, Array]:
        """Judge the present weights on each part of the split, without dropout."""
        inputs = self.problem.evaluation
        outputs = self._forward(self.parameters, inputs).outputs
        labels = self.ops.view(inputs.labels)
        return self.problem.task.evaluate(
            self.ops,
            [outputs[:, part] for part in self.problem.parts],
            [labels[part] for part in self.problem.parts],
        )

    @property
    def finished(self) -> bool:
        return self.done >= self.epochs or not any(self.tracker.active.tolist())

    def advance(self, epochs: int) -> None:
        """Train for at most so many more epochs."""
        for _ in range(min(epochs, self.epochs - self.done)):
            if self.captured:  # asking whether it has finished would wait for the GPU
                self.captured.run(self.run_epoch)
            elif self.finished:
                break
            else:
                self.run_epoch()
            self.done += 1
            self._checkpoint()

    def named(self, flat: Tensor) -> Weights:
        """Return one replica's flat vector under PyG's names."""
        return self.network.layout.to_pyg(flat.detach().cpu().numpy())

    def _checkpoint(self) -> None:
        """Keep the first seed's weights for a replay, if the spec asks for this epoch."""
        if self.done not in self.spec.checkpoints:
            return
        for place, (arm, seed) in enumerate(self.members):
            if seed == self.spec.seeds[0] and arm.has_attention:
                self.checkpoints[place][self.done] = self.named(self.weights[place].half())

    def histories(self) -> dict[int, History]:
        """Return each sound replica's history so far, by its place in `members`.

        One whose loss is no longer finite is ended here, between rounds, and moves to `diverged`.
        """
        sound = {}
        for place, history in enumerate(self.tracker.histories()):
            broken_rows = np.flatnonzero(~np.isfinite(history.values).all(axis=1))
            if len(broken_rows):
                arm, seed = self.members[place]
                self.diverged[place] = Divergence(arm, seed, epoch=int(broken_rows[0]) + 1)
                self.tracker.active[place] = False
            elif len(history):
                sound[place] = history
        return sound

    def replicas(self) -> list[Replica]:
        """Return the sound replicas, with the weights of their kept epochs."""
        replicas = []
        for place, history in self.histories().items():
            arm, seed = self.members[place]
            # On a GPU, a replica that has stopped is carried along while the others go on.
            checkpoints = {
                epoch: weights
                for epoch, weights in self.checkpoints[place].items()
                if epoch <= len(history)
            }
            replica = Replica(
                model=Model.of(arm),
                seed=seed,
                history=history,
                kept_epoch=int(self.tracker.kept_epoch[place]),
                weights=self.named(self.tracker.kept_weights[place]),
                checkpoints=checkpoints,
            )
            replicas.append(replica)
        return replicas

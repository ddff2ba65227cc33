"""Replicas of one shape, trained together on a leading replica axis."""

import numpy as np
import torch
from torch import Tensor

from supergat.core.draws import UNIT, epoch_keys
from supergat.models.arm import Arm
from supergat.models.network import Network, Noise, Weights
from supergat.models.pooler import Parameters
from supergat.models.readouts.base import Members
from supergat.models.scores.base import Array
from supergat.runs.model import Model
from supergat.runs.run import Divergence, Replica
from supergat.runs.spec import RunSpec
from supergat.training.engine.capture import CapturedEpoch
from supergat.training.engine.problem import Inputs, Problem
from supergat.training.engine.stopping import Tracker
from supergat.training.kernels.interface import Adam, Ops

Member = tuple[Arm, int]  # an arm and a seed


def shape_of(arm: Arm) -> tuple[object, ...]:
    """What the replicas of one batch must have in common."""
    free = {"model", "variant", "lambda_e", "lambda_p", "p_e", "lambda_2", "learning_rate"}
    return arm.model_type.score, arm.model_type.uses_edges, *arm.model_dump(exclude=free).values()


class Batch:
    def __init__(
        self,
        members: list[Member],
        problem: Problem,
        spec: RunSpec,
        ops: Ops,
        capture: bool = False,
    ) -> None:
        self.members, self.problem, self.spec, self.ops = members, problem, spec, ops
        arms, seeds = [arm for arm, _ in members], [seed for _, seed in members]
        device = problem.device

        def array(values: np.ndarray) -> Array:
            return ops.view(torch.tensor(values, device=device))

        def per_replica(field: str) -> Array:
            return array(np.array([getattr(arm, field) for arm in arms], np.float32))

        self.epochs, self.done = spec.epochs_for(arms[0]), 0
        self.network = Network(arms[0], problem.num_features, problem.num_classes)
        self.weights = torch.tensor(np.stack([self.network.start(s) for s in seeds]), device=device)
        self.flat = ops.view(self.weights)
        self.parameters = self.network.unpack(self.flat)  # views, so they follow each step
        moments = (ops.xp.zeros_like(self.flat), ops.xp.zeros_like(self.flat))
        rates = (per_replica("learning_rate"), per_replica("lambda_2"))
        self.adam = Adam(*moments, *rates, self.network.decayed)
        lambda_e, edge_losses = per_replica("lambda_e"), arms[0].layers if problem.pool else 0
        self.loss_factors = [ops.xp.ones_like(lambda_e), *[lambda_e] * edge_losses]
        self.marked = problem.training.marks is not None
        self.loss_factors += [per_replica("lambda_p")] * self.marked
        p_e = np.array([arm.p_e for arm in arms], np.float32)
        self.pair_thresholds = array((p_e * UNIT).round().astype(np.int32))
        self.keys = array(epoch_keys(seeds, self.epochs))
        self.epoch = array(np.zeros(1, np.int64))
        rule, pooled = (spec.stopping, spec.patience), bool(self.network.pooler)
        self.tracker = Tracker(self.weights, self.epochs, *rule, ops, pooled)
        self.checkpoints: list[dict[int, Weights]] = [{} for _ in members]
        self.diverged: dict[int, Divergence] = {}  # by place in `members`
        self.captured = CapturedEpoch() if capture else None
        self._checkpoint()

    def _forward(
        self, p: Parameters, inputs: Inputs, noise: Noise | None = None
    ) -> tuple[Array, list[Array]]:
        """The logits; then each layer's edge loss, and the pooling loss if there are marks."""
        ops, pooler = self.ops, self.network.pooler
        out, losses = self.network.forward(ops, p, inputs.features, inputs.neighbourhoods, noise)
        if not (pooler and inputs.members):
            return out, losses
        members = Members._make([*map(ops.view, inputs.members[:-1]), inputs.members.adjacency])
        s, *weights = pooler.weigh(ops, p, out, members)
        losses += [] if inputs.marks is None else [ops.marks_loss(s, ops.view(inputs.marks))]
        return pooler.classify(ops, p, out, members, *weights), losses

    def gradient(self, keys: Array) -> tuple[dict[str, Array], Array]:
        """One training pass: L_V, the summed L_E and L_P, each [R], and the gradient of
        L_V + λ_E L_E + λ_P L_P, [R, parameter]."""
        ops, inputs, pool = self.ops, self.problem.training, self.problem.pool
        noise = Noise(keys, ops.sample_pairs(pool, keys, self.pair_thresholds) if pool else None)

        def losses(*values: Array) -> list[Array]:
            parameters = dict(zip(self.parameters, values, strict=True))
            logits, others = self._forward(parameters, inputs, noise)
            return [self.problem.task.loss(ops, logits, ops.view(inputs.labels)), *others]

        values = list(self.parameters.values())
        (loss_v, *others), parts = ops.differentiate(losses, values, self.loss_factors)
        gradient = ops.xp.concatenate([part.reshape(len(part), -1) for part in parts], axis=1)
        zero = ops.xp.zeros_like(loss_v)
        loss_p = others.pop() if self.marked else zero
        return {"loss_v": loss_v, "loss_e": sum(others, zero), "loss_p": loss_p}, gradient

    @np.errstate(all="ignore")  # divergence is reported from the history
    def run_epoch(self) -> None:
        """A step and an evaluation, with fixed shapes and without waiting for the device."""
        self.epoch += 1
        losses, gradient = self.gradient(self.keys[self.epoch][0])
        self.ops.adam_step(self.flat, gradient, self.adam, self.epoch)
        self.tracker.record(self.epoch, losses | self._evaluate(), self.flat)

    def _evaluate(self) -> dict[str, Array]:
        ops, inputs, parts = self.ops, self.problem.evaluation, self.problem.parts
        logits, _ = self._forward(self.parameters, inputs)
        labels, held_out = ops.view(inputs.labels), parts[1]
        correct = self.problem.task.predict(logits) == labels
        train, validation, test = (
            correct[:, x].sum(1, dtype=ops.xp.float32) / (x.stop - x.start) for x in parts
        )
        return {
            "train_accuracy": train,
            "val_accuracy": validation,
            "test_accuracy": test,
            "val_loss": self.problem.task.loss(ops, logits[:, held_out], labels[held_out]),
        }

    @property
    def finished(self) -> bool:
        return self.done >= self.epochs or not any(self.tracker.active.tolist())

    def advance(self, epochs: int) -> None:
        for _ in range(min(epochs, self.epochs - self.done)):
            if self.captured:
                self.captured.run(self.run_epoch)
            elif self.finished:
                break
            else:
                self.run_epoch()
            self.done += 1
            self._checkpoint()

    def named(self, flat: Tensor) -> Weights:
        return self.network.to_pyg(flat.detach().cpu().numpy())

    def _checkpoint(self) -> None:
        if self.done not in self.spec.checkpoints:
            return
        for r, (arm, seed) in enumerate(self.members):
            if seed == self.spec.seeds[0] and arm.has_attention:
                self.checkpoints[r][self.done] = self.named(self.weights[r].half())

    def histories(self) -> dict[int, np.ndarray]:
        """Each sound replica's history so far, by its place in `members`. One whose loss is no
        longer finite is ended here, between rounds, and moves to `diverged`."""
        table = self.tracker.history[1 : self.done + 1].cpu().numpy()
        histories = {}
        for r, end in enumerate(self.tracker.length.tolist()):
            broken = np.flatnonzero(~np.isfinite(table[:end, r]).all(axis=1))
            if len(broken):
                self.diverged[r] = Divergence(*self.members[r], epoch=int(broken[0]) + 1)
                self.tracker.active[r] = False
            elif end:
                histories[r] = table[:end, r].copy()
        return histories

    def replicas(self) -> list[Replica]:
        results = []
        for r, history in self.histories().items():
            arm, seed = self.members[r]
            weights = self.named(self.tracker.kept_weights[r])
            reached = {at: saved for at, saved in self.checkpoints[r].items() if at <= len(history)}
            kept_epoch = int(self.tracker.kept_epoch[r])
            results.append(Replica(Model.of(arm), seed, history, kept_epoch, weights, reached))
        return results

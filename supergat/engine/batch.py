"""Replicas of one shape, trained together on a leading replica axis."""

import numpy as np
import torch
from torch import Tensor

from supergat.draws import UNIT, epoch_keys
from supergat.engine.capture import CapturedEpoch
from supergat.engine.problem import Problem
from supergat.engine.stopping import Tracker
from supergat.network import Network, Noise
from supergat.ops.interface import Adam, Ops
from supergat.run import Divergence, Replica, Weights
from supergat.spec import Arm, RunSpec

Member = tuple[Arm, int]  # an arm and a seed


def shape_of(arm: Arm) -> tuple[object, ...]:
    """What the replicas of one batch must have in common."""
    free = {"model", "variant", "lambda_e", "p_e", "lambda_2", "learning_rate"}
    return arm.model_info.score, arm.model_info.uses_edges, *arm.model_dump(exclude=free).values()


def _node_losses(logits: Tensor, labels: Tensor) -> Tensor:
    """Cross-entropy [R, T] from logits [R, class, T]."""
    return -logits.log_softmax(1).gather(1, labels.expand(len(logits), 1, -1))[:, 0]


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

        def per_replica(field: str) -> Tensor:
            return torch.tensor([float(getattr(arm, field)) for arm in arms], device=device)

        self.epochs, self.done = spec.epochs_for(arms[0]), 0
        self.network = Network(arms[0], problem.num_features, problem.num_classes)
        self.weights = torch.tensor(np.stack([self.network.start(s) for s in seeds]), device=device)
        self.parameters = self.network.unpack(self.weights)
        # The same memory, so they follow each step.
        self.leaves = {name: p.detach().requires_grad_() for name, p in self.parameters.items()}
        moments = (torch.zeros_like(self.weights), torch.zeros_like(self.weights))
        rates = (per_replica("learning_rate"), per_replica("lambda_2"))
        self.adam = Adam(*moments, *rates, self.network.decayed)
        self.lambda_e = per_replica("lambda_e")
        self.pair_thresholds = (per_replica("p_e") * UNIT).round().int()
        self.keys = torch.tensor(epoch_keys(seeds, self.epochs), device=device)
        self.epoch = torch.zeros(1, dtype=torch.long, device=device)
        self.tracker = Tracker(self.weights, self.epochs, spec.stopping, spec.patience)
        self.checkpoints: list[dict[int, Weights]] = [{} for _ in members]
        self.diverged: dict[int, Divergence] = {}  # by place in `members`
        self.captured = CapturedEpoch() if capture else None
        self._checkpoint()

    def losses(self, parameters: dict[str, Tensor], keys: Tensor) -> tuple[Tensor, Tensor]:
        """L_V and the summed L_E of one training pass, each [R]."""
        ops, problem = self.ops, self.problem
        pairs = ops.sample_pairs(problem.pool, keys, self.pair_thresholds) if problem.pool else None
        inputs, noise = problem.training, Noise(keys.unbind(), pairs)
        logits, by_layer = self.network.forward(
            ops, parameters, inputs.features, inputs.neighbourhoods, noise
        )
        loss_v = _node_losses(logits.mT, inputs.labels).mean(1)
        return loss_v, sum(by_layer[1:], by_layer[0]) if by_layer else torch.zeros_like(loss_v)

    def run_epoch(self) -> None:
        """A step and an evaluation, with fixed shapes and without waiting for the device."""
        self.epoch += 1
        keys = self.keys.index_select(0, self.epoch)[0]
        loss_v, loss_e = self.losses(self.leaves, keys)
        total = (loss_v + self.lambda_e * loss_e).sum()
        gradients = torch.autograd.grad(total, list(self.leaves.values()), materialize_grads=True)
        with torch.no_grad():
            gradient = torch.cat([part.flatten(1) for part in gradients], dim=1)
            self.ops.adam_step(self.weights, gradient, self.adam, self.epoch)
            values = {"loss_v": loss_v, "loss_e": loss_e, **self._evaluate()}
            self.tracker.record(self.epoch, values, self.weights)

    def _evaluate(self) -> dict[str, Tensor]:
        inputs, sizes = self.problem.evaluation, self.problem.part_sizes
        logits, _ = self.network.forward(
            self.ops, self.parameters, inputs.features, inputs.neighbourhoods
        )
        correct = (logits.argmax(2) == inputs.labels).to(logits.dtype)
        train, validation, test = (part.mean(1) for part in correct.split(sizes, dim=1))
        held_out = slice(sizes[0], sizes[0] + sizes[1])
        return {
            "train_accuracy": train,
            "val_accuracy": validation,
            "test_accuracy": test,
            "val_loss": _node_losses(logits[:, held_out].mT, inputs.labels[held_out]).mean(1),
        }

    @property
    def finished(self) -> bool:
        return self.done >= self.epochs or not bool(self.tracker.active.any())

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
            results.append(Replica(arm, seed, history, kept_epoch, weights, reached))
        return results

"""One replica's weights as a safetensors state dict, under the names of PyG's own layers."""

import json

import numpy as np
from safetensors.numpy import save

from supergat.core.task import Regression
from supergat.models.arm import Arm
from supergat.runs.replica import Replica
from supergat.runs.run import Run


def _under_pygs_names(layer: dict[str, np.ndarray], arm: Arm) -> dict[str, np.ndarray]:
    """Return one layer's weights as the matching layer of PyG or torch holds them."""
    model = arm.model_type
    if model.score:
        return model.score.pyg_state(layer)
    if not model.uses_edges:  # a plain torch.nn.Linear
        return {name.removeprefix("lin."): value for name, value in layer.items()}
    return layer


def weights_bytes(run: Run, replica: Replica) -> bytes:
    """Return the file. Its metadata holds the settings, any scaling, and each f_e."""
    arm = replica.arm
    weights = replica.weights
    tensors = {name: value for name, value in weights.items() if not name.startswith("conv")}
    if arm.pooling:
        tensors |= {f"pool.{name}": value for name, value in arm.pooling.constants.items()}
        # PyG's readout has no such factor, so the linear layer after it takes that on.
        tensors["classifier.weight"] = tensors["classifier.weight"] * arm.pooling.factor
    scaled = arm.scale_features and run.graph.bag_of_words
    metadata = {"arm": arm.model_dump_json(), "rows_sum_to_one": json.dumps(scaled)}
    task = run.graph.task
    if isinstance(task, Regression):  # the network gives standardised values
        metadata |= {"mean": json.dumps(task.scale.mean), "sd": json.dumps(task.scale.sd)}
    for number in range(1, arm.layers + 1):
        prefix = f"conv{number}."
        names = [name for name in weights if name.startswith(prefix)]
        layer = {name.removeprefix(prefix): weights[name] for name in names}
        if "f_e" in layer:  # PyG's layers have no place for it
            metadata[f"{prefix}f_e"] = json.dumps(layer.pop("f_e").tolist())
        tensors |= {prefix + name: value for name, value in _under_pygs_names(layer, arm).items()}
    return save(tensors, metadata)

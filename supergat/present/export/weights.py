"""One replica's weights as a safetensors state dict for PyG's own layers."""

import json

from safetensors.numpy import save

from supergat.runs.run import Replica, Run


def weights_bytes(run: Run, replica: Replica) -> bytes:
    """f_e goes in the metadata, as PyG's layers have no place for it."""
    arm, model = replica.arm, replica.arm.model_type
    tensors = {n: x for n, x in replica.weights.items() if not n.startswith("conv")}
    tensors |= {f"pool.{n}": x for n, x in arm.pooling.constants.items()} if arm.pooling else {}
    scaled = arm.scale_features and run.graph.bag_of_words
    metadata = {"arm": arm.model_dump_json(), "rows_sum_to_one": json.dumps(scaled)}
    for conv in (f"conv{number}." for number in range(1, arm.layers + 1)):
        layer = {n.removeprefix(conv): x for n, x in replica.weights.items() if n.startswith(conv)}
        if "f_e" in layer:
            metadata[f"{conv}f_e"] = json.dumps(layer.pop("f_e").tolist())
        if model.score:
            layer = model.score.pyg_state(layer)
        elif not model.uses_edges:  # a plain torch.nn.Linear
            layer["weight"] = layer.pop("lin.weight")
        tensors |= {conv + name: value for name, value in layer.items()}
    return save(tensors, metadata)

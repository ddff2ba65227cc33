"""One replica's weights as a safetensors state dict for PyG's own layers."""

import json

from safetensors.numpy import save

from supergat.run import Replica, Run

_RENAMED = {
    "supergat-mx": {"att_src": "att_l", "att_dst": "att_r"},
    "mlp": {"lin.weight": "weight"},
}


def weights_bytes(run: Run, replica: Replica) -> bytes:
    """f_e goes in the metadata, as PyG's layers have no place for it."""
    arm, tensors = replica.arm, {}
    scaled = arm.scale_features and run.graph.bag_of_words
    metadata = {"arm": arm.model_dump_json(), "rows_sum_to_one": json.dumps(scaled)}
    for name, value in replica.weights.items():
        conv, _, part = name.partition(".")
        if part == "f_e":
            metadata[name] = json.dumps(value.tolist())
        else:
            tensors[f"{conv}.{_RENAMED.get(arm.model, {}).get(part, part)}"] = value
    return save(tensors, metadata)

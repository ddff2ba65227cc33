# TEMPORARY
# ruff: noqa: F401
from typing import Any

from supergat.analysis.controls.reruns import NODE_SHARES as SHARES
from supergat.analysis.controls.reruns import remaining
from supergat.analysis.controls.tables import control_table, deletion_table
from supergat.analysis.controls.tampering import SHUFFLED_POOLING, UNIFORM_POOLING
from supergat.analysis.controls.tampering import tampered_pooling as tampered


def can_delete(models: Any) -> list[Any]:
    return [model for model in models if model.arm and model.arm.scores_nodes]

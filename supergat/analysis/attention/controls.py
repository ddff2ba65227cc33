# TEMPORARY
# ruff: noqa: F401
from supergat.analysis.controls.reruns import controlled_logits, removal_order
from supergat.analysis.controls.tables import (
    control_table,
    deletion_table,
    layers_alone,
    layers_changed,
    why_not,
)
from supergat.analysis.controls.tampering import (
    CONTROLS,
    LEARNED,
    ORDERS,
    SHUFFLED,
    UNIFORM,
    scores_on_test,
)
from supergat.analysis.controls.tampering import tampered_alpha as tampered

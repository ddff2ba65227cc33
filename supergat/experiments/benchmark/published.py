"""The paper's own figures, which `reproduce` shows beside ours."""

from math import nan

SOURCE = "Kim and Oh, 2019"
# Test accuracy and its standard deviation on the public splits, from the paper's Table 2.
PUBLISHED: dict[str, dict[str, tuple[float, float]]] = {
    "cora": {
        "mlp": (0.551, nan),
        "gcn": (0.815, nan),
        "gat": (0.830, 0.007),
        "supergat": (0.834, 0.006),
    },
    "citeseer": {
        "mlp": (0.465, nan),
        "gcn": (0.703, nan),
        "gat": (0.725, 0.007),
        "supergat": (0.730, 0.009),
    },
    "pubmed": {
        "mlp": (0.714, nan),
        "gcn": (0.790, nan),
        "gat": (0.790, 0.003),
        "supergat": (0.785, 0.004),
    },
}

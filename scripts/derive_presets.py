"""Tune each citation graph for GAT and SuperGAT: python scripts/derive_presets.py

The winners go into supergat/runs/presets.json. Only validation results are read, and
docs/results.md repeats the budget. Afterwards, run scripts/choose_lambda_e.py for PubMed, whose
search is too short to settle λ_E, and for SuperGAT-DC.
"""

import json

from supergat.experiments.catalogue import Experiment
from supergat.experiments.tuning import TuningPlan
from supergat.runs.presets import PRESETS, PRESETS_FILE

PLANS = [
    # Left free, λ_E goes to about 0.01 here, and the app's first graph would show no supervision.
    TuningPlan(dataset="cora-linqs", trials=16, random_trials=8, seeds=3, least_lambda_e=1),
    TuningPlan(dataset="cora", trials=24, random_trials=8, seeds=4),
    TuningPlan(dataset="citeseer", trials=24, random_trials=8, seeds=4),
    TuningPlan(dataset="pubmed", trials=12, random_trials=4, seeds=2),
]


def main() -> None:
    """Run each plan, and write its winners with three significant digits."""
    for plan in PLANS:
        experiment = Experiment.create(plan)
        experiment.execute()
        rows = experiment.rows()
        print(experiment.id, plan.outcome(rows).sentence, flush=True)
        for model, values in plan.best_values(rows).items():
            rounded = {name: float(f"{value:.3g}") for name, value in values.items()}
            PRESETS[plan.dataset][model] = rounded
        PRESETS_FILE.write_text(json.dumps(PRESETS, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()

"""Run the benchmark that asks when supervision helps, and ship it as an example experiment.

    python scripts/build_study.py         # takes about 70 minutes on two cores
    python scripts/build_study.py ID      # goes on with one that was stopped

The protocol below and these rules for reading it were fixed before any test figure was seen:

- Supervision helps a model on a graph if the 95% interval of its paired difference from its twin
  lies above 0, and hurts if it lies below.
- A score gains from supervision if that helps it on at least three of the four graphs.
- A gain does not rest on α at test time if it is still detectable when both the model and its twin
  have α made uniform.
"""

import shutil
import sys
from typing import Any

from supergat.cli import console
from supergat.experiments.catalogue import Experiment
from supergat.experiments.kinds import make_plan
from supergat.store.experiments import STUDY, ExperimentFolder

PROTOCOL: dict[str, Any] = {
    "datasets": ["foldoc", "cora", "citeseer", "pubmed"],
    "models": ["gat", "supergat", "supergat-dc", "supergat-mx", "supergat-sd"],
    "epochs": 400,
    "tune": 8,
    "tune_seeds": 2,
    # A search that may switch supervision off could not tell what it does.
    "least_lambda_e": 0.5,
    "seeds": 20,
    "first_seed": 2000,  # no preset was chosen on these, and no other figure comes from them
}


def ship(study: Experiment) -> None:
    """Copy a finished study's plan and rows to the assets. Its weights would be too large."""
    folder = ExperimentFolder(STUDY).path
    shutil.rmtree(folder, ignore_errors=True)
    study.folder.copy_rows_to(folder)


def main() -> None:
    if len(sys.argv) > 1:
        study = Experiment.open(sys.argv[1])
    else:
        study = Experiment.create(make_plan("benchmark", **PROTOCOL))
    print(f"Experiment {study.id}", flush=True)
    with console.watching() as (watch, stop):
        study.execute(watch=watch, stop=stop)
    if study.status == "finished":
        ship(study)


if __name__ == "__main__":
    main()

"""Train the example runs: python scripts/build_examples.py [ID ...]"""

import sys
from dataclasses import replace

from supergat.analysis.views import View
from supergat.core.files import write_bytes
from supergat.data.catalogue import load_built_in
from supergat.present.story import lesson
from supergat.runs.presets import PRESETS, default_arm, make_spec
from supergat.runs.run import Run
from supergat.runs.spec import RunSpec
from supergat.store import run_files, runs
from supergat.training.train import train

OTHER_LAMBDA_E = (0, 1, 16)  # beside the preset's own
OTHER_LAMBDA_P = (0, 0.03, 0.3)
WITH_CURE = ("gat", "supergat", "supergat-dc")
OFTEN = (0, 5, 10, 15, 20, 30, 40, 60, 80, 100, 150, 200, 300)


def with_lambda_e_series(spec: RunSpec) -> RunSpec:
    """Add other values of λ_E, for the paper's model and for two variants of it."""
    gat, preset = spec.arms
    random = [preset.changed(lambda_e=x, variant=f"(λ_E {x:g})") for x in OTHER_LAMBDA_E]
    matched = [preset.changed(negatives="degree", variant="(degree-matched)")]
    matched += [  # at λ_E 0 the two kinds would be the same model
        matched[0].changed(lambda_e=x, variant=f"(λ_E {x:g}, degree-matched)")
        for x in OTHER_LAMBDA_E[1:]
    ]
    mixed = default_arm("foldoc", "supergat-mx")
    dot_product = [mixed.changed(lambda_e=x, variant=f"(λ_E {x:g})") for x in OTHER_LAMBDA_E]
    return spec.changed(arms=[gat, preset, *random, *matched, mixed, *dot_product])


def with_lambda_p_series(spec: RunSpec) -> RunSpec:
    gat, preset = spec.arms
    others = [preset.changed(lambda_p=x, variant=f"(λ_P {x:g})") for x in OTHER_LAMBDA_P]
    return spec.changed(arms=[gat, preset, *others])


def with_typical_seed_first(run: Run) -> RunSpec:
    """Put first the seed with the median gain on validation, since pages open on the first."""
    left, right = run.default_pair()

    def gain(seed: int) -> float:
        before, after = (
            run.replica(arm, seed).kept(run.metric.validation_column) for arm in (left, right)
        )
        return after - before

    median = sorted(run.trained_spec.seeds, key=gain)[len(run.trained_spec.seeds) // 2]
    return run.trained_spec.changed(
        seeds=sorted(run.trained_spec.seeds, key=lambda seed: seed != median)
    )


# Large graphs have fewer seeds and checkpoints than usual, to keep them all under 30 MB.
EXAMPLES = {
    "example-foldoc": (
        "FOLDOC, a dictionary of computing",
        "foldoc",
        with_lambda_e_series(make_spec("foldoc", seeds=3, checkpoints=(0, 10, 25, 50, 100))),
    ),
    "example-experts": (
        "Experts (synthetic)",
        "experts",
        make_spec("experts", WITH_CURE, checkpoints=OFTEN),
    ),
    "example-spam": ("Spam (synthetic)", "spam", make_spec("spam", WITH_CURE, checkpoints=OFTEN)),
    "example-drugs": (
        "Approved drugs",
        "drugs",
        with_lambda_p_series(make_spec("drugs", checkpoints=(0, 5, 10, 20, 30, 60, 100))),
    ),
    "example-solubility": (
        "Solubility in water, log S",
        "log-solubility",
        make_spec("log-solubility", checkpoints=(0, 2, 5, 10, 20, 40, 80)),
    ),
    "example-karate": (
        "Karate Club",
        "karate",
        make_spec("karate", epochs=300, checkpoints=OFTEN, **PRESETS["karate"]["example"]),
    ),
    "example": (
        "Cora, a citation graph",
        "cora-linqs",
        make_spec("cora-linqs", seeds=4, checkpoints=(0, 25, 75, 200)),
    ),
}


def main(ids: list[str]) -> None:
    """Train these examples, and write each with its lesson into assets/."""
    for run_id in ids:
        title, dataset, spec = EXAMPLES[run_id]
        graph = load_built_in(dataset)
        run = train(graph, spec, device="cpu")
        if dataset in ("experts", "spam", "drugs"):  # their seeds differ by tens of points
            run = train(graph, with_typical_seed_first(run), device="cpu")
        run = replace(run, name=f"Example: {title}")
        pair = run.default_pair()
        replicas = [x if x.model in pair else replace(x, checkpoints={}) for x in run.replicas]
        run = replace(run, replicas=tuple(replicas))
        sentence = lesson(View.of(run))
        for name, content in (run_files.encode(run) | {runs.LESSON: sentence.encode()}).items():
            write_bytes(runs.run_folder(run_id) / name, content)
        print(f"{run_id}: {sentence}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or list(EXAMPLES))

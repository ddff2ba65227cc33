"""Train the run that the app opens on: python scripts/build_example.py"""

from dataclasses import replace

from supergat.data.catalogue import load_dataset
from supergat.files import write_bytes
from supergat.presets import make_spec
from supergat.store import run_files, runs
from supergat.training import train

# Fewer seeds and checkpoints than usual keep the example under 5 MB.
SPEC = make_spec("cora-linqs", seeds=4, checkpoints=(0, 25, 75, 200))


def main() -> None:
    run = train(load_dataset("cora-linqs"), SPEC, device="cpu")
    for name, content in run_files.encode(replace(run, name=f"Example: {run.name}")).items():
        write_bytes(runs.run_folder(runs.EXAMPLE) / name, content)


if __name__ == "__main__":
    main()

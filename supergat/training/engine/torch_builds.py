"""Which build of torch the machine's NVIDIA card needs, and the command that installs it."""

import shutil
import subprocess
import sys
from functools import cache
from typing import NamedTuple

import torch

TESTED_TORCH = "2.13.0"  # as in requirements.txt. From 2.15, no build runs on the older cards.
WHEEL_INDEX = "https://download.pytorch.org/whl"
PATIENCE_SECONDS = 10


class Card(NamedTuple):
    capability: float  # its compute capability, such as 7.5
    driver: int  # the driver's major version


class Build(NamedTuple):
    """What a build of torch for one version of CUDA needs."""

    cuda: tuple[int, int]
    oldest_card: float
    newest_card: float
    oldest_driver: int

    def has_kernels_for(self, card: Card) -> bool:
        return self.oldest_card <= card.capability <= self.newest_card

    def runs_on(self, card: Card) -> bool:
        return self.has_kernels_for(card) and card.driver >= self.oldest_driver


CUDA_13 = Build((13, 0), 7.5, float("inf"), 580)
CUDA_12_8 = Build((12, 8), 7.5, float("inf"), 525)
CUDA_12_6 = Build((12, 6), 5.0, 9.0, 525)
OFFERED = (CUDA_13, CUDA_12_6)  # best first


@cache
def find_card() -> Card | None:
    """Ask the driver for its first card. Unlike torch, it can tell whatever build is installed."""
    tool = shutil.which("nvidia-smi")
    if tool is None:
        return None
    command = [tool, "--query-gpu=compute_cap,driver_version", "--format=csv,noheader"]
    try:
        answer = subprocess.run(
            command, capture_output=True, text=True, timeout=PATIENCE_SECONDS, check=True
        )
        capability, driver = answer.stdout.partition("\n")[0].split(",")
        return Card(float(capability), int(driver.partition(".")[0]))
    except (OSError, subprocess.SubprocessError, ValueError):
        return None


def _installed_build() -> Build | None:
    if not torch.version.cuda:
        return None
    version = tuple(int(part) for part in torch.version.cuda.split("."))
    return next((build for build in (CUDA_13, CUDA_12_8) if version >= build.cuda), CUDA_12_6)


def install_command(build: Build, python: str) -> str:
    """Return the command with which `python` replaces its torch by this build."""
    major, minor = build.cuda
    tag = f"cu{major}{minor}"
    if " " in python:
        python = f'"{python}"'
    # Without the tag in the version, pip would be content with the build that is installed.
    return f"{python} -m pip install torch=={TESTED_TORCH}+{tag} --index-url {WHEEL_INDEX}/{tag}"


class Remedy(NamedTuple):
    advice: str
    command: str = ""


def remedy() -> Remedy | None:
    """Return what would let torch use the card, or None if there is no card or the two match."""
    card = find_card()
    installed = _installed_build()
    if card is None or (installed and installed.runs_on(card)):
        return None
    for build in OFFERED:
        if build.runs_on(card):
            advice = "To use the GPU, close the app and install the torch that is built for it:"
            return Remedy(advice, install_command(build, sys.executable))
    for build in OFFERED:
        if build.has_kernels_for(card):
            return Remedy(
                f"To use the GPU, first update its driver from version {card.driver} "
                f"to {build.oldest_driver} or later."
            )
    return Remedy(f"No build of torch runs on a GPU of compute capability {card.capability}.")

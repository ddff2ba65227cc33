"""Replaying an epoch as one CUDA graph."""

from collections.abc import Callable
from functools import cache

import torch

EAGER_EPOCHS = 3  # CUDA's libraries set themselves up on first use, which a capture forbids


@cache
def _side_stream(device: int) -> torch.cuda.Stream:
    """Return the stream on which a GPU's epochs are captured."""
    # There is one for all captures, because cuBLAS never frees a stream's workspace.
    return torch.cuda.Stream(device)


class CapturedEpoch:
    """Runs the first epochs eagerly, as real epochs, then records one and replays it."""

    def __init__(self) -> None:
        self.device = torch.cuda.current_device()
        self.stream = _side_stream(self.device)
        self.graph: torch.cuda.CUDAGraph | None = None
        self.eager_left = EAGER_EPOCHS

    def run(self, epoch: Callable[[], None]) -> None:
        with torch.cuda.device(self.device):  # a new thread starts on GPU 0, wherever the data is
            self._run(epoch)

    def _run(self, epoch: Callable[[], None]) -> None:
        """Run one epoch: eagerly at first, and later as a replay."""
        if self.eager_left:
            self.eager_left -= 1
            self.stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(self.stream):
                epoch()
            torch.cuda.current_stream().wait_stream(self.stream)
            return
        if self.graph is None:
            self.graph = torch.cuda.CUDAGraph()
            # Recording runs nothing. "thread_local" leaves the app's other threads unrestricted.
            with torch.cuda.graph(
                self.graph, stream=self.stream, capture_error_mode="thread_local"
            ):
                epoch()
        self.graph.replay()

"""Times the model on a GPU if there is one, and else on the CPU."""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

import torch
from model import language_model
from torch import profiler


def write_times(step: Callable[[], None], file: Path) -> None:
    """The column `iteration` says that the rows come from one process, so they count as one trial."""
    rows = ["benchmark,iteration,unit,value"]
    for iteration in range(10):
        started = time.perf_counter()
        step()
        rows.append(f"language_model,{iteration},s,{time.perf_counter() - started}")
    file.write_text("\n".join(rows) + "\n")


def write_trace(step: Callable[[], None], file: Path) -> None:
    """The profiler slows the host, so the times come from other steps. It records whichever device there is."""
    with profiler.profile(schedule=profiler.schedule(wait=0, warmup=1, active=5, repeat=1), with_stack=True) as recording:
        for _ in range(6):
            step()
            recording.step()
    file.parent.mkdir(parents=True, exist_ok=True)
    recording.export_chrome_trace(str(file))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--times", type=Path, help="the table of results to write")
    parser.add_argument("--trace", type=Path, help="the profiler's trace to write")
    arguments = parser.parse_args()

    device = torch.accelerator.current_accelerator(check_available=True)
    torch.manual_seed(0)
    torch.set_num_threads(1)  # several threads wait for each other on a busy machine
    model = language_model().to(device).eval()
    # A GPU needs more work than a CPU to be kept busy.
    words = torch.randint(256, (64 if device else 1, 1024), device=device)

    @torch.no_grad()
    def step() -> None:
        model(words)
        if device:
            torch.accelerator.synchronize()

    for _ in range(3):
        step()
    if arguments.times:
        write_times(step, arguments.times)
    if arguments.trace:
        write_trace(step, arguments.trace)


if __name__ == "__main__":
    main()

"""The torch stage of `rocmcheck selftest`: scatter on each device named on the command line.

It runs in the user's Python and answers in the records of rocmcheck-device (record.hpp).
"""

import importlib
import importlib.util
import os
import random
import resource
import sys
import time
import traceback
from typing import Any, List, Sequence

ELEMENTS = 10_007
ROWS = 257
MEAN_TOLERANCE = 1e-6

RECORDS = os.dup(sys.stdout.fileno())


def send(kind: str, **fields: object) -> None:
    line = kind
    for key, value in fields.items():
        text = str(value).replace("\\", "\\\\").replace("\t", "\\t").replace("\n", "\\n")
        line += f"\t{key}={text}"
    os.write(RECORDS, line.encode(errors="backslashreplace") + b"\n")


class Problem:
    """Distinct whole numbers, so that sums are exact and each row has one right arg index."""

    def __init__(self) -> None:
        generator = random.Random(ELEMENTS)
        self.values = generator.sample(range(-ELEMENTS, ELEMENTS), ELEMENTS)
        self.index = generator.choices([row for row in range(ROWS) if row % 7 != 3], k=ELEMENTS)
        self.rows: List[List[int]] = [[] for _ in range(ROWS)]
        for row, value in zip(self.index, self.values):
            self.rows[row].append(value)
        self.sums = [sum(row) for row in self.rows]
        self.means = [sum(row) / max(len(row), 1) for row in self.rows]

    def position_of(self, value: int, row: int) -> int:
        return self.values.index(value) if self.rows[row] else ELEMENTS


def compare(name: str, result: Any, expected: Sequence[float], tolerance: float = 0) -> None:
    found = result.cpu().tolist()
    if len(found) != len(expected):
        send("check", name=name, difference=f"{len(found)} rows, expected {len(expected)}")
        return
    # Written so that a NaN is wrong.
    wrong = [row for row, wanted in enumerate(expected) if not abs(found[row] - wanted) <= tolerance * abs(wanted)]
    if wrong:
        first = f"row {wrong[0]} is {found[wrong[0]]}, expected {expected[wrong[0]]}"
        send("check", name=name, difference=f"{len(wrong)} of {ROWS} rows wrong; {first}")
    else:
        send("check", name=name)


def check_torch_scatter(module: Any, problem: Problem, source: Any, index: Any) -> None:
    for name, choose in (("scatter_max", max), ("scatter_min", min)):
        send("step", name=f"torch_scatter.{name}")
        values, args = getattr(module, name)(source, index, dim_size=ROWS)
        extremes = [choose(row, default=0) for row in problem.rows]
        positions = [problem.position_of(value, row) for row, value in enumerate(extremes)]
        compare(f"torch_scatter.{name}", values, extremes)
        compare(f"arg of torch_scatter.{name}", args, positions)

    send("step", name="torch_scatter.scatter_sum")
    sums = module.scatter_sum(source, index, dim_size=ROWS)
    compare("torch_scatter.scatter_sum", sums, problem.sums)
    send("step", name="torch_scatter.scatter_mean")
    means = module.scatter_mean(source, index, dim_size=ROWS)
    compare("torch_scatter.scatter_mean", means, problem.means, MEAN_TOLERANCE)


def check_device(torch: Any, problem: Problem, device: str) -> None:
    send("step", name="torch.Tensor.scatter_add_")
    # A CUDA torch would pass on an NVIDIA GPU beside the AMD one.
    if device.startswith("cuda") and getattr(torch.version, "hip", None) is None:
        raise RuntimeError(f"torch {torch.__version__} in {torch.__path__[0]} is no ROCm build")
    source = torch.tensor(problem.values, dtype=torch.float32, device=device)
    index = torch.tensor(problem.index, device=device)
    sums = torch.zeros(ROWS, device=device).scatter_add_(0, index, source)
    compare("torch.Tensor.scatter_add_", sums, problem.sums)

    if importlib.util.find_spec("torch_scatter") is not None:
        send("step", name="import torch_scatter")
        check_torch_scatter(importlib.import_module("torch_scatter"), problem, source, index)


def check_devices(devices: Sequence[str]) -> None:
    send("step", name="import torch")
    torch = importlib.import_module("torch")
    problem = Problem()
    for device in devices:
        send("device", name=device)
        start = time.monotonic()
        check_device(torch, problem, device)
        send("finished", milliseconds=round((time.monotonic() - start) * 1000))


def main() -> int:
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    try:
        check_devices(sys.argv[1:])
    except Exception as error:
        traceback.print_exc()
        send("error", call="python", message=f"{type(error).__name__}: {error}")
        return 1
    send("done")
    return 0


if __name__ == "__main__":
    sys.exit(main())

"""Prints the median nanoseconds of torch's scatter_add_, timed as selftest times its f32 sum."""

import statistics
import sys

import torch

ELEMENTS_PER_ROW = 64
WARM_UP_LAUNCHES = 2
TIMED_LAUNCHES = 7


def main() -> None:
    elements = int(sys.argv[1])
    rows = elements // ELEMENTS_PER_ROW
    source = torch.rand(elements, device="cuda")
    index = torch.randint(rows, (elements,), device="cuda")
    out = torch.empty(rows, device="cuda")
    start = torch.cuda.Event(enable_timing=True)
    stop = torch.cuda.Event(enable_timing=True)
    times = []
    for _ in range(WARM_UP_LAUNCHES + TIMED_LAUNCHES):
        out.zero_()
        start.record()
        out.scatter_add_(0, index, source)
        stop.record()
        stop.synchronize()
        times.append(start.elapsed_time(stop))
    print(round(statistics.median(times[WARM_UP_LAUNCHES:]) * 1e6))


if __name__ == "__main__":
    main()

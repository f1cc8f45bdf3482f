#!/usr/bin/env bash
# Runs the built programs on an NVIDIA GPU, through the stand-in runtime that forwards HIP's calls to CUDA.
# It needs NVRTC on the library path, compute-sanitizer, and a python3 with a CUDA torch.
#
# Usage: tests/device/run_on_nvidia.sh [BUILD_FOLDER]
set -euo pipefail

here=$(dirname "$(realpath "$0")")
build=$(realpath "${1:-build}")
elements=$((1 << 26))
least_percent_of_torch=90

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/rocm/lib" "$work/site-packages"
cp "$build/tests/runtimes/cuda/libamdhip64.so.6" "$work/rocm/lib/"
selftest=("$build/rocmcheck" selftest --rocm "$work/rocm" --python "$work/site-packages" --device 0)

"${selftest[@]}"

"${selftest[@]}" --elements "$elements" --json >"$work/report.json"
ours=$(python3 -c '
import json, sys
stages = json.load(sys.stdin)["facts"]["selftest"]["stages"]
print(next(round(stage["bandwidth"]["milliseconds"] * 1e6) for stage in stages if stage["name"] == "run"))
' <"$work/report.json")
torch=$(python3 "$here/time_torch_scatter_add.py" "$elements")
percent=$((100 * torch / ours))
echo "f32 sum of $elements values: $ours ns; torch's scatter_add_: $torch ns; $percent% of torch's speed"

for tool in memcheck initcheck synccheck racecheck; do
  echo "compute-sanitizer --tool $tool"
  compute-sanitizer --tool "$tool" --target-processes all --error-exitcode 1 \
    "${selftest[@]}" --elements 100001 2>&1 | grep -E '^(run|=====)'
done

((percent >= least_percent_of_torch))

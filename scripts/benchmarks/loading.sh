# shellcheck shell=bash disable=SC2154 # scripts/bench sets the variables.

environment=$(input torch-2.8)
packages=$environment/lib/python3.10/site-packages

# `ldd -r` runs the loader on each file, which is the usual way to find missing libraries and symbols.
runs=5 compare "check torch 2.8 and torch_scatter" "ldd -r on their 5 modules" \
  "$rocmcheck" --python "$environment" --- ldd -r "$packages"/torch/_C.*.so "$packages"/torch_scatter/*.so

# shellcheck shell=bash disable=SC2154 # scripts/bench sets the variables.

environment=$(input torch-2.8)

# A generated tree of the size of ROCm/apex: 100 sources and 20 headers, 56,000 lines and 2 MB in all.
write_kernels() {
  local i
  for ((i = 0; i < $2; i++)); do
    cat <<EOF
// Scales each row of a matrix, one block to a row.
template <typename scalar_t>
__global__ void scale_$1_$i(scalar_t* __restrict__ data, const float* factors, int width) {
  for (int column = threadIdx.x; column < width; column += blockDim.x) {
#if __CUDA_ARCH__ >= 800
    asm volatile("prefetch.global.L2 [%0];" : : "l"(data));
#endif
    data[blockIdx.x * width + column] *= factors[blockIdx.x];
  }
}

inline cudaError_t launch_$1_$i(at::Tensor data, at::Tensor factors, cudaStream_t stream) {
  DISPATCH(data, scale_$1_$i<scalar_t><<<data.size(0), 256, 0, stream>>>(
      data.data_ptr<scalar_t>(), factors.data_ptr<float>(), data.size(1)));
  return cudaGetLastError();
}

EOF
  done
}

mkdir -p project/csrc
cat >project/csrc/dispatch.h <<'EOF'
#pragma once
#include <ATen/ATen.h>
#include <cuda_runtime.h>
#define CASE(kind, type, ...) case at::kind: { using scalar_t = type; __VA_ARGS__; break; }
#define DISPATCH(tensor, ...) \
  switch (tensor.scalar_type()) { CASE(kFloat, float, __VA_ARGS__) CASE(kDouble, double, __VA_ARGS__) default: break; }
EOF
for ((n = 0; n < 20; n++)); do
  { printf '#pragma once\n#include "dispatch.h"\n' && write_kernels "shared$n" 40; } >"project/csrc/shared$n.cuh"
done
for ((n = 0; n < 100; n++)); do
  { printf '#include "shared%d.cuh"\n' $((n % 20)) $(((n + 7) % 20)) && write_kernels "own$n" 25; } >"project/csrc/kernels$n.cu"
done
echo 'cudaKernel_t unmapped;' >>project/csrc/kernels99.cu
cat >project/setup.py <<'EOF'
import glob
from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension
setup(name="demo", version="1.0", cmdclass={"build_ext": BuildExtension},
      ext_modules=[CUDAExtension("demo", glob.glob("csrc/*.cu"))])
EOF
# hipify writes beside the sources, so it gets a copy.
cp -r project copy

ours=("$rocmcheck" preflight --python "$environment" --arch gfx90a ./project)
[[ $("${ours[@]}" || true) == *kernels99.cu* ]] || die "the scan did not find the fault in the generated tree"

# The conversion alone, which comes before the compiler can report anything.
cat >convert.py <<'EOF'
import os
from torch.utils.hipify.hipify_python import hipify
folder = os.path.abspath("copy")
hipify(folder, output_directory=folder, includes=[folder + "/*"], is_pytorch_extension=True)
EOF
runs=3 compare "preflight a source tree of apex's size" "torch's hipify on it" \
  "${ours[@]}" --- "$environment/bin/python" convert.py

// What every torch extension for ROCm includes. These headers need hipBLAS, hipSPARSE, hipSOLVER
// and rocThrust, which a torch wheel does not bring.
#include <ATen/hip/HIPContext.h>
#include <c10/util/Half.h>
#include <c10/util/complex.h>
#include <hip/hip_runtime.h>

__global__ void to_float(const c10::Half* source, float* out) {
  out[threadIdx.x] = static_cast<float>(source[threadIdx.x]);
}

void launch(const c10::Half* source, float* out) {
  to_float<<<1, 64>>>(source, out);
}

#include "device/kernels.hpp"

#include <algorithm>
#include <utility>

#include "device/comparison.hpp"
#include "device/files.hpp"
#include "device/modes.hpp"
#include "device/record.hpp"

namespace rocmcheck::device {
namespace {

constexpr unsigned block_size = 256;
// HIP refuses a launch of 2^32 threads.
constexpr size_t most_blocks = size_t{1} << 22;

}  // namespace

Operands::Operands(const Runtime& runtime, const ElementType& type, size_t elements, size_t rows)
    : type_(type),
      elements_(elements),
      rows_(rows),
      source_(runtime, elements * type.size),
      index_(runtime, std::max(elements, rows + 1) * int64.size),
      out_(runtime, (rows * type.size) + guard_size),
      extra_(runtime, (rows * int64.size) + guard_size) {}

void Operands::poison_outputs() const {
  out_.fill(poison);
  extra_.fill(poison);
}

Kernels::Kernels(const Runtime& runtime, int device, std::string code)
    : runtime_(&runtime),
      code_(std::move(code)),
      wavefront_size_(static_cast<size_t>(runtime.attribute(hip::attribute_wavefront_size, device))) {
  runtime.call<hip::SetDevice>("hipSetDevice", device);
  announce("loading the kernels");
  runtime.call<hip::ModuleLoadData>("hipModuleLoadData", &module_, code_.data());
}

void Kernels::launch(std::string_view name, const Operands& operands, size_t threads) const {
  const std::string symbol = std::string(name).append("_").append(operands.type().name);
  hip::Handle function = nullptr;
  runtime_->call<hip::ModuleGetFunction>("hipModuleGetFunction", &function, module_, symbol.c_str());

  std::array buffers{operands.source().address(), operands.index().address(), operands.out().address(),
                     operands.extra().address()};
  std::array sizes{operands.elements(), operands.rows()};
  std::array<void*, buffers.size() + sizes.size()> arguments{};
  auto* next = arguments.begin();
  for (void*& buffer : buffers) {
    *next++ = static_cast<void*>(&buffer);
  }
  for (size_t& size : sizes) {
    *next++ = &size;
  }

  const auto blocks = static_cast<unsigned>(std::min((threads + block_size - 1) / block_size, most_blocks));
  runtime_->call<hip::ModuleLaunchKernel>("hipModuleLaunchKernel", function, blocks, 1U, 1U, block_size, 1U, 1U, 0U,
                                          nullptr, arguments.data(), nullptr);
}

void Kernels::wait() const {
  runtime_->call<hip::DeviceSynchronize>("hipDeviceSynchronize");
}

void run_kernels(const RunRequest& request) {
  const Runtime runtime(request.runtime_library);
  announce("starting the runtime");
  const Kernels kernels(runtime, request.device, read_file(request.code_file));
  check_reductions(kernels);
  measure_bandwidth(kernels, static_cast<size_t>(request.timed_elements));
}

}  // namespace rocmcheck::device

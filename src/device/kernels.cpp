#include "device/kernels.hpp"

#include "device/comparison.hpp"
#include "device/files.hpp"
#include "device/modes.hpp"
#include "device/record.hpp"

#include <algorithm>
#include <utility>

namespace rocmcheck::device {
namespace {

constexpr unsigned block_size = 256;
// HIP refuses a launch of 2^32 threads.
constexpr size_t most_blocks = size_t{1} << 22;

} // namespace

Operands::Operands(const Runtime& runtime, const ElementType& type, size_t elements, size_t rows)
    : m_type(type), m_elements(elements), m_rows(rows), m_source(runtime, elements * type.size),
      m_index(runtime, std::max(elements, rows + 1) * int64.size),
      m_out(runtime, (rows * type.size) + guard_size),
      m_extra(runtime, (rows * int64.size) + guard_size) {}

void Operands::poison_outputs() const {
  m_out.fill(poison);
  m_extra.fill(poison);
}

Kernels::Kernels(const Runtime& runtime, int device, std::string code)
    : m_runtime(&runtime), m_code(std::move(code)),
      m_wavefront_size(
          static_cast<size_t>(runtime.attribute(hip::attribute_wavefront_size, device))) {
  runtime.call<hip::SetDevice>("hipSetDevice", device);
  announce("loading the kernels");
  runtime.call<hip::ModuleLoadData>("hipModuleLoadData", &m_module, m_code.data());
}

void Kernels::launch(std::string_view name, const Operands& operands, size_t threads) const {
  const std::string symbol = std::string(name).append("_").append(operands.type().name);
  hip::Handle function = nullptr;
  m_runtime->call<hip::ModuleGetFunction>("hipModuleGetFunction", &function, m_module,
                                          symbol.c_str());

  std::array buffers{operands.source().address(), operands.index().address(),
                     operands.out().address(), operands.extra().address()};
  std::array sizes{operands.elements(), operands.rows()};
  std::array<void*, buffers.size() + sizes.size()> arguments{};
  auto* next = arguments.begin();
  for (void*& buffer : buffers) {
    *next++ = static_cast<void*>(&buffer);
  }
  for (size_t& size : sizes) {
    *next++ = &size;
  }

  const auto blocks =
      static_cast<unsigned>(std::min((threads + block_size - 1) / block_size, most_blocks));
  m_runtime->call<hip::ModuleLaunchKernel>("hipModuleLaunchKernel", function, blocks, 1U, 1U,
                                           block_size, 1U, 1U, 0U, nullptr, arguments.data(),
                                           nullptr);
}

void Kernels::wait() const { m_runtime->call<hip::DeviceSynchronize>("hipDeviceSynchronize"); }

void run_kernels(const RunRequest& request) {
  const Runtime runtime(request.runtime_library);
  announce("starting the runtime");
  const Kernels kernels(runtime, request.device, read_file(request.code_file));
  check_reductions(kernels);
  measure_bandwidth(kernels, static_cast<size_t>(request.timed_elements));
}

} // namespace rocmcheck::device

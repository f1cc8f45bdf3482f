#pragma once

#include "device/element_type.hpp"
#include "device/runtime.hpp"

#include <string>
#include <string_view>

namespace rocmcheck::device {

// The device memory behind the six arguments of the kernels in scatter.hip.
class Operands {
public:
  Operands(const Runtime& runtime, const ElementType& type, size_t elements, size_t rows);

  void poison_outputs() const;

  [[nodiscard]] const ElementType& type() const { return m_type; }
  [[nodiscard]] size_t elements() const { return m_elements; }
  [[nodiscard]] size_t rows() const { return m_rows; }
  [[nodiscard]] const Buffer& source() const { return m_source; }
  [[nodiscard]] const Buffer& index() const { return m_index; }
  [[nodiscard]] const Buffer& out() const { return m_out; }
  [[nodiscard]] const Buffer& extra() const { return m_extra; }

private:
  ElementType m_type;
  size_t m_elements;
  size_t m_rows;
  Buffer m_source;
  Buffer m_index;
  Buffer m_out;
  Buffer m_extra;
};

// scatter.hip, loaded on one device.
class Kernels {
public:
  Kernels(const Runtime& runtime, int device, std::string code);

  // Queues the named kernel in the operands' type, with at least this many threads or, since the
  // kernels stride, as many as one launch allows.
  void launch(std::string_view name, const Operands& operands, size_t threads) const;
  void wait() const;

  [[nodiscard]] const Runtime& runtime() const { return *m_runtime; }
  [[nodiscard]] size_t wavefront_size() const { return m_wavefront_size; }

private:
  const Runtime* m_runtime;
  std::string m_code; // HIP reads it for as long as the module lives.
  size_t m_wavefront_size;
  hip::Handle m_module = nullptr;
};

// Compares every reduction in every type with the CPU.
void check_reductions(const Kernels& kernels);

// Times the f32 sum over this many values, and compares its result too.
void measure_bandwidth(const Kernels& kernels, size_t elements);

} // namespace rocmcheck::device

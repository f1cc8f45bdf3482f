#pragma once

#include <string>
#include <string_view>

#include "device/element_type.hpp"
#include "device/runtime.hpp"

namespace rocmcheck::device {

// The device memory behind the six arguments of the kernels in scatter.hip.
class Operands {
 public:
  Operands(const Runtime& runtime, const ElementType& type, size_t elements, size_t rows);

  void poison_outputs() const;

  [[nodiscard]] const ElementType& type() const { return type_; }
  [[nodiscard]] size_t elements() const { return elements_; }
  [[nodiscard]] size_t rows() const { return rows_; }
  [[nodiscard]] const Buffer& source() const { return source_; }
  [[nodiscard]] const Buffer& index() const { return index_; }
  [[nodiscard]] const Buffer& out() const { return out_; }
  [[nodiscard]] const Buffer& extra() const { return extra_; }

 private:
  ElementType type_;
  size_t elements_;
  size_t rows_;
  Buffer source_;
  Buffer index_;
  Buffer out_;
  Buffer extra_;
};

// scatter.hip, loaded on one device.
class Kernels {
 public:
  Kernels(const Runtime& runtime, int device, std::string code);

  // Queues the named kernel in the operands' type, with at least this many threads or, since the
  // kernels stride, as many as one launch allows.
  void launch(std::string_view name, const Operands& operands, size_t threads) const;
  void wait() const;

  [[nodiscard]] const Runtime& runtime() const { return *runtime_; }
  [[nodiscard]] size_t wavefront_size() const { return wavefront_size_; }

 private:
  const Runtime* runtime_;
  std::string code_;  // HIP reads it for as long as the module lives.
  size_t wavefront_size_;
  hip::Handle module_ = nullptr;
};

// Compares every reduction in every type with the CPU.
void check_reductions(const Kernels& kernels);

// Times the f32 sum over this many values, and compares its result too.
void measure_bandwidth(const Kernels& kernels, size_t elements);

}  // namespace rocmcheck::device

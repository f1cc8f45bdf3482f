#include "device/comparison.hpp"
#include "device/kernels.hpp"
#include "device/problem.hpp"
#include "device/record.hpp"

#include <algorithm>

namespace rocmcheck::device {
namespace {

// Less than a wavefront, one past a block, and many blocks. All are odd, so f16 ends in half a word.
constexpr std::array shapes{Shape{.elements = 1, .rows = 3}, Shape{.elements = 257, .rows = 67},
                            Shape{.elements = 100'003, .rows = 521}};

// Division is the one rounded operation, and a GPU's need not round to nearest.
constexpr uint64_t division_tolerance = 2;

using Column = int64_t RowReference::*;

// Every reduction of one problem.
class Trial {
public:
  Trial(const Kernels& kernels, const ElementType& type, Shape shape)
      : m_kernels(&kernels), m_problem(make_problem(type, shape, shape.elements + type.size)),
        m_reference(reference_for(m_problem)),
        m_operands(kernels.runtime(), type, shape.elements, shape.rows) {}

  void run() const {
    upload(m_problem);
    check_sum();
    check_mean();
    check_extreme("min", &RowReference::min, &RowReference::arg_min);
    check_extreme("max", &RowReference::max, &RowReference::arg_max);
    upload(as_segments(m_problem));
    check_segment_sum();
  }

private:
  void check_sum() const {
    begin("scatter sum");
    over_rows("start_sum");
    over_elements("scatter_sum");
    compare("scatter sum", m_operands.out(), column(m_operands.type(), &RowReference::sum));
  }

  void check_mean() const {
    begin("scatter mean");
    over_rows("start_sum");
    over_elements("scatter_sum");
    over_elements("count");
    over_rows("divide");

    Expectation means{.type = m_operands.type(), .rows = {}};
    means.tolerance = means.type.format == ElementType::Format::int64 ? 0 : division_tolerance;
    for (const RowReference& row : m_reference) {
      means.rows.push_back(encode(means.type, row.sum, std::max<int64_t>(row.count, 1)));
    }
    compare("scatter mean", m_operands.out(), means);
    compare("count of scatter mean", m_operands.extra(), column(int64, &RowReference::count));
  }

  void check_extreme(const std::string& extreme, Column value, Column arg) const {
    begin("scatter " + extreme);
    over_rows("start_" + extreme);
    over_elements("scatter_" + extreme);
    over_elements("find_arg");
    over_rows("zero_empty");
    compare("scatter " + extreme, m_operands.out(), column(m_operands.type(), value));
    compare("arg of scatter " + extreme, m_operands.extra(), column(int64, arg));
  }

  void check_segment_sum() const {
    begin("segment sum");
    const size_t width = m_kernels->wavefront_size();
    m_kernels->launch("segment_sum", m_operands, m_operands.rows() * width);
    compare("segment sum", m_operands.out(), column(m_operands.type(), &RowReference::sum));
    compare("wavefront size of segment sum", m_operands.extra(),
            {.type = int64, .rows = std::vector<uint64_t>(m_operands.rows(), width)});
  }

  void upload(const Problem& problem) const {
    const std::string source = pack(m_operands.type(), problem.units);
    m_operands.source().write(0, source.data(), source.size());
    m_operands.index().write(0, problem.index.data(), problem.index.size() * int64.size);
  }

  [[nodiscard]] std::string title(const std::string& operation) const {
    return operation + " (" + std::string(m_operands.type().name) + ", n = " +
           std::to_string(m_operands.elements()) + ")";
  }

  void begin(const std::string& operation) const {
    announce(title(operation));
    m_operands.poison_outputs();
  }

  void over_rows(const std::string& kernel) const {
    m_kernels->launch(kernel, m_operands, m_operands.rows());
  }

  void over_elements(const std::string& kernel) const {
    m_kernels->launch(kernel, m_operands, m_operands.elements());
  }

  [[nodiscard]] Expectation column(const ElementType& type, Column member) const {
    Expectation expected{.type = type, .rows = {}};
    for (const RowReference& row : m_reference) {
      expected.rows.push_back(encode(type, row.*member));
    }
    return expected;
  }

  void compare(const std::string& what, const Buffer& output, const Expectation& expected) const {
    m_kernels->wait();
    report_check(title(what), output.read(), expected);
  }

  const Kernels* m_kernels;
  Problem m_problem;
  std::vector<RowReference> m_reference;
  Operands m_operands;
};

} // namespace

void check_reductions(const Kernels& kernels) {
  for (const ElementType& type : element_types) {
    for (const Shape& shape : shapes) {
      announce("copying to the GPU");
      Trial(kernels, type, shape).run();
    }
  }
}

} // namespace rocmcheck::device

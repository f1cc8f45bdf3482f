#include <algorithm>

#include "device/comparison.hpp"
#include "device/kernels.hpp"
#include "device/problem.hpp"
#include "device/record.hpp"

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
      : kernels_(&kernels),
        problem_(make_problem(type, shape, shape.elements + type.size)),
        reference_(reference_for(problem_)),
        operands_(kernels.runtime(), type, shape.elements, shape.rows) {}

  void run() const {
    upload(problem_);
    check_sum();
    check_mean();
    check_extreme("min", &RowReference::min, &RowReference::arg_min);
    check_extreme("max", &RowReference::max, &RowReference::arg_max);
    upload(as_segments(problem_));
    check_segment_sum();
  }

 private:
  void check_sum() const {
    begin("scatter sum");
    over_rows("start_sum");
    over_elements("scatter_sum");
    compare("scatter sum", operands_.out(), column(operands_.type(), &RowReference::sum));
  }

  void check_mean() const {
    begin("scatter mean");
    over_rows("start_sum");
    over_elements("scatter_sum");
    over_elements("count");
    over_rows("divide");

    Expectation means{.type = operands_.type(), .rows = {}};
    means.tolerance = means.type.format == ElementType::Format::int64 ? 0 : division_tolerance;
    for (const RowReference& row : reference_) {
      means.rows.push_back(encode(means.type, row.sum, std::max<int64_t>(row.count, 1)));
    }
    compare("scatter mean", operands_.out(), means);
    compare("count of scatter mean", operands_.extra(), column(int64, &RowReference::count));
  }

  void check_extreme(const std::string& extreme, Column value, Column arg) const {
    begin("scatter " + extreme);
    over_rows("start_" + extreme);
    over_elements("scatter_" + extreme);
    over_elements("find_arg");
    over_rows("zero_empty");
    compare("scatter " + extreme, operands_.out(), column(operands_.type(), value));
    compare("arg of scatter " + extreme, operands_.extra(), column(int64, arg));
  }

  void check_segment_sum() const {
    begin("segment sum");
    const size_t width = kernels_->wavefront_size();
    kernels_->launch("segment_sum", operands_, operands_.rows() * width);
    compare("segment sum", operands_.out(), column(operands_.type(), &RowReference::sum));
    compare("wavefront size of segment sum", operands_.extra(),
            {.type = int64, .rows = std::vector<uint64_t>(operands_.rows(), width)});
  }

  void upload(const Problem& problem) const {
    const std::string source = pack(operands_.type(), problem.units);
    operands_.source().write(0, source.data(), source.size());
    operands_.index().write(0, problem.index.data(), problem.index.size() * int64.size);
  }

  [[nodiscard]] std::string title(const std::string& operation) const {
    return operation + " (" + std::string(operands_.type().name) + ", n = " + std::to_string(operands_.elements()) +
           ")";
  }

  void begin(const std::string& operation) const {
    announce(title(operation));
    operands_.poison_outputs();
  }

  void over_rows(const std::string& kernel) const { kernels_->launch(kernel, operands_, operands_.rows()); }

  void over_elements(const std::string& kernel) const { kernels_->launch(kernel, operands_, operands_.elements()); }

  [[nodiscard]] Expectation column(const ElementType& type, Column member) const {
    Expectation expected{.type = type, .rows = {}};
    for (const RowReference& row : reference_) {
      expected.rows.push_back(encode(type, row.*member));
    }
    return expected;
  }

  void compare(const std::string& what, const Buffer& output, const Expectation& expected) const {
    kernels_->wait();
    report_check(title(what), output.read(), expected);
  }

  const Kernels* kernels_;
  Problem problem_;
  std::vector<RowReference> reference_;
  Operands operands_;
};

}  // namespace

void check_reductions(const Kernels& kernels) {
  for (const ElementType& type : element_types) {
    for (const Shape& shape : shapes) {
      announce("copying to the GPU");
      Trial(kernels, type, shape).run();
    }
  }
}

}  // namespace rocmcheck::device

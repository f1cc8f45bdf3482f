#include "formats/binary/demangle.hpp"

#include <catch2/catch.hpp>

#include "util/strings.hpp"

namespace rocmcheck::test {
namespace {

TEST_CASE("symbols are demangled and taken apart", "[demangle]") {
  CHECK(demangle("_ZN3c106detail4failEPKc") == "c10::detail::fail(char const*)");
  CHECK(demangle("i") == "i");
  CHECK(overload_prefix("_ZN3c106detail4failEPKc") == "_ZN3c106detail4fail");
  CHECK(overload_prefix("_ZN3c105ErrorC2ESs") == "_ZN3c105ErrorC2");
  CHECK(overload_prefix("_Z4freev").empty());
  CHECK(outer_namespace("_ZNK2at10TensorBase4nameEv") == "at");
  CHECK(outer_namespace("_ZTVN5torch8autograd4NodeE") == "torch");
  CHECK(outer_namespace("_ZN99999999999999999999a").empty());
}

TEST_CASE("a name that would double sixty times stays mangled", "[demangle]") {
  std::string symbol = "_Z1f1aI1bS0_E";
  for (int level = 1; level <= 60; ++level) {
    const auto digit = [](int value) { return static_cast<char>(value < 10 ? '0' + value : 'A' + value - 10); };
    const std::string index = level < 36 ? std::string{digit(level)} : std::string{'1', digit(level - 36)};
    symbol += fmt::format("S_IS{0}_S{0}_E", index);
  }
  CHECK(demangle(symbol) == symbol);
}

}  // namespace
}  // namespace rocmcheck::test

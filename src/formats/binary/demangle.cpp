#include "formats/binary/demangle.hpp"

#include <cxxabi.h>

#include <charconv>
#include <cstdlib>
#include <memory>

namespace rocmcheck {
namespace {

// Each back-reference (S_, S4_, T_) can double the output, so a crafted name would never finish.
bool is_safe_to_expand(std::string_view symbol) {
  constexpr std::size_t size_limit = 1024;
  constexpr int reference_limit = 24;
  int references = 0;
  bool may_be_reference = false;
  for (const char letter : symbol) {
    references += letter == '_' && may_be_reference ? 1 : 0;
    const bool is_index = (letter >= '0' && letter <= '9') || (letter >= 'A' && letter <= 'Z');
    may_be_reference = letter == 'S' || letter == 'T' || (may_be_reference && is_index);
  }
  return symbol.size() <= size_limit && references <= reference_limit;
}

// Removes a leading <length><identifier> from `text` and returns the identifier.
std::string_view take_identifier(std::string_view& text) {
  std::size_t length = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), length);
  const auto digits = static_cast<std::size_t>(end - text.data());
  if (error != std::errc() || length > text.size() - digits) {
    return {};
  }
  const auto identifier = text.substr(digits, length);
  text.remove_prefix(digits + length);
  return identifier;
}

// What follows the opening of a nested name, also within a vtable's or a typeinfo's.
std::string_view nested_name(std::string_view symbol) {
  for (const std::string_view opening : {"_ZNK", "_ZN", "_ZTVN", "_ZTIN", "_ZTSN", "_ZTHN", "_ZTTN"}) {
    if (symbol.starts_with(opening)) {
      symbol.remove_prefix(opening.size());
      const bool has_ref_qualifier = symbol.starts_with('R') || symbol.starts_with('O');
      return symbol.substr(has_ref_qualifier ? 1 : 0);
    }
  }
  return {};
}

}  // namespace

std::string demangle(std::string_view symbol) {
  std::string mangled(symbol);
  if (!symbol.starts_with("_Z") || !is_safe_to_expand(symbol)) {
    return mangled;
  }
  const std::unique_ptr<char, void (*)(void*)> name(abi::__cxa_demangle(mangled.c_str(), nullptr, nullptr, nullptr),
                                                    std::free);
  return name ? std::string(name.get()) : mangled;
}

std::string_view overload_prefix(std::string_view symbol) {
  std::string_view rest = nested_name(symbol);
  int identifiers = 0;
  while (!take_identifier(rest).empty()) {
    ++identifiers;
  }
  if (rest.starts_with("C1") || rest.starts_with("C2")) {
    rest.remove_prefix(2);
  } else if (!rest.starts_with('E') && !rest.starts_with('B')) {
    return {};
  }
  return identifiers == 0 ? std::string_view() : symbol.substr(0, symbol.size() - rest.size());
}

std::string_view outer_namespace(std::string_view symbol) {
  std::string_view rest = nested_name(symbol);
  return take_identifier(rest);
}

}  // namespace rocmcheck

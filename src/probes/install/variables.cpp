#include "probes/install/variables.hpp"

#include <array>

#include "util/strings.hpp"

namespace rocmcheck {

bool may_be_secret(std::string_view variable) {
  constexpr std::array hints = {"token", "secret", "pass", "key", "credential", "auth", "cookie", "session", "_pat"};
  const auto name = replace_all(to_lower(variable), "_path", "");
  return std::ranges::any_of(hints, [&name](std::string_view hint) { return contains(name, hint); });
}

}  // namespace rocmcheck

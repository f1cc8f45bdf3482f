#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/version.hpp"
#include "util/strings.hpp"

namespace rocmcheck {

// What an environment marker can ask about, beyond "CPython on Linux".
struct MarkerContext {
  std::optional<Version> python;
  std::string machine;  // "x86_64", or empty when it is not known.
  Strings extras;
};

// False only when the PEP 508 marker surely does not hold, so that a requirement in doubt is still checked.
bool marker_may_hold(std::string_view marker, const MarkerContext& context);

}  // namespace rocmcheck

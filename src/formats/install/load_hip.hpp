#pragma once

#include <string_view>

#include "util/strings.hpp"

namespace rocmcheck {

// The CMake packages that torch's LoadHIP.cmake asks for as REQUIRED.
struct RequiredPackages {
  Strings always;   // Once HIP is found, on Linux.
  Strings guarded;  // Under some further condition.
};

RequiredPackages parse_load_hip(std::string_view text);

}  // namespace rocmcheck

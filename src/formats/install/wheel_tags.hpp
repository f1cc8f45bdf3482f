#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/version.hpp"

namespace rocmcheck {

// What decides whether a wheel installs here. What is not known rules nothing out.
struct WheelPlatform {
  std::optional<Version> python;
  std::string machine;
  std::optional<Version> glibc;
};

// By the tags in its file name, what the wheel is for instead: "Python 3.12", "win_amd64", "glibc 2.39 or later".
std::optional<std::string> wheel_misfit(std::string_view file, const WheelPlatform& platform);

}  // namespace rocmcheck

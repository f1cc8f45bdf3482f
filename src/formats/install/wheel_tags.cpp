#include "formats/install/wheel_tags.hpp"

#include "util/paths.hpp"
#include "util/strings.hpp"

namespace rocmcheck {
namespace {

using Misfit = std::optional<std::string>;

Misfit python_misfit(std::string_view tag, std::string_view abi, const Version& python) {
  const auto minor = tag.size() > 3 && tag[2] == '3' ? parse_unsigned(tag.substr(3)) : std::nullopt;
  if (!minor) {
    return tag == "py3" || tag == "cp3" ? Misfit() : std::string(tag);
  }
  const bool and_later = abi == "abi3" || tag.starts_with("py");
  const bool fits = and_later ? python.part(1) >= *minor : python.part(1) == *minor;
  return fits ? Misfit() : fmt::format("Python 3.{}{}", *minor, and_later ? " or later" : "");
}

Misfit platform_misfit(std::string_view tag, const WheelPlatform& platform) {
  if (tag == "any") {
    return std::nullopt;
  }
  if (!contains(tag, "linux") || !tag.ends_with(platform.machine) || (tag.starts_with("musl") && platform.glibc)) {
    return std::string(tag);
  }
  const auto parts = split(tag, '_');
  const auto glibc = parts.size() > 3 && parts[0] == "manylinux"
                         ? Version::try_parse(fmt::format("{}.{}", parts[1], parts[2]))
                         : std::nullopt;
  return glibc && platform.glibc && *platform.glibc < *glibc ? fmt::format("glibc {} or later", glibc->text())
                                                             : Misfit();
}

// A tag is a set of alternatives, joined by dots.
template <class Check>
Misfit unless_one_fits(std::string_view tags, Check check) {
  Misfit misfit;
  for (const auto tag : split(tags, '.')) {
    misfit = check(tag);
    if (!misfit) {
      break;
    }
  }
  return misfit;
}

}  // namespace

std::optional<std::string> wheel_misfit(std::string_view file, const WheelPlatform& platform) {
  constexpr std::string_view ending = ".whl";
  file = file_name(file);
  const auto parts = split(file.substr(0, file.rfind(ending)), '-');
  if (parts.size() < 5) {
    return std::nullopt;
  }
  const auto abi = parts[parts.size() - 2];
  const auto for_python = [&](std::string_view tag) {
    return platform.python ? python_misfit(tag, abi, *platform.python) : Misfit();
  };
  const auto misfit = unless_one_fits(parts[parts.size() - 3], for_python);
  return misfit ? misfit
                : unless_one_fits(parts.back(), [&](std::string_view tag) { return platform_misfit(tag, platform); });
}

}  // namespace rocmcheck
